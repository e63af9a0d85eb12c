#pragma once

#include <algorithm>
#include <chrono>
#include <functional>

namespace undertow {

/// Advances waves in runs short enough to report progress between them.
class Pacer {
 public:
  /// `steps` is what each of the `shots` takes in all.
  Pacer(std::function<void(double)> report, double steps, int shots)
      : report_(std::move(report)), all_(steps * shots) {}

  void begin_batch(int shots, int longest_run) {
    shots_ = shots;
    longest_run_ = longest_run;
  }

  /// With visits, if they are given as Wave::advance() takes them.
  template <class Wave, class... Visit>
  void advance_to(Wave& wave, int time, Visit const&... visit) {
    while (wave.time() < time) {
      int const steps = std::min(time - wave.time(), longest_run_);
      wave.advance(steps, visit...);
      done_ += 1. * shots_ * steps;
      if (!report_ || Clock::now() < next_report_) continue;
      report_(std::min(done_ / all_, 1.));
      next_report_ = Clock::now() + std::chrono::milliseconds(50);
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::function<void(double)> report_;
  double all_, done_ = 0;
  int shots_ = 1, longest_run_ = 1;
  Clock::time_point next_report_ = Clock::now();
};

}  // namespace undertow
