// No status is read here: by default, a call of MPI that fails ends all ranks.
#include "core/mpi_ranks.hpp"

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <thread>
#include <vector>

namespace undertow {
namespace {

/// Failures meet apart from the work, in whose calls other ranks may be waiting.
MPI_Comm failures = MPI_COMM_NULL;

/// MPI counts in an int, and a reduction takes buffers as large as its message.
template <class T, class Body>
void in_pieces(std::span<T> values, Body const& body) {
  constexpr std::size_t most = std::size_t{1} << 22;
  for (std::size_t done = 0; done < values.size(); done += most) {
    body(&values[done], static_cast<int>(std::min(most, values.size() - done)));
  }
}

/// MPI_Allreduce need not round alike on all ranks, and ranks that disagree on a misfit would part ways.
template <class Real>
void sum_and_broadcast(std::span<Real> values, MPI_Datatype type, bool is_first) {
  in_pieces(values, [&](Real* piece, int count) {
    MPI_Reduce(is_first ? MPI_IN_PLACE : piece, is_first ? piece : nullptr, count, type, MPI_SUM, 0, MPI_COMM_WORLD);
    MPI_Bcast(piece, count, type, 0, MPI_COMM_WORLD);
  });
}

/// Each processor is split among the ranks that may run on it, so this holds however the launcher binds them.
int share_of_processors(MPI_Comm machine) {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<int> users(CPU_SETSIZE);
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) users[cpu] = CPU_ISSET(cpu, &allowed) ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, users.data(), CPU_SETSIZE, MPI_INT, MPI_SUM, machine);
  double share = 1e-6;  // against rounding
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) share += CPU_ISSET(cpu, &allowed) ? 1.0 / users[cpu] : 0;
  return std::max(1, static_cast<int>(share));
}

/// Whether all ranks come here with this message, within a short time.
bool is_common_failure(std::string const& message) {
  using namespace std::chrono_literals;
  // Static, since a request that is given up may still write to it.
  static std::array<std::uint64_t, 2> bits;
  std::uint64_t const hash = std::hash<std::string>()(message);
  bits = {hash, ~hash};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, bits.data(), 2, MPI_UINT64_T, MPI_BOR, failures, &request);
  for (auto const end = std::chrono::steady_clock::now() + 2s; std::chrono::steady_clock::now() < end;) {
    int complete = 0;
    MPI_Test(&request, &complete, MPI_STATUS_IGNORE);
    if (complete != 0) return bits == std::array{hash, ~hash};
    std::this_thread::sleep_for(1ms);
  }
  return false;
}

void finalize() {
  // A rank that is inside MPI_Finalize may not hear another's MPI_Abort.
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Comm_free(&failures);
  MPI_Finalize();
}

}  // namespace

MpiRanks::MpiRanks() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  MPI_Comm_dup(MPI_COMM_WORLD, &failures);

  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank_);
  MPI_Comm_size(machine, &local_size_);
  fair_threads_ = share_of_processors(machine);
  MPI_Comm_free(&machine);
  // Even shares end with the slowest rank anyway, and sums over equally many threads round alike.
  MPI_Allreduce(MPI_IN_PLACE, &fair_threads_, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
}

MpiRanks::~MpiRanks() { finalize(); }

void MpiRanks::sum(std::span<double> values) const { sum_and_broadcast(values, MPI_DOUBLE, is_first()); }

void MpiRanks::sum(std::span<float> values) const { sum_and_broadcast(values, MPI_FLOAT, is_first()); }

// One rank at a time, so that the first needs room for only one's values.
void MpiRanks::gather(std::span<double const> values, std::function<void(std::span<double const>)> const& take) const {
  std::uint64_t count = values.size();
  if (!is_first()) {
    MPI_Ssend(&count, 1, MPI_UINT64_T, 0, 0, MPI_COMM_WORLD);
    in_pieces(values, [](double const* piece, int size) { MPI_Send(piece, size, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD); });
    return;
  }
  take(values);
  std::vector<double> theirs;
  for (int rank = 1; rank < size_; ++rank) {
    MPI_Recv(&count, 1, MPI_UINT64_T, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    theirs.resize(count);
    in_pieces(std::span(theirs), [&](double* piece, int size) {
      MPI_Recv(piece, size, MPI_DOUBLE, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    });
    take(theirs);
  }
}

void MpiRanks::fail_all(std::string const& message) const {
  if (is_common_failure(message)) {
    if (is_first()) std::cerr << "error: " + message + '\n';
    finalize();
  } else {
    std::cerr << "error on rank " + std::to_string(rank_) + ": " + message + '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  std::exit(1);
}

}  // namespace undertow
