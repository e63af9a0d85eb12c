// Runs the same problem on every backend of this build.
#pragma once

#include <memory_resource>
#include <string>
#include <vector>

#include "propagators/passes/run.hpp"
#include "tests/support/runtime.hpp"

namespace undertow::test {

enum class Backend {
  serial,
  threads,
  fibers,  ///< the GPU's schedule, with a team of fibers on the CPU
  cuda,
};

std::string name(Backend backend);

/// Those that have kernels for the grid.
std::vector<Backend> backends(Grid const& grid, Precision precision);

template <class Real>
void run_on(Backend backend, Run<Real> const& run, int threads = 0);

/// Memory that the host and every device can address.
std::pmr::memory_resource* shared_memory();

template <class T>
class Array : public std::pmr::vector<T> {
 public:
  Array() : Array(0) {}
  explicit Array(std::size_t size, T value = {}) : std::pmr::vector<T>(size, value, shared_memory()) {}
  Array(Array const& other) : std::pmr::vector<T>(other, shared_memory()) {}
  Array& operator=(Array const& other) = default;

  /// Null if empty.
  T* get() { return this->empty() ? nullptr : this->data(); }
};

}  // namespace undertow::test
