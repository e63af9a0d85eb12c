// The processes of an MPI communicator. Only a build with UNDERTOW_MPI has it.
#pragma once

#include <mpi.h>

#include "core/ranks.hpp"

namespace undertow {

/// An exception must reach fail_all() before it reaches the destructor, which waits for the other ranks.
class MpiRanks final : public Ranks {
 public:
  /// All processes. It starts and ends MPI, so a process has at most one such in its life.
  MpiRanks();

  /// For a program that runs MPI itself. The messages travel on a duplicate of the communicator.
  explicit MpiRanks(MPI_Comm communicator);

  ~MpiRanks() override;

  [[nodiscard]] std::unique_ptr<Ranks> split(int colour) const override;
  void sum(std::span<double> values) const override;
  void sum(std::span<float> values) const override;
  [[nodiscard]] double most(double value) const override;
  [[nodiscard]] std::unique_ptr<Trade> begin_trade(std::array<Parcels, 2> const& neighbours,
                                                   std::shared_ptr<void> const& owner) const override;
  void gather(std::span<double const> values, std::function<void(std::span<double const>)> const& take) const override;

  /// Prints to standard error, and exits with status 1. A failure that all ranks have is printed once.
  [[noreturn]] void fail_all(std::string const& message) const override;

 private:
  MPI_Comm work_ = MPI_COMM_NULL;
  MPI_Comm failures_ = MPI_COMM_NULL;  ///< they meet apart from the work, in whose calls other ranks may be waiting
  bool owns_mpi_ = false;
};

}  // namespace undertow
