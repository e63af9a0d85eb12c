// How a line is cut into passes, and the tables that they read.
#pragma once

#include <complex>
#include <vector>

#include "fft/stage.hpp"

namespace undertow::fft {

/// Twiddle factors and slots for all the stages of a plan. Stages hold offsets into them.
struct Tables {
  std::vector<std::complex<double>> twiddles;
  std::vector<int> slots;
};

Divisor divisor(int value);

/// The cheapest radices, outermost first, for a line with `inputs` leading non-zeros and `outputs` wanted positions.
/// Zero means that there is no transform in that direction.
std::vector<int> choose_radices(int length, int inputs, int outputs);

Line make_line(std::vector<int> const& radices, Tables& tables);

/// Skips the passes that `positions` leading positions do not need, where that pays.
Pruning prune(Line const& line, int positions, Tables& tables);

/// Appends the slots of the bins 0 ... length, the last being the first again, and returns where they start.
int add_bin_slots(Line const& line, Sign sign, Tables& tables);

/// Appends exp(-2 pi i k / size) for k < count, and returns where they start.
int add_roots(int size, int count, Tables& tables);

}  // namespace undertow::fft
