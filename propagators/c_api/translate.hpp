// Reads a call of tide-GPR's as a run of the engine. docs/tide.md has the conventions.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "propagators/c_api/call.hpp"
#include "propagators/passes/run.hpp"

namespace undertow::c_api {

/// Copies arrays of equal size from the call's device to the host, one after the other.
using Download = std::function<void(void* host, std::span<void const* const> arrays, std::size_t bytes_each)>;

/// Fails for arguments that make no sense, and for combinations that this build lacks.
template <class Real>
Run<Real> translate(Call const& call, Download const& download);

struct Extent {
  void* start;
  std::size_t bytes;
};

/// The results that a call should have written, as far as its sizes tell.
std::vector<Extent> outputs_of(Call const& call);

}  // namespace undertow::c_api
