#pragma once

#include <chrono>
#include <string>

namespace undertow::cli {

/// A bar with the time left, on standard error if that is a terminal. It wipes itself when it goes.
class Progress {
 public:
  Progress();
  ~Progress();
  Progress(Progress const&) = delete;
  Progress& operator=(Progress const&) = delete;

  void show(double fraction);

  /// Makes room for a line of text.
  void wipe() const;

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  Clock::time_point start_ = Clock::now(), last_shown_ = start_;
};

/// Such as "0.42 s", "3 min 20 s" or "2 h 05 min".
std::string spell_duration(double seconds);

}  // namespace undertow::cli
