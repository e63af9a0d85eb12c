#include "imaging/inversion/illumination.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "imaging/signal.hpp"

namespace undertow::imaging {

std::vector<double> illumination_factors(Setting const& setting, Observations const& observations,
                                         std::vector<double> illumination, double wavelength) {
  constexpr std::size_t most_receivers = 64;
  scene::Lattice const& lattice = setting.lattice;
  std::set<scene::Vector> distinct;
  for (Trace const& trace : observations.traces) distinct.insert(trace.receiver.position);
  std::vector<scene::Vector> const all(distinct.begin(), distinct.end());
  std::vector<scene::Vector> receivers;
  for (std::size_t const n : spread_traces(all.size(), most_receivers)) receivers.push_back(all[n]);

  // For the receivers, spreading alone is taken.
  lattice.for_each_row(lattice.own(), [&](Cell const& first, int length) {
    for (int k = 0; k < length; ++k) {
      scene::Vector const place = lattice.position(scene::shifted(first, lattice.model_axis(2), k));
      double heard = 0;
      for (scene::Vector const& receiver : receivers) {
        double square = wavelength * wavelength / 4;
        for (int axis = 0; axis < 3; ++axis) square += (place[axis] - receiver[axis]) * (place[axis] - receiver[axis]);
        heard += 1 / (lattice.flat_axis < 0 ? square : std::sqrt(square));
      }
      illumination[lattice.own_offset(first) + k] *= heard;
    }
  });
  // Cells in the dark would take up noise.
  double const usual = setting.mean(illumination), floor = 0.01;
  for (double& value : illumination) value = usual > 0 ? 1 / std::sqrt(value / usual + floor) : 1;
  return illumination;
}

}  // namespace undertow::imaging
