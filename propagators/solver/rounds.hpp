// Steps some propagators side by side on the CPU, piece by piece, and lets a visit come between their steps.
#pragma once

#include <atomic>
#include <limits>
#include <vector>

#include "propagators/propagator.hpp"
#include "propagators/solver/pieces.hpp"
#include "propagators/solver/places.hpp"

namespace undertow {

/// Takes the place of Propagator::advance() for a whole batch.
template <class Schedule>
class Rounds {
 public:
  using Real = typename Schedule::Real;
  static constexpr int block = Schedule::block;

  /// One step in one piece. Visits leave out the quiet cells.
  struct Level : Piece<block> {
    Rounds const* rounds;
    Sweep sweep;

    void step(int propagator) const { rounds->kernel_(rounds->problems_[propagator], sweep); }
  };

  /// For propagators that have just started, and are ready to step. Steps and visits together touch `items` reals in a
  /// cell. Visits also take the cells that the wave will reach within `ahead` steps.
  Rounds(std::vector<Propagator<Schedule> const*> const& propagators, Pass pass, int items, int ahead)
      : executor_(propagators[0]->executor()), ahead_(ahead) {
    for (Propagator<Schedule> const* const propagator : propagators) problems_.push_back(propagator->problem());
    Grid const& grid = propagators[0]->geometry().grid();
    kernel_ = find_kernel<CpuKernels, Real>(grid.scheme, grid.order, pass);
    is_3d_ = has_axis(grid.scheme, 1);
    int const columns = ceil_div(grid.axes[2].cells, block), radius = grid.order / 2;
    job_ = {{grid.axes[0].cells, is_3d_ ? grid.axes[1].cells : columns},
            {reach_along(0, grid.scheme, radius, block), reach_along(1, grid.scheme, radius, block)},
            sizeof(Real) * block * items * (is_3d_ ? columns : 1),
            problems_[0].shots,
            is_3d_ ? deepest_round : deepest_round / 2,  // which in 2D often stays in the nearer cache
            executor_.workers(),
            front_planes(grid.scheme),
            caches_for_pieces(grid.scheme, executor_.workers())};
    plan_ = plan_pieces(job_);
  }

  /// Calls take(level, step) for each piece and each step from `time` on. That must step every propagator once. For
  /// the step that was last taken, it may instead step none and only visit.
  template <class Take>
  void run(int time, int steps, Take const& take) {
    for (Problem<Real>& problem : problems_) {
      problem.first_time = time;
      problem.quiet.left += problem.quiet.taken - time;
      problem.quiet.taken = time;
    }
    int const between_meetings = plan_.stages.size() == 1 ? steps : plan_.depth;
    for (int first = 0; first < steps; first += between_meetings) {
      for (std::vector<PiecePlan::Chain> const& chains : plan_.stages) {
        auto const count = static_cast<std::int64_t>(chains.size());
        std::atomic<std::int64_t> next_task = job_.workers;
        executor_.for_each("solver::rounds", job_.workers, [&](std::int64_t worker) {
          FlushDenormals const flush;
          for (std::int64_t task = worker; task < count * job_.shots; task = next_task++) {
            follow(chains[task % count], static_cast<int>(task / count), first,
                   std::min(first + between_meetings, steps), take);
          }
        });
      }
    }
  }

 private:
  template <class Take>
  void follow(PiecePlan::Chain const& chain, int shot, int first, int end, Take const& take) const {
    constexpr int one_strip = std::numeric_limits<int>::max() / 2;
    Problem<Real> const& problem = problems_[0];
    for (int round = first; round < end; round += plan_.depth) {
      for (Tile const& piece : chain) {
        for (int step = round; step < std::min(round + plan_.depth, end); ++step) {
          Tile const tile = at_level(piece, job_.reach, step - round);
          Box const stirred = problem.stirred(shot, step, 1 + ahead_, job_.reach[0].lag());
          Level const level{
              {problem.layout, shot, job_.reach[0].lag(), {cells(tile, false, stirred), cells(tile, true, stirred)}},
              this,
              {tile, shot, step, 1, one_strip, job_.planes, true}};
          if (!is_empty(level.boxes[0]) || !is_empty(level.boxes[1])) take(level, problem.first_time + step);
        }
      }
    }
  }

  /// In whole blocks, as the kernels take them.
  [[nodiscard]] Box cells(Tile const& tile, bool electric, Box const& stirred) const {
    Box box = stirred;
    if (is_empty(box)) return {};
    box.low[2] = box.low[2] / block * block;
    box.high[2] = round_up(box.high[2], block);
    for (int direction = 0; direction < 2; ++direction) {
      int const axis = direction == 0 ? 0 : is_3d_ ? 1 : 2, unit = axis == 2 ? block : 1;
      box.low[axis] = std::max(box.low[axis], unit * tile.low[direction].position(job_.reach[direction], 0, electric));
      box.high[axis] =
          std::min(box.high[axis], unit * tile.high[direction].position(job_.reach[direction], 0, electric));
    }
    return is_empty(box) ? Box{} : box;
  }

  Executor<typename Schedule::Space> executor_;
  int ahead_;
  bool is_3d_;
  CpuKernel<Real> kernel_;
  std::vector<Problem<Real>> problems_;
  WavefrontJob job_;
  PiecePlan plan_;
};

}  // namespace undertow
