#include "tests/propagators/fiber_march.hpp"

#include <ucontext.h>

#include <cmath>
#include <functional>
#include <memory>

#include "core/error.hpp"
#include "propagators/kernels/in_place.hpp"
#include "propagators/kernels/kernels.hpp"
#include "propagators/kernels/march.hpp"

namespace undertow::test {
namespace {

class FiberTeam {
 public:
  explicit FiberTeam(int size) : fibers_(size), stacks_(new char[size * stack_bytes]) {}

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

 private:
  static constexpr std::size_t stack_bytes = 1U << 16;
  static inline FiberTeam* running = nullptr;

  mutable std::vector<ucontext_t> fibers_;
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
      InPlace<K, 2, gpu_block, Electric, false>{problem, cells, x / gpu_block, x % gpu_block}.advance();
    }
  }
}

/// Small teams, so that small grids have many tiles; both homes of the CPML memories; one and two lanes.
template <class K>
constexpr MarchShape fiber_shape = K::scheme == Scheme::em3d ? MarchShape{3 - K::radius, 2, 64, 1, false}
                                                             : MarchShape{4 - K::radius, 3 - K::radius, 20, 1, true};

template <class K>
void advance(Problem<double>& problem, State<double>& spare, int steps) {
  using M = March<K, fiber_shape<K>>;
  MarchPlan const plan = plan_march(M::job(problem), {24, 1 << 20, 1 << 20}, true).value();
  FiberTeam team(plan.threads());
  int done = 0;
  for (; done + fiber_shape<K>.depth <= steps; done += fiber_shape<K>.depth) {
    auto const launch = M::launch(problem, spare, plan, done);
    for (int rank = 0; rank < problem.shots * plan.teams_per_shot(); ++rank) {
      std::vector<typename M::P> scratch(plan.scratch_packs, typename M::P{} + NAN);
      team.run(rank, [&] { M::run(launch, team, scratch.data()); });
    }
    std::swap(problem.state, spare);
  }
  for (; done < steps; ++done) {
    half_step<K, false>(problem, problem.step(done));
    half_step<K, true>(problem, problem.step(done));
  }
}

template <class K>
void dispatch(Problem<double>& problem, State<double>& spare, int steps) {
  if constexpr (K::tabulated) {
    if (problem.medium.has_one_pole()) return advance<typename K::WithOnePole>(problem, spare, steps);
  }
  advance<K>(problem, spare, steps);
}

template <Scheme S>
FiberKernel find(int order, Pass pass) {
  auto const pick = [](auto variant) { return &dispatch<decltype(variant)>; };
  return order == 2 ? pick_variant<FiberKernel, S, 1, double>(pass, pick)
                    : pick_variant<FiberKernel, S, 2, double>(pass, pick);
}

}  // namespace

FiberKernel find_fiber_kernel(Scheme scheme, int order, Pass pass) {
  if (scheme == Scheme::tm) return find<Scheme::tm>(order, pass);
  return scheme == Scheme::te ? find<Scheme::te>(order, pass) : find<Scheme::em3d>(order, pass);
}

}  // namespace undertow::test
