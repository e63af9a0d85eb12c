// How a line is cut into passes, and the tables that they read.
#pragma once

#include <complex>
#include <vector>

#include "fft/stage.hpp"

namespace undertow::fft {

/// Twiddle factors and slots for all the stages of a plan. Stages hold offsets into them.
struct Tables {
  std::vector<std::complex<double>> twiddles{1.0};  ///< the first stands in where none is needed
  std::vector<SlotPair> slots;
};

Divisor divisor(int value);

/// The cheapest radices, outermost first, for a line with `inputs` leading non-zeros and `outputs` wanted positions.
/// Zero means that there is no transform in that direction.
std::vector<int> choose_radices(int length, int inputs, int outputs);

Line make_line(std::vector<int> const& radices, Tables& tables);

/// Skips the passes that `positions` leading positions do not need.
Pruning prune(Line const& line, int positions);

/// Appends the twiddle factors that stand for the skipped passes, and returns where they start.
int add_pruning_twiddles(Line const& line, Pruning const& pruning, Tables& tables);

/// Appends the slots of the bins k and mirror - k for k <= mirror / 2, and returns where they start.
int add_bin_slots(Line const& line, int mirror, Sign sign, Tables& tables);

/// Appends exp(-2 pi i k / size) for k < count, and returns where they start.
int add_roots(int size, int count, Tables& tables);

}  // namespace undertow::fft
