// No status is read here: by default, a call of MPI that fails ends all ranks.
#include "core/mpi_ranks.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <thread>
#include <tuple>
#include <vector>

namespace undertow {
namespace {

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
void sum_and_broadcast(std::span<Real> values, MPI_Datatype type, bool is_first, MPI_Comm ranks) {
  in_pieces(values, [&](Real* piece, int count) {
    MPI_Reduce(is_first ? MPI_IN_PLACE : piece, is_first ? piece : nullptr, count, type, MPI_SUM, 0, ranks);
    MPI_Bcast(piece, count, type, 0, ranks);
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
bool is_common_failure(std::string const& message, MPI_Comm failures) {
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

MPI_Comm start_mpi() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  return MPI_COMM_WORLD;
}

void finalize() {
  // A rank that is inside MPI_Finalize may not hear another's MPI_Abort.
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}

struct MpiTrade final : Trade {
  ~MpiTrade() override {
    if (std::uncaught_exceptions() == exceptions) {
      MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
      return;
    }
    // The neighbour may never answer, or do so at any time.
    for (MPI_Request& request : requests) MPI_Request_free(&request);
    std::ignore = owner.release();
  }

  std::vector<MPI_Request> requests;
  std::unique_ptr<std::shared_ptr<void>> owner;
  int exceptions = std::uncaught_exceptions();
};

}  // namespace

MpiRanks::MpiRanks() : MpiRanks(start_mpi()) { owns_mpi_ = true; }

MpiRanks::MpiRanks(MPI_Comm communicator) {
  MPI_Comm_dup(communicator, &work_);
  MPI_Comm_dup(communicator, &failures_);
  MPI_Comm_set_errhandler(work_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(work_, &rank_);
  MPI_Comm_size(work_, &size_);

  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(work_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank_);
  MPI_Comm_size(machine, &local_size_);
  spans_machines_ = local_size_ < size_;
  fair_threads_ = share_of_processors(machine);
  MPI_Comm_free(&machine);
  // Even shares end with the slowest rank anyway, and sums over equally many threads round alike.
  MPI_Allreduce(MPI_IN_PLACE, &fair_threads_, 1, MPI_INT, MPI_MIN, work_);
}

MpiRanks::~MpiRanks() {
  if (std::uncaught_exceptions() == 0) {
    MPI_Comm_free(&work_);
    MPI_Comm_free(&failures_);
  }
  if (owns_mpi_) finalize();
}

std::unique_ptr<Ranks> MpiRanks::split(int colour) const {
  MPI_Comm some = MPI_COMM_NULL;
  MPI_Comm_split(work_, colour, rank_, &some);
  auto part = std::make_unique<MpiRanks>(some);
  MPI_Comm_free(&some);
  part->local_rank_ = local_rank_;
  part->local_size_ = local_size_;
  part->fair_threads_ = fair_threads_;
  return part;
}

void MpiRanks::sum(std::span<double> values) const { sum_and_broadcast(values, MPI_DOUBLE, is_first(), work_); }

void MpiRanks::sum(std::span<float> values) const { sum_and_broadcast(values, MPI_FLOAT, is_first(), work_); }

double MpiRanks::most(double value) const {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, work_);
  return value;
}

// Messages between two ranks keep their order, so several trades can be under way with one tag.
std::unique_ptr<Trade> MpiRanks::begin_trade(std::array<Parcels, 2> const& neighbours,
                                             std::shared_ptr<void> const& owner) const {
  constexpr int tag = 1;
  auto trade = std::make_unique<MpiTrade>();
  trade->owner = std::make_unique<std::shared_ptr<void>>(owner);
  for (int side = 0; side < 2; ++side) {
    int const other = rank_ + 2 * side - 1;
    if (other < 0 || other == size_) continue;
    in_pieces(neighbours[side].in, [&](std::byte* piece, int size) {
      MPI_Irecv(piece, size, MPI_BYTE, other, tag, work_, &trade->requests.emplace_back());
    });
    in_pieces(neighbours[side].out, [&](std::byte const* piece, int size) {
      MPI_Isend(piece, size, MPI_BYTE, other, tag, work_, &trade->requests.emplace_back());
    });
  }
  return trade;
}

// One rank at a time, so that the first needs room for only one's values.
void MpiRanks::gather(std::span<double const> values, std::function<void(std::span<double const>)> const& take) const {
  std::uint64_t count = values.size();
  if (!is_first()) {
    MPI_Ssend(&count, 1, MPI_UINT64_T, 0, 0, work_);
    in_pieces(values, [&](double const* piece, int size) { MPI_Send(piece, size, MPI_DOUBLE, 0, 0, work_); });
    return;
  }
  take(values);
  std::vector<double> theirs;
  for (int rank = 1; rank < size_; ++rank) {
    MPI_Recv(&count, 1, MPI_UINT64_T, rank, 0, work_, MPI_STATUS_IGNORE);
    theirs.resize(count);
    in_pieces(std::span(theirs),
              [&](double* piece, int size) { MPI_Recv(piece, size, MPI_DOUBLE, rank, 0, work_, MPI_STATUS_IGNORE); });
    take(theirs);
  }
}

void MpiRanks::fail_all(std::string const& message) const {
  bool const is_common = is_common_failure(message, failures_);
  if (!is_common) std::cerr << "error on rank " + std::to_string(rank_) + ": " + message + '\n';
  if (is_common && is_first()) std::cerr << "error: " + message + '\n';
  if (is_common) MPI_Barrier(failures_);  // so that it is printed before any rank aborts
  if (is_common && owns_mpi_) {
    finalize();
  } else {
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  std::exit(1);
}

}  // namespace undertow
