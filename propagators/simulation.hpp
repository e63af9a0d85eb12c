// Forward simulation in a medium of materials, for callers that do not include Kokkos.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/grid.hpp"
#include "core/ranks.hpp"
#include "propagators/material.hpp"

namespace undertow {

struct SimulationSetup {
  Device device = Device::cpu;
  Precision precision = Precision::float32;
  Grid grid;
  MaterialMap medium;

  /// With several, each reads only the rows that its Slab holds, and a batch has one shot. All give the same points
  /// and get all readings. The amounts of a source matter on the ranks that hold it.
  Slabs slabs{};

  bool only_points_of_e = false;  ///< a promise about every batch, which lets a plain 2D medium step faster
};

/// The shots that run together. Points may repeat: sources add up.
struct Batch {
  int shots = 1;
  std::vector<Point> sources, receivers;

  /// If given, a promise to take no more steps than this and to read no field. Cells are then left behind once they
  /// can no longer reach a receiver.
  std::optional<int> steps_for_traces{};
};

/// A step updates H and adds the magnetic sources, updates E and adds the electric sources, and then reads the
/// receivers. Needs a running Runtime.
class Simulation {
 public:
  /// Lays the medium on the device; it serves every batch. The callbacks are not kept.
  explicit Simulation(SimulationSetup const& setup);
  ~Simulation();
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;

  /// Bytes of device memory that each shot of a batch takes. `pole_states` is the most that any material keeps.
  static std::size_t bytes_per_shot(Device device, Precision precision, Grid const& grid, int pole_states,
                                    Slabs const& slabs = {});

  /// Begins a batch with all fields at zero, in place of the last.
  void start(Batch const& batch);

  /// `sources` is [steps][sources], the amounts added to the fields; `receivers` is [steps][receivers].
  /// Calls of a few dozen steps or more run at full speed.
  void advance(int steps, std::span<double const> sources, std::span<double> receivers);

  /// The present values of one component, as [axis 0][axis 1][axis 2]; of a slab, on its own planes.
  [[nodiscard]] std::vector<double> field(int shot, Field field) const;

  class Engine;

 private:
  std::unique_ptr<Engine> engine_;
};

}  // namespace undertow
