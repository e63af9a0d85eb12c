// Every compiled way to run a plan, behind one interface without templates.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fft/spec.hpp"

namespace undertow::test {

/// Real numbers, or complex ones as pairs.
using Scalars = std::vector<double>;

struct Transformed {
  Scalars spectrum, output;
};

struct Matched {
  Scalars output, maximum;
  std::vector<int> winners;
};

struct FftBackend {
  std::string name;
  fft::Precision precision;
  /// Forward and then inverse.
  std::function<Transformed(fft::Spec const&, Scalars const& input)> transform;
  /// Takes any number of templates, a batch at a time.
  std::function<Matched(fft::Spec const&, fft::Search const&, Scalars const& image, Scalars const& templates)> search;
};

/// The CPU and the GPU in both precisions, and the GPU's mapping on teams of CPU threads.
std::vector<FftBackend> fft_backends();

struct Observed {
  int allocations = 0;
  std::vector<std::string> kernels;
  std::string description;
};

/// What Kokkos reports while a correlator on the default device takes an image and matches one batch.
Observed observe_search(fft::Spec const& spec);

}  // namespace undertow::test
