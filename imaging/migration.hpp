// Migration of a common-offset profile. In SI units.
#pragma once

#include "core/runtime.hpp"
#include "imaging/echoes.hpp"
#include "imaging/ground_model.hpp"

namespace undertow::imaging {

/// A picture of the ground below the line.
struct Section {
  std::vector<double> positions;  ///< of the columns, evenly spaced
  std::vector<double> surface;    ///< its depth below the datum at each column
  double datum = 0;               ///< the elevation of row 0, which is the highest of the line
  double dz = 0;
  double velocity = 0;    ///< in a model, the mean down its fastest column
  double pulse_time = 0;  ///< the time in the traces that became depth zero
  std::size_t rows = 0;
  std::vector<float> values;  ///< column by column, from the top; zero above the ground
};

enum class Migration {
  stolt,        ///< in frequency and wavenumber: fast, with topography as a shift of each trace
  kirchhoff,    ///< by sums along diffraction curves, from the antennas' true heights
  reverse_time  ///< by the wave equation, from the antennas' true heights and in ground that may vary
};

struct MigrationSettings {
  Migration method = Migration::kirchhoff;
  double velocity = 0;
  Acquisition acquisition{};
  bool remove_background = false;
  std::optional<GroundModel> model{};  ///< for reverse time, in place of the velocity
  Device device = Device::cpu;         ///< for reverse time
};

/// All methods give a level reflector the amplitude that it has in the traces.
Section migrate(Radargram const& radargram, MigrationSettings settings);

}  // namespace undertow::imaging
