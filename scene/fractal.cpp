#include "scene/fractal.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/runtime.hpp"
#include "fft/host.hpp"
#include "storage/formats/array.hpp"

namespace undertow::scene {
namespace {

Random generator(std::optional<int> seed, Random const& otherwise) { return seed ? Random(*seed) : otherwise; }

/// The filter at a wavenumber. gprMax measures wavenumbers from the middle of its array, which along an axis of odd
/// length lies half a bin from zero; the same is done here, since it changes the weight of the largest features.
double fractal_filter(Vector const& wavenumber, Cell const& size, Vector const& weights, double dimension) {
  std::array<double, 2> squares{};
  for (int axis = 0; axis < 3; ++axis) {
    double const shift = size[axis] % 2 == 1 ? .5 : 0;
    squares[0] += std::pow(weights[axis] * (wavenumber[axis] - shift), 2);
    squares[1] += std::pow(weights[axis] * (wavenumber[axis] + shift), 2);
  }
  auto const gain = [&](double square) { return square > 0 ? std::pow(square, -dimension / 2) : 1 / .9; };
  return squares[0] == squares[1] ? gain(squares[0]) : (gain(squares[0]) + gain(squares[1])) / 2;
}

/// A part of a face of the box, and the range of its relief in cells along the normal.
struct Face {
  Face(Relief const& relief, Region const& box, Lattice const& lattice) : patch(lattice.region(relief, relief.origin)) {
    int thin = 0;
    for (int axis = 0; axis < 3; ++axis) {
      require(patch.from[axis] >= box.from[axis] && patch.to[axis] <= box.to[axis], relief.origin,
              ": reaches beyond its fractal box along ", axis_letter(axis));
      if (patch.size(axis) > 0) continue;
      normal = axis;
      ++thin;
    }
    upper = patch.from[normal] == box.to[normal];
    require(thin == 1 && (upper || patch.from[normal] == box.from[normal]), relief.origin,
            ": must lie on a face of its fractal box");
    low = lattice.index(normal, relief.limits[0]);
    high = lattice.index(normal, relief.limits[1]);
    int const floor = upper ? box.from[normal] : 0, ceiling = upper ? lattice.cells[normal] : box.to[normal];
    require(floor <= low && low <= high && high <= ceiling, relief.origin, ": its limits must rise, and lie between ",
            floor * lattice.spacing[normal], " and ", ceiling * lattice.spacing[normal], " m along ",
            axis_letter(normal));
    patch = sliced(patch, normal, 0, 1);
  }

  [[nodiscard]] std::vector<float> field(std::array<double, 2> const& weights, double dimension, Random random) const {
    Vector along{};
    for (int n = 0; n < 2; ++n) along[across(normal)[n]] = weights[n];
    return fractal_field({patch.size(0), patch.size(1), patch.size(2)}, along, dimension, random);
  }

  Region patch;
  int normal = 0, low = 0, high = 0;
  bool upper = false;
};

/// What fills each cell of a fractal box, and of the space that its relief reaches.
class Terrain {
 public:
  enum class Cover : std::uint8_t { none, ground, water, grass };

  Terrain(FractalBox const& box, Lattice const& lattice, Random const& random)
      : lattice_(lattice), box_(lattice.solid_region(box, box.origin)), bounds_(box_) {
    for (Relief const& relief : box.surfaces) widen(relief);
    for (Relief const& relief : box.grass) widen(relief);
    cover_.resize(bounds_.count());
    box_.for_each([&](Cell const& cell) { at(cell) = Cover::ground; });
    std::uint64_t label = 0;
    for (RoughSurface const& surface : box.surfaces) roughen(surface, generator(surface.seed, random.branch(++label)));
    for (Grass const& grass : box.grass) plant(grass, generator(grass.seed, random.branch(++label)));
  }

  [[nodiscard]] Region const& bounds() const { return bounds_; }
  Cover& at(Cell const& cell) { return cover_[bounds_.index(cell)]; }

 private:
  void widen(Relief const& relief) {
    Face const face(relief, box_, lattice_);
    bounds_ = sliced(bounds_, face.normal, std::min(bounds_.from[face.normal], face.low),
                     std::max(bounds_.to[face.normal], face.high));
  }

