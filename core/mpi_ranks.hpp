// The processes of MPI_COMM_WORLD. Only a build with UNDERTOW_MPI has it.
#pragma once

#include "core/ranks.hpp"

namespace undertow {

/// Starts and ends MPI, so a process has at most one in its life. An exception must reach fail_all() before it reaches
/// the destructor, which waits for the other ranks.
class MpiRanks final : public Ranks {
 public:
  MpiRanks();
  ~MpiRanks() override;

  void sum(std::span<double> values) const override;
  void sum(std::span<float> values) const override;
  void gather(std::span<double const> values, std::function<void(std::span<double const>)> const& take) const override;

  /// Prints to standard error, and exits with status 1. A failure that all ranks have is printed once.
  [[noreturn]] void fail_all(std::string const& message) const override;
};

}  // namespace undertow
