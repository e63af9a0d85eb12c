// Reads a call of tide-GPR's as a run of the engine. docs/tide.md has the conventions.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "propagators/c_api/call.hpp"
#include "propagators/passes/run.hpp"

namespace undertow::c_api {

struct Extent {
  void* start;
  std::size_t bytes;
};

inline constexpr int most_downloads = 20;

/// Brings arrays from the call's device to the host, and returns where they lie, one after the other.
using Download = std::function<void const*(std::span<Extent const> arrays)>;

/// Fails for arguments that make no sense, and for combinations that this build lacks.
template <class Real>
Run<Real> translate(Call const& call, Download const& download);

/// The results that a call should have written, as far as its sizes tell.
std::vector<Extent> outputs_of(Call const& call);

}  // namespace undertow::c_api