  void roughen(RoughSurface const& surface, Random random) {
    Face const face(surface, box_, lattice_);
    std::vector<float> const relief = face.field(surface.weights, surface.dimension, random);
    int const level = lattice_.index(face.normal, surface.water_level.value_or(0));
    require(!surface.water_level || (face.low <= level && level <= face.high), surface.origin,
            ": the water level must lie within the limits of the surface");
    auto const under = [&](int index, double height) { return face.upper ? index < height : index > height; };
    face.patch.for_each([&](Cell const& foot) {
      double const height = face.low + (face.high - face.low) * double{relief[face.patch.index(foot)]};
      for (int index = face.low; index < face.high; ++index) {
        Cover const hollow = surface.water_level && under(index, level) ? Cover::water : Cover::none;
        at(shifted(foot, face.normal, index)) = under(index, height) ? Cover::ground : hollow;
      }
    });
  }

  /// Blades stand where a fractal density puts them; two may fall on one cell.
  void plant(Grass const& grass, Random random) {
    Face const face(grass, box_, lattice_);
    require(face.upper, grass.origin, ": grass grows only on an upper face");
    require(static_cast<std::size_t>(grass.blades) <= face.patch.count(), grass.origin, ": ", grass.blades,
            " blades do not fit on ", face.patch.count(), " cells");
    std::vector<float> const density = face.field({1, 1}, grass.dimension, random.branch(0));
    std::vector<double> running(density.size());
    std::inclusive_scan(density.begin(), density.end(), running.begin(), std::plus<>(), 0.);
    std::vector<bool> sown(density.size());
    for (int blade = 0; blade < grass.blades; ++blade) {
      sown[std::ranges::lower_bound(running, random.uniform(0, running.back())) - running.begin()] = true;
    }
    face.patch.for_each([&](Cell const& foot) {
      if (!sown[face.patch.index(foot)]) return;
      int const tip = static_cast<int>(random.uniform(face.low, face.high));
      grow_blade(face.normal, foot, tip, random);
      grow_root(face.normal, foot, tip - box_.to[face.normal], random);
    });
  }

  /// A blade bends along a parabola.
  void grow_blade(int normal, Cell const& foot, int tip, Random& random) {
    std::array<double, 2> bend{};
    for (double& curvature : bend) {
      double const side = random.uniform() < .5 ? -1 : 1;
      curvature = side / std::pow(random.uniform(10, 30), 2);
    }
    double grown = 0;
    for (int index = bounds_.from[normal]; index < tip; ++index) {
      Cell const above = shifted(foot, normal, index);
      if (at(above) == Cover::ground) continue;
      if (!mark_grass(normal, above, {bend[0] * grown * grown, bend[1] * grown * grown})) return;
      ++grown;
    }
  }

  /// A root wanders as far below the face as its blade reaches above.
  void grow_root(int normal, Cell const& foot, int depth, Random& random) {
    std::array<double, 2> drift{};
    int const deepest = std::max(bounds_.from[normal], box_.to[normal] - depth);
    for (int index = bounds_.to[normal] - 1; index > deepest; --index) {
      Cell const below = shifted(foot, normal, index);
      if (at(below) != Cover::ground) continue;
      for (double& offset : drift) offset += random.uniform(-1, 1);
      if (!mark_grass(normal, below, drift)) return;
    }
  }

  bool mark_grass(int normal, Cell cell, std::array<double, 2> const& offset) {
    for (int n = 0; n < 2; ++n) {
      int const axis = across(normal)[n];
      if (axis != lattice_.flat_axis) cell[axis] += round_index(offset[n]);
    }
    if (bounds_.contains(cell)) at(cell) = Cover::grass;
    return bounds_.contains(cell);
  }

