// The stages of a plan and the arrays between them. Nothing here touches a device.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "fft/factorization.hpp"
#include "fft/launch.hpp"

namespace undertow::fft {

enum class Array { input, image, spectrum, output, maximum, winners, first_buffer, second_buffer };
inline constexpr int array_count = 8;

std::string_view name(Array array);

struct Step {
  std::string label;
  int axis;
  Array from, to;
  Stage stage;  ///< without its pointers, and for a whole group of items
};

/// Steps that a group of items goes through before the next group starts, so that the buffers stay in cache.
struct Program {
  std::string name;
  int group = 1;
  std::vector<Step> steps;
};

struct Schedule {
  Spec spec;
  DeviceLimits limits;
  /// A transform has the forward and the inverse; a search has the image's transform and the match of the templates.
  std::array<Program, 2> programs;
  std::array<std::size_t, array_count> bytes{};
  Tables tables;
};

Schedule schedule_transform(Spec const& spec, DeviceLimits const& limits);
Schedule schedule_search(Spec const& spec, Search const& search, DeviceLimits const& limits);

/// The device's limits, the arrays, and each launch with its radices and its layout in scratch.
std::string describe(Schedule const& schedule);

}  // namespace undertow::fft
