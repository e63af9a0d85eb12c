#include "scene/antenna_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/constants.hpp"
#include "core/error.hpp"
#include "scene/absorber.hpp"
#include "scene/survey.hpp"

namespace undertow::scene {
namespace {

/// Follows one antenna through all traces. It should keep `margin` cells from the PML.
void check_path(Located const& antenna, int margin, Scene& scene, Lattice const& lattice,
                std::function<Site(int)> const& site_at) {
  int too_close = 0, first = 0, closest = margin;
  for (int trace = 0; trace < scene.trace_count(); ++trace) {
    Vector const position = site_at(trace).position;
    for (int axis = 0; axis < 3; ++axis) {
      double const cells = position[axis] / lattice.spacing[axis];
      if (cells > -1e-6 && cells < lattice.cells[axis] + 1e-6) continue;
      fail(antenna.origin, ": in trace ", trace + 1, " it is at ", axis_letter(axis), " = ", position[axis],
           " m, outside the domain of 0 to ", lattice.cells[axis] * lattice.spacing[axis], " m",
           trace > 0 && scene.shots.empty() ? fmt::format("; at most {} traces fit", trace) : "");
    }
    int const clearance = lattice.pml_clearance(lattice.node(position));
    if (clearance < margin && too_close++ == 0) first = trace;
    closest = std::min(closest, clearance);
  }
  if (too_close == 0) return;
  std::string const trouble = closest < 0
                                  ? "is in the PML, where fields are not physical"
                                  : fmt::format("is within {} cells of the PML, which reflects its near field", margin);
  scene.warnings.push_back(fmt::format("{}: {}, in {} of {} traces, from trace {}", antenna.origin, trouble, too_close,
                                       scene.trace_count(), first + 1));
}

void check_step(Scene& scene, Lattice const& lattice, Vector const& step, char const* what) {
  for (int axis = 0; axis < 3; ++axis) {
    double const taken = lattice.index(axis, step[axis]) * lattice.spacing[axis];
    if (std::abs(taken - step[axis]) <= 1e-3 * std::abs(step[axis])) continue;
    scene.warnings.push_back(fmt::format("{}: the {} step of {:g} m along {} is rounded to whole cells, {:g} m",
                                         scene.origin, what, step[axis], axis_letter(axis), taken));
  }
}

/// The share of a wave that the PML returns, on its way from one place by a wall of the domain to another. A layer
/// of n cells returns exp(-strength n cos(angle of incidence)).
double returned_share(Lattice const& lattice, double strength, Vector const& from, Vector const& to) {
  Vector const size = lattice.position(lattice.cells);
  double most = 0;
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2; ++side) {
      Vector path{to[0] - from[0], to[1] - from[1], to[2] - from[2]};
      path[axis] = std::abs(2 * side * size[axis] - from[axis] - to[axis]);
      double const length = std::hypot(path[0], path[1], path[2]);
      int const cells = lattice.pml_cells[side][axis];
      bool const grazes = path[axis] < length / 2, arrives = length < light_speed * lattice.time_step * lattice.samples;
      if (cells > 0 && grazes && arrives) most = std::max(most, std::exp(-strength * cells * path[axis] / length));
    }
  }
  return most;
}

/// Along the ground the true wave is weak, and the error about ten times the returned share.
void check_grazing(Scene& scene, Lattice const& lattice) {
  if (scene.sources.empty() || scene.pml.sigma.max || scene.pml.second) return;
  // That of gprMax's layer follows from its loss. That of a tuned one is fitted, since it also stretches the path.
  double const strength = layer_frequencies(scene, lattice) ? 6.5 : 1.6;
  double worst = 5e-3;
  std::string warning;
  for (int trace = 0; trace < scene.trace_count(); ++trace) {
    Vector const source = source_site(scene, lattice, 0, trace).position;
    for (std::size_t n = 0; n < scene.receivers.size(); ++n) {
      double const share = returned_share(lattice, strength, source, receiver_site(scene, lattice, n, trace).position);
      if (share <= worst) continue;
      worst = share;
      warning = fmt::format(
          "{}: in trace {} waves graze the PML on their way here, and it returns about {:.2g} % of them; give it more "
          "cells, or move it farther from the antennas",
          scene.receivers[n].origin, trace + 1, 100 * share);
    }
  }
  if (!warning.empty()) scene.warnings.push_back(warning);
}

}  // namespace

void check_antennas(Scene& scene, Lattice const& lattice) {
  auto const warn = [&](Located const& about, char const* text) { scene.warnings.push_back(about.origin + text); };
  for (std::size_t n = 0; n < scene.sources.size(); ++n) {
    Source const& source = scene.sources[n];
    if (!lattice.has(source.component())) {
      fail(source.origin, ": a 2D ", lattice.scheme == Scheme::tm ? "TM" : "TE", " model that is flat along ",
           axis_letter(lattice.flat_axis), " has no ", spell(source.component()),
           "; turn the source, or choose the other mode in a JSON job");
    }
    constexpr int near_field = 3;
    check_path(source, near_field, scene, lattice, [&](int trace) { return source_site(scene, lattice, n, trace); });
  }
  for (std::size_t n = 0; n < scene.receivers.size(); ++n) {
    check_path(scene.receivers[n], 0, scene, lattice,
               [&](int trace) { return receiver_site(scene, lattice, n, trace); });
  }
  check_grazing(scene, lattice);
  if (scene.sources.empty()) warn(scene, ": has no source, so all fields stay zero");
  if (channels(scene, lattice).empty() && scene.snapshots.empty()) {
    warn(scene, ": has no receiver, so nothing is recorded");
  }
  if (scene.trace_count() == 1 || !scene.shots.empty()) return;
  if (scene.source_step == Vector{} && scene.receiver_step == Vector{}) {
    warn(scene, ": has no steps, so all traces are the same");
  }
  if (scene.placement == Placement::exact) return;
  check_step(scene, lattice, scene.source_step, "source");
  check_step(scene, lattice, scene.receiver_step, "receiver");
}

void check_shorts(Model& model) {
  Scene& scene = model.scene;
  for (std::size_t n = 0; n < scene.sources.size(); ++n) {
    Source const& source = scene.sources[n];
    auto const radiates = [&](Tap const& tap) {
      if (!model.voxels.knows(tap.node)) return false;
      Substance const around = model.voxels.substance(model.voxels.blend(tap.component, tap.node));
      return drive_gain(source, source.is_port() ? with_port(around, source, model.lattice()) : around,
                        model.lattice()) != 0;
    };
    for (int trace = 0; trace < scene.trace_count(); ++trace) {
      Site const site = source_site(scene, model.lattice(), n, trace);
      bool const radiates_here = std::ranges::any_of(taps(model.lattice(), source.component(), site), radiates);
      if (model.lattice().slabs().any(radiates_here)) continue;
      scene.warnings.push_back(fmt::format(
          "{}: in trace {} it is in a perfect conductor or on a wall, and emits nothing", source.origin, trace + 1));
      break;
    }
  }
}

}  // namespace undertow::scene
