// What can be known of a simulation before it runs.
#pragma once

#include "core/runtime.hpp"
#include "scene/model.hpp"

namespace undertow::scene {

struct MemoryNeed {
  std::size_t per_shot = 0;  ///< on the device; a batch takes as many shots as fit
  std::size_t host = 0;      ///< for the model and the traces
  std::size_t free = 0;      ///< on the device
};

/// The shortest wavelength of any source in any material.
struct Resolution {
  std::string material;
  double frequency = 0, cells_per_wavelength = 0;
  double wanted = 0;  ///< the cells per wavelength at which the order in use has 2 % of error in speed
  double advised_spacing = 0;
};

struct CheckedModel {
  Model model;
  MemoryNeed memory;
  std::optional<Resolution> resolution;
  double stability_limit = 0;  ///< the longest time step, for the order and the fastest material
};

/// Refuses a scene that cannot run or would give nonsense, and adds what is merely doubtful to its warnings. The
/// memory is that of this rank's slab.
CheckedModel build_and_check(Scene scene, Device device, Ranks const& slabs = Ranks::alone());

/// Such as "1.5 GB".
std::string spell_bytes(double bytes);

}  // namespace undertow::scene
