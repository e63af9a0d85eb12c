// What Kokkos offers and does, for tests that do not include it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/runtime.hpp"

namespace undertow::test {

std::vector<Device> devices();

/// The labels of the kernels, views and regions that Kokkos Tools are shown during the work.
std::vector<std::string> labels_during(std::function<void()> const& work);

/// The most that the work adds to the views that are allocated at one time.
std::size_t peak_bytes_during(std::function<void()> const& work);

}  // namespace undertow::test
