#include "tests/propagators/fiber_teams.hpp"

#include <ucontext.h>

#include <array>
#include <cstring>
#include <functional>
#include <memory>

#include "core/error.hpp"
#include "propagators/kernels/in_place.hpp"
#include "propagators/kernels/kernels.hpp"
#include "propagators/kernels/teams.hpp"

namespace undertow::test {
namespace {

class FiberTeam {
 public:
  FiberTeam(int size, int warp) : warp_(warp), fibers_(size), boxes_(size), stacks_(new char[size * stack_bytes]) {}

  void run(int league_rank, std::function<void()> body) {
    league_rank_ = league_rank;
    body_ = std::move(body);
    running = this;
    for (std::size_t i = 0; i < fibers_.size(); ++i) {
      getcontext(&fibers_[i]);
      fibers_[i].uc_stack = {&stacks_[i * stack_bytes], 0, stack_bytes};
      fibers_[i].uc_link = &scheduler_;
      makecontext(
          &fibers_[i], [] { running->body_(), ++running->finished_; }, 0);
    }
    // The order turns round each time, so that neither neighbour can count on going first.
    int const size = fibers_.size();
    finished_ = 0;
    for (int round = league_rank; finished_ == 0; ++round) {
      for (int i = 0; i < size; ++i) {
        rank_ = round % 3 == 0 ? i : size - 1 - i;
        swapcontext(&scheduler_, &fibers_[rank_]);
      }
    }
    require(finished_ == size, "the threads of a team met different numbers of barriers");
  }

  [[nodiscard]] int league_rank() const { return league_rank_; }
  [[nodiscard]] int team_rank() const { return rank_; }
  void team_barrier() const { swapcontext(&fibers_[rank_], &scheduler_); }

  template <int Distance, class Number>
  Number from_neighbour(Number number) const {
    // Two boxes in turn, since a neighbour may post its next number before this one is read.
    int const turn = boxes_[rank_].turn ^= 1;
    std::memcpy(boxes_[rank_].letters[turn].data(), &number, sizeof number);
    team_barrier();
    if (rank_ % warp_ + Distance >= warp_) return number;
    std::memcpy(&number, boxes_[rank_ + Distance].letters[turn].data(), sizeof number);
    return number;
  }

 private:
  struct Boxes {
    std::array<char, 64> letters[2];
    int turn;
  };

  static constexpr std::size_t stack_bytes = 1U << 16;
  static inline FiberTeam* running = nullptr;

  unsigned warp_;
  mutable std::vector<ucontext_t> fibers_;
  mutable std::vector<Boxes> boxes_;
  ucontext_t scheduler_{};
  std::unique_ptr<char[]> stacks_;
  std::function<void()> body_;
  int league_rank_ = 0, rank_ = 0, finished_ = 0;
};

template <class K, bool Electric>
void half_step(Problem<double> const& problem, Step const& step) {
  for (int row = 0; row < problem.shots * problem.cells[0] * problem.cells[1]; ++row) {
    int shot = row;
    int const y = take_digit(shot, problem.cells[1]);
    int const k = take_digit(shot, problem.cells[0]);
    Row<K, gpu_block> const cells(problem, shot, k, y, step);
    for (int x = 0; x < problem.cells[2]; x += 2) {
      InPlace<K, 2, gpu_block, Electric>{problem, cells, x / gpu_block, x % gpu_block}.advance();
    }
  }
}

/// Small teams, so that small grids have many tiles.
template <class K>
constexpr TeamShape fiber_shape = has_axis(K::scheme, 1) ? TeamShape{64, 1, K::parts == 1 ? 4 : 2, 1, 16}
                                                         : TeamShape{64, 2, K::parts == 1 ? 4 : 2, 2, 16};

template <class K>
void advance(Problem<double>& problem, State<double>& spare, int steps) {
  auto const start = [](auto schedule, TeamLaunch<double> const& launch) {
    using Schedule = typename decltype(schedule)::type;
    using Scratch = typename Schedule::Scratch;
    FiberTeam team(launch.plan.threads, fiber_shape<K>.width);
    std::vector<Scratch> scratch(ceil_div<int>(launch.plan.scratch_bytes, sizeof(Scratch)));
    for (int rank = 0; rank < launch.problem.shots * launch.plan.teams_per_shot(); ++rank) {
      std::memset(static_cast<void*>(scratch.data()), 0xff, scratch.size() * sizeof(Scratch));  // NaNs
      team.run(rank, [&] { Schedule::run(launch, team, scratch.data()); });
    }
  };
  int done = 0;
  if constexpr (!has_axis(K::scheme, 1) || (K::radius == 1 && !K::adjoint))
    done = advance_in_teams<K, fiber_shape<K>>(problem, spare, steps, {24, 24 << 10, 1 << 20}, true, start);
  for (; done < steps; ++done) {
    half_step<K, false>(problem, problem.step(done));
    half_step<K, true>(problem, problem.step(done));
  }
}

template <Scheme S>
FiberKernel find(int order, Pass pass) {
  auto const pick = [](auto variant) { return &advance<decltype(variant)>; };
  return order == 2 ? pick_variant<FiberKernel, S, 1, double>(pass, pick)
                    : pick_variant<FiberKernel, S, 2, double>(pass, pick);
}

}  // namespace

FiberKernel find_fiber_kernel(Scheme scheme, int order, Pass pass) {
  if (scheme == Scheme::tm) return find<Scheme::tm>(order, pass);
  return scheme == Scheme::te ? find<Scheme::te>(order, pass) : find<Scheme::em3d>(order, pass);
}

}  // namespace undertow::test
