// The passes of one problem as functions of its parameters.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "tests/propagators/cases.hpp"
#include "tests/support/files.hpp"

namespace undertow::test {

template <class Real>
Array<Real> plus(Array<Real> a, double factor, Array<Real> const& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += factor * b[i];
  return a;
}

/// A direction, or a gradient.
template <class Real>
struct Parameters {
  Array<Real> decay, gain, wavelets;

  explicit Parameters(Case<Real> const& problem)
      : decay(problem.decay.size()), gain(problem.gain.size()), wavelets(problem.wavelets.size()) {}

  static Parameters random_like(Case<Real> const& problem, Random& random) {
    Parameters result(problem);
    for (auto* const array : {&result.decay, &result.gain, &result.wavelets})
      *array = random.array<Real>(array->size(), -0.1, 0.1);
    return result;
  }

  [[nodiscard]] Case<Real> added_to(Case<Real> problem, double step) const {
    problem.decay = plus(problem.decay, step, decay);
    problem.gain = plus(problem.gain, step, gain);
    problem.wavelets = plus(problem.wavelets, step, wavelets);
    return problem;
  }

  [[nodiscard]] Array<Real> all() const {
    Array<Real> joined = decay;
    joined.insert(joined.end(), gain.begin(), gain.end());
    joined.insert(joined.end(), wavelets.begin(), wavelets.end());
    return joined;
  }

  friend double dot(Parameters const& a, Parameters const& b) { return test::dot(a.all(), b.all()); }
};

/// The same shots, two times over.
template <class Real>
Case<Real> twice(Case<Real> const& problem) {
  Case<Real> result = problem;
  result.shape.shots *= 2;
  for (auto* const points : {&result.sources, &result.receivers}) {
    for (Point const& point : std::vector(*points))
      points->push_back({point.shot + problem.shape.shots, point.field, point.cell});
  }
  std::size_t const count = problem.sources.size();
  result.wavelets.resize(2 * problem.wavelets.size());
  for (std::size_t i = 0; i < result.wavelets.size(); ++i)
    result.wavelets[i] = problem.wavelets[i / (2 * count) * count + i % count];
  return result;
}

struct Keeping {
  Residence residence = Residence::device;
  int ratio = 1;
  bool bfloat16 = false, fields = true, curls = true;
  bool alone = true, replay = false;  ///< whether these are used however small the history
};

/// An adjoint reads the history of the last forward or tangent pass. A chunk of 0 steps is the whole run.
template <class Real>
class Derivatives {
 public:
  Derivatives(Backend backend, Case<Real> problem, Keeping const& keeping = {})
      : backend_(backend), problem_(std::move(problem)) {
    history_ = {{{keeping.residence, {}}, {}}, 0, keeping.ratio, keeping.bfloat16};
    if (keeping.alone) history_.alone_bytes = 0;
    if (keeping.replay) history_.replay_bytes = 0;
    for (int i = 0; i < 2 * StoredArrays::count; ++i) {
      int const part = i / StoredArrays::count;
      int const array = i % StoredArrays::count;
      bool const wanted = array < StoredArrays::first_curl ? keeping.fields : keeping.curls;
      if (!wanted || !has_field(problem_.grid.scheme, static_cast<Field>(array % 3))) continue;
      if (part == 0 && keeping.residence == Residence::disk) {
        history_.parts[part].arrays[array].path = folder_ / std::to_string(array);
      } else {
        snapshots_[i] = Array<Real>(problem_.state_size() * ceil_div(problem_.shape.steps, keeping.ratio), NAN);
        history_.parts[part].arrays[array].memory = snapshots_[i].get();
      }
    }
  }

  /// Gives the pages of E's snapshots back to the system, which are then as a fresh allocation's.
  void unmap_snapshots() {
    void* start = snapshots_[1].get();
    std::size_t bytes = snapshots_[1].size() * sizeof(Real);
    std::size_t const page = sysconf(_SC_PAGESIZE);
    std::align(page, page, start, bytes);
    madvise(start, bytes - bytes % page, MADV_DONTNEED);
  }

  /// The share of the room for E that holds no number but zero.
  [[nodiscard]] double unused_share() const {
    auto const unused =
        std::ranges::count_if(snapshots_[1], [](Real value) { return value == 0 || std::isnan(value); });
    return static_cast<double>(unused) / snapshots_[1].size();
  }

  void borrow(Derivatives const& background) {
    history_.parts[0] = background.history_.parts[0];
    history_.stored_shots = background.problem_.shape.shots;
  }

  Array<Real> forward(int chunk = 0, StateArrays<Real> const* start = nullptr) {
    Array<Real> data(problem_.data_size());
    Run<Real> run = problem_.run(Pass::forward);
    run.outputs.series[0] = data.get();
    execute(run, chunk, start);
    return data;
  }

  Array<Real> tangent(Parameters<Real> direction, Pass pass = Pass::tangent) {
    Array<Real> change(problem_.data_size());
    Run<Real> run = along(direction, pass);
    run.inputs.series[part_count(pass) - 1] = direction.wavelets.get();
    run.outputs.series[part_count(pass) - 1] = change.get();
    execute(run);
    return change;
  }

  Parameters<Real> adjoint(Array<Real> weights, int chunk = 0) {
    Parameters<Real> gradient(problem_);
    Run<Real> run = problem_.run(Pass::adjoint);
    run.inputs.series[0] = weights.get();
    receive(run, 0, gradient);
    execute(run, chunk);
    return gradient;
  }

  /// The gradient, and its derivative along the direction.
  std::pair<Parameters<Real>, Parameters<Real>> adjoint_tangent(Parameters<Real> direction, Array<Real> weights) {
    std::pair result{Parameters<Real>(problem_), Parameters<Real>(problem_)};
    Run<Real> run = along(direction, Pass::adjoint_tangent);
    run.inputs.series[0] = weights.get();
    receive(run, 0, result.first);
    receive(run, 1, result.second);
    execute(run);
    return result;
  }

 private:
  Run<Real> along(Parameters<Real>& direction, Pass pass) {
    Run<Real> run = problem_.run(pass);
    run.model.decay[1] = direction.decay.get();
    run.model.gain[1] = direction.gain.get();
    return run;
  }

  static void receive(Run<Real>& run, int part, Parameters<Real>& gradient) {
    run.gradients.decay[part] = gradient.decay.get();
    run.gradients.gain[part] = gradient.gain.get();
    run.outputs.series[part] = gradient.wavelets.get();
  }

  void execute(Run<Real> run, int chunk = 0, StateArrays<Real> const* start = nullptr) {
    run.history = history_;
    if (medium_part_count(run.pass) == 1) run.history.parts[1] = {};
    Random unused;
    std::optional<StateArrays<Real>> state;
    if (start != nullptr || chunk > 0)
      state.emplace(start != nullptr ? *start : StateArrays<Real>(problem_, unused, 0)).attach(run);
    int const total = problem_.shape.steps;
    for (int done = 0; done < total; done += run.steps) {
      run.steps = std::min(chunk > 0 ? chunk : total, total - done);
      run.first_time = is_adjoint(run.pass) ? total - done - run.steps : done;
      run_on(backend_, run);
    }
  }

  Backend backend_;
  Case<Real> problem_;
  TemporaryFolder folder_;
  std::array<Array<Real>, 2 * StoredArrays::count> snapshots_;
  History history_;
};

}  // namespace undertow::test
