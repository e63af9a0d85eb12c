#include "apps/cli/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <iostream>

namespace undertow::cli {
namespace {

constexpr char const* wipe_line = "\r\033[K";

}  // namespace

Progress::Progress() : on_terminal_(isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() { wipe(); }

void Progress::wipe() const {
  if (last_shown_ != start_) std::cerr << wipe_line << std::flush;
}

void Progress::show(double fraction) {
  constexpr int width = 30;
  Clock::time_point const now = Clock::now();
  if (!on_terminal_ || fraction <= 0 || now - last_shown_ < std::chrono::milliseconds(200)) return;
  last_shown_ = now;
  double const left = std::chrono::duration<double>(now - start_).count() * (1 - fraction) / fraction;
  std::cerr << fmt::format("{}[{:<{}}] {:3.0f} %, {} left", wipe_line, std::string(std::lrint(fraction * width), '#'),
                           width, 100 * fraction, spell_duration(left))
            << std::flush;
}

std::string spell_duration(double seconds) {
  long const whole = std::lrint(seconds);
  if (whole < 10) return fmt::format("{:.2f} s", seconds);
  if (whole < 120) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

}  // namespace undertow::cli
