// A survey to time: a random medium, a CPML, sources all over the grid and a line of receivers.
#pragma once

#include <cmath>
#include <filesystem>
#include <map>
#include <random>

#include "core/executor.hpp"
#include "propagators/passes/run.hpp"

namespace undertow::perf {

struct SurveySize {
  Scheme scheme;
  int order;
  std::array<int, 3> cells;  ///< with the CPML
  int layer, shots, steps;
  int sources = 1, receivers = 64;  ///< per shot

  [[nodiscard]] double updates() const { return 1. * cells[0] * cells[1] * cells[2] * shots * steps; }
};

struct Keeping {
  bool snapshots = false;
  Residence residence = Residence::device;
  bool bfloat16 = false;
};

template <class Real>
struct FillEvenly {
  Real* values;
  Real low, high;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    constexpr std::uint32_t golden = 2654435761U;
    values[i] = low + (high - low) * Real(static_cast<std::uint32_t>(i) * golden) / Real(0x1p32);
  }
};

template <class Space, class Real>
class PassSurvey {
 public:
  PassSurvey(Space const& space, SurveySize const& size) : executor_{space, arrays_}, size_(size) {
    base_.grid = {size.scheme, size.order, {}};
    for (int a = 0; a < 3; ++a) {
      if (!has_axis(size.scheme, a)) continue;
      std::vector<Absorber> const layer(std::min(size.layer, size.cells[a] / 2), {-0.1, 0.8, 1});
      base_.grid.axes[a] = {size.cells[a], 1, {layer, layer}, {layer, layer}};
    }
    base_.shots = size.shots;
    base_.steps = size.steps;
    std::size_t const cells = base_.grid.cells();
    Real const* const change = filled("change", cells, -0.01, 0.01);
    base_.model = {{filled("decay", cells, 0.999, 1), change},
                   {filled("gain", cells, 0.2, 0.4), change},
                   filled("magnetic_gain", cells, 0.4, 0.4),
                   false,
                   {{1, 0, 0}, size.cells}};
    std::mt19937 random;
    for (int shot = 0; shot < size.shots; ++shot) {
      auto const anywhere = [&](int axis) {
        return std::uniform_int_distribution(axis == 0 ? 1 : 0, size.cells[axis] - 1)(random);
      };
      for (int i = 0; i < size.sources; ++i)
        sources_.points.push_back({shot, Field::e1, {anywhere(0), anywhere(1), anywhere(2)}});
      for (int i = 0; i < size.receivers; ++i) {
        receivers_.points.push_back(
            {shot,
             Field::e1,
             {std::min(size.layer + 2, size.cells[0] - 1), size.cells[1] / 2, i * size.cells[2] / size.receivers}});
      }
    }
    for (int part = 0; part < 2; ++part) {
      sources_.series[part] = filled("sources" + std::to_string(part), sources_.points.size() * size.steps, -1, 1);
      receivers_.series[part] =
          filled("receivers" + std::to_string(part), receivers_.points.size() * size.steps, -1, 1);
      base_.gradients.decay[part] = filled("for_decay" + std::to_string(part), cells, 0, 0);
      base_.gradients.gain[part] = filled("for_gain" + std::to_string(part), cells, 0, 0);
    }
  }

  /// From fields at zero. An adjoint reads what the forward or tangent pass with the same keeping wrote.
  Run<Real> run(Pass pass, Keeping const& keeping = {}, std::filesystem::path const& folder = {}) {
    Run<Real> result = base_;
    result.pass = pass;
    result.inputs = is_adjoint(pass) ? receivers_ : sources_;
    result.outputs = is_adjoint(pass) ? sources_ : receivers_;
    if (medium_part_count(pass) == 1) result.model.decay[1] = result.model.gain[1] = nullptr;
    result.history.bfloat16 = keeping.bfloat16;
    result.history.parts[0].residence = keeping.residence;
    std::size_t const bytes = static_cast<std::size_t>(size_.updates()) * (keeping.bfloat16 ? 2 : sizeof(Real));
    for (int i = 0; keeping.snapshots && i < medium_part_count(pass) * StoredArrays::count; ++i) {
      if (!has_field(size_.scheme, static_cast<Field>(i % 3))) continue;
      StoredArrays& part = result.history.parts[i / StoredArrays::count];
      StoredArray& array = part.arrays[i % StoredArrays::count];
      std::string const label = "snapshots" + std::to_string(i);
      if (part.residence == Residence::disk) array.path = folder / label;
      if (part.residence == Residence::host) array.memory = pinned_.take(label, bytes);
      if (part.residence == Residence::device) array.memory = mapped(label, bytes);
    }
    return result;
  }

 private:
  /// As memory is that a caller uses again and again.
  void* mapped(std::string const& label, std::size_t bytes) {
    void*& memory = snapshots_[label];
    if (memory == nullptr) memory = executor_.template zeros<char>(label, bytes);
    return memory;
  }

  Real* filled(std::string const& label, std::size_t count, Real low, Real high) {
    Real* const values = executor_.template take<Real>(label, count);
    executor_.for_each("fill", count, FillEvenly<Real>{values, low, high});
    return values;
  }

  Workspace<typename Space::memory_space> arrays_;
  Workspace<typename StagingMemory<Space>::type> pinned_;
  Executor<Space> executor_;
  std::map<std::string, void*> snapshots_;
  SurveySize size_;
  Run<Real> base_;
  Traces<Real> sources_, receivers_;
};

}  // namespace undertow::perf