  Lattice const& lattice_;
  Region box_, bounds_;
  std::vector<Cover> cover_;
};

/// The box's weights, scaled so that equal ones give features as many cells long on every axis.
Vector volume_weights(Vector weights, Cell const& size) {
  int shortest = std::ranges::max(size);
  for (int const cells : size) shortest = cells > 1 ? std::min(shortest, cells) : shortest;
  for (int axis = 0; axis < 3; ++axis) weights[axis] *= size[axis] > 1 ? 1. * shortest / size[axis] : 1;
  return weights;
}

}  // namespace

// The transform takes lengths with small factors, so the field is cut from a slightly larger one.
std::vector<float> fractal_field(Cell const& size, Vector const& weights, double dimension, Random random) {
  fft::Spec spec;
  Cell padded{1, 1, 1}, bins{1, 1, 1};
  int last = -1;
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] == 1) continue;
    spec.size.push_back(bins[axis] = padded[axis] = fft::good_size(size[axis]));
    spec.output.push_back(size[axis]);
    last = axis;
  }
  if (last < 0) return {.5};
  bins[last] = padded[last] / 2 + 1;

  fft::HostPlan<float> plan(spec);
  std::span const noise = fft::as_complex(plan.input());
  constexpr std::size_t block = 4096;
  for_each_on_host("undertow::scene::noise", (noise.size() + block - 1) / block, [&](std::size_t part) {
    Random own = random.branch(part);
    for (std::size_t n = part * block; n < std::min(noise.size(), (part + 1) * block); ++n) {
      noise[n] = own.normal_pair();
    }
  });
  plan.forward();
  std::span const spectrum = plan.spectrum();
  Region const all{{}, bins};
  for_each_on_host("undertow::scene::fractal", bins[0], [&](std::size_t plane) {
    sliced(all, 0, static_cast<int>(plane), static_cast<int>(plane) + 1).for_each([&](Cell const& bin) {
      Vector wavenumber{};
      for (int axis = 0; axis < 3; ++axis) {
        wavenumber[axis] =
            1. * (2 * bin[axis] > padded[axis] ? bin[axis] - padded[axis] : bin[axis]) * size[axis] / padded[axis];
      }
      spectrum[all.index(bin)] *= static_cast<float>(fractal_filter(wavenumber, size, weights, dimension));
    });
  });
  spectrum[0] = 0;
  plan.inverse();

  std::vector<float> field(plan.output().begin(), plan.output().end());
  require(all_finite(field), "a fractal of dimension ", dimension, " overflows with these weights");
  auto const [least, most] = std::ranges::minmax(field);
  for (float& value : field) value = most > least ? (value - least) / (most - least) : .5F;
  return field;
}

// As in gprMax, the contents are spaced over the range and then raised by half a space.
std::vector<Substance> soil_bins(Soil const& soil, FractalBox const& box) {
  require(box.bins > 1, box.origin, ": a soil needs more than one bin");
  require(soil.water[0] <= soil.water[1], soil.origin, ": the range of water runs backwards");
  require(soil.bulk_density <= soil.particle_density, soil.origin, ": the bulk is denser than its particles");
  std::vector<Substance> bins;
  for (int bin = 0; bin < box.bins; ++bin) {
    bins.push_back(moist_soil(soil, std::lerp(soil.water[0], soil.water[1], (bin + .5) / (box.bins - 1))));
    require(bins.back().permittivity >= 1 && bins.back().conductivity >= 0, soil.origin,
            ": lies outside Peplinski's model, which gives it a permittivity of ", bins.back().permittivity,
            " and a conductivity of ", bins.back().conductivity, " S/m");
  }
  return bins;
}

void lay_fractal_box(FractalBox const& box, FractalMatters const& matters, Random random, Voxels& voxels) {
  Terrain terrain(box, voxels.lattice(), random);
  Region const& bounds = terrain.bounds();
  std::vector<StrokeId> bins;
  for (MatterId const matter : matters.bins) bins.push_back(voxels.add_stroke(matter, box.average));
  std::array<StrokeId, 4> const covers{Voxels::untouched, bins[0], voxels.add_stroke(matters.water, box.average),
                                       voxels.add_stroke(matters.grass, box.average)};
  std::vector<float> wetness;
  if (bins.size() > 1) {
    Cell const size{bounds.size(0), bounds.size(1), bounds.size(2)};
    wetness = fractal_field(size, volume_weights(box.weights, size), box.dimension, generator(box.seed, random));
  }
  voxels.paint(bounds, [&](Cell const& cell) {
    Terrain::Cover const cover = terrain.at(cell);
    if (cover != Terrain::Cover::ground || wetness.empty()) return covers[static_cast<int>(cover)];
    return bins[static_cast<std::size_t>(std::ceil(wetness[bounds.index(cell)] * static_cast<float>(bins.size() - 1)))];
  });
}

}  // namespace undertow::scene
