// A medium made of materials, as a scene describes it.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/grid.hpp"

namespace undertow {

/// One term of a dispersive material. A pole with real coefficients keeps one number per component and cell, any
/// other keeps two.
struct Pole {
  std::complex<double> weight, decay, gain;

  [[nodiscard]] bool is_real() const { return weight.imag() == 0 && decay.imag() == 0 && gain.imag() == 0; }
};

/// How a step changes a field component u in one material. With K = curl H for E, and K = -curl E for H:
///
///     u' = decay u + gain K + sum of Re(pole.weight q)        q' = pole.decay q + pole.gain u
///
/// Only E has poles. The default is a perfect conductor.
struct Material {
  double decay = 0, gain = 0;
  std::vector<Pole> poles;
};

/// The engine reads a medium row by row, and keeps only the distinct runs of materials, so no caller needs a
/// whole grid of coefficients.
struct MaterialMap {
  /// 1 if all shots share the medium, or else the number of shots.
  int media = 1;

  /// Sets ids[k] to the material of the field in cell (i, j, k). Called from several threads at once.
  std::function<void(int medium, Field field, int i, int j, std::span<std::uint32_t> ids)> row;

  /// What an id means for a field. Called from several threads at once, after all rows have been read.
  std::function<Material(Field field, std::uint32_t id)> material;
};

}  // namespace undertow
