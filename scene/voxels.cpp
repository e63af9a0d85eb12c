#include "scene/voxels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <new>

namespace undertow::scene {
namespace {

/// calloc leaves it to the system to zero a page when it is first written, so what is never painted costs nothing.
StrokeId* untouched_cells(std::size_t count) {
  void* const cells = std::calloc(count, sizeof(StrokeId));
  if (cells == nullptr) throw std::bad_alloc();
  return static_cast<StrokeId*>(cells);
}

/// Without branches, which random ground would mispredict.
Blend sorted(MatterId a, MatterId b, MatterId c, MatterId d) {
  MatterId const low = std::max(std::min(a, b), std::min(c, d)), high = std::min(std::max(a, b), std::max(c, d));
  return {std::min({a, b, c, d}), std::min(low, high), std::max(low, high), std::max({a, b, c, d})};
}

auto place_of(Voxels::Wire const& wire) { return std::pair(wire.component, wire.offset); }

}  // namespace

Voxels::Strokes::Strokes(Lattice const& lattice)
    : strokes_(untouched_cells(lattice.held().count()), std::free), first_(lattice.offset(lattice.held().from)) {}

Voxels::Voxels(Lattice const& lattice, bool average_all)
    : lattice_(lattice), cells_(lattice), buried_(lattice), average_all_(average_all) {
  add_stroke(add_matter(free_space()), true);
  add_matter(perfect_conductor());
}

MatterId Voxels::add_matter(Substance substance) {
  magnetic_ |= substance.permeability != 1 || substance.magnetic_loss != 0;
  matters_.push_back({substance.permittivity, substance.conductivity, static_cast<std::uint32_t>(substances_.size())});
  substances_.push_back(std::move(substance));
  return matters_.size() - 1;
}

MatterId Voxels::add_variant(MatterId of, double permittivity, double conductivity) {
  matters_.push_back({permittivity, conductivity, matters_[of].substance});
  return matters_.size() - 1;
}

StrokeId Voxels::add_stroke(MatterId matter, bool average) {
  bool const rigid = !(average || average_all_) || substances_[matters_[matter].substance].perfect_conductor;
  any_rigid_ |= rigid;
  strokes_.push_back({shape_, matter, {matter, matter, matter}, rigid});
  return strokes_.size() - 1;
}

StrokeId Voxels::add_anisotropic_stroke(std::array<MatterId, 3> const& along) {
  std::string const joined = fmt::format("{}+{}+{}", name(along[0]), name(along[1]), name(along[2]));
  auto const known = std::ranges::find(substances_, joined, &Substance::name);
  auto body = static_cast<MatterId>(std::ranges::find(matters_, known - substances_.begin(), &Matter::substance) -
                                    matters_.begin());
  if (known == substances_.end()) {
    Substance mean = mixture(std::array{substance(along[0]), substance(along[1]), substance(along[2])});
    mean.name = joined;
    body = add_matter(std::move(mean));
  }
  StrokeId const stroke = add_stroke(body, false);
  strokes_[stroke].along = along;
  return stroke;
}

void Voxels::set(std::size_t offset, StrokeId stroke) {
  if (any_rigid_ && !strokes_[stroke].rigid && this->stroke(offset).rigid) buried_[offset] = cells_[offset];
  cells_[offset] = stroke;
}

void Voxels::fill(Region const& region, StrokeId stroke) {
  bool const may_bury = any_rigid_ && !strokes_[stroke].rigid;
  lattice_.for_each_row(overlap(region, lattice_.held()), [&](Cell const& first, int length) {
    std::size_t const offset = lattice_.offset(first);
    if (may_bury) {
      for (int k = 0; k < length; ++k) set(offset + k, stroke);
    } else {
      std::fill_n(&cells_[offset], length, stroke);
    }
  });
}

bool Voxels::paint(Region const& region, std::function<StrokeId(Cell const&)> const& stroke_at) {
  std::atomic<bool> painted = false;
  int const along = lattice_.model_axis(2);
  lattice_.for_each_row(overlap(region, lattice_.held()), [&](Cell const& first, int length) {
    std::size_t const offset = lattice_.offset(first);
    bool any = false;
    Cell cell = first;
    for (int k = 0; k < length; ++k, ++cell[along]) {
      StrokeId const stroke = stroke_at(cell);
      if (stroke != untouched) set(offset + k, stroke);
      any |= stroke != untouched;
    }
    if (any) painted = true;
  });
  return painted;
}

void Voxels::add_wire(Component component, Cell node, MatterId matter) {
  if (lattice_.flat_axis >= 0) node[lattice_.flat_axis] = 0;
  if (lattice_.held().contains(node)) wires_.push_back({component, lattice_.offset(node), shape_, matter});
}

void Voxels::finish() {
  // Of the wires in one place, the last is kept.
  std::ranges::reverse(wires_);
  std::ranges::stable_sort(wires_, {}, place_of);
  auto const same_place = [](Wire const& a, Wire const& b) { return place_of(a) == place_of(b); };
  wires_.erase(std::unique(wires_.begin(), wires_.end(), same_place), wires_.end());
}

Substance Voxels::substance(MatterId matter) const {
  Substance substance = substances_[matters_[matter].substance];
  substance.permittivity = matters_[matter].permittivity;
  substance.conductivity = matters_[matter].conductivity;
  return substance;
}

Substance Voxels::substance(Blend const& blend) const {
  if (is_pure(blend)) return substance(blend[0]);
  // Arrays have a blend for every edge, whose parts differ in two numbers alone. It need not copy four substances.
  auto const is_plain = [&](MatterId matter) {
    Substance const& part = substances_[matters_[matter].substance];
    return !part.perfect_conductor && part.pole_states() == 0;
  };
  if (!magnetic_ && std::ranges::all_of(blend, is_plain)) {
    Substance mix;
    mix.permittivity = 0;
    for (MatterId const matter : blend) {
      mix.permittivity += matters_[matter].permittivity / 4;
      mix.conductivity += matters_[matter].conductivity / 4;
    }
    return mix;
  }
  return mixture(std::array{substance(blend[0]), substance(blend[1]), substance(blend[2]), substance(blend[3])});
}

double Voxels::permeability(Cell const& cell) const {
  return substances_[matters_[matter(cell)].substance].permeability;
}

Voxels::Census Voxels::census() const {
  constexpr int run = 16;
  std::vector<std::atomic<bool>> painted(strokes_.size());
  std::atomic<std::size_t> varied = 0;
  lattice_.for_each_row(lattice_.held(), [&](Cell const& first, int length) {
    StrokeId const* const row = &cells_[lattice_.offset(first)];
    std::size_t varied_here = 0;
    for (int k = 0; k < length; k += run) {
      std::span const part(row + k, std::min(run, length - k));
      if (first != lattice_.held().from && std::equal(part.begin(), part.end(), row + k - length)) continue;
      for (StrokeId const stroke : part) {
        if (!painted[stroke].load(std::memory_order_relaxed)) painted[stroke] = true;
      }
      if (std::ranges::count(part, part[0]) < std::ssize(part)) varied_here += part.size();
    }
    if (varied_here > 0) varied += varied_here;
  });
  std::vector<bool> used(matters_.size());
  for (std::size_t stroke = 0; stroke < strokes_.size(); ++stroke) {
    if (!painted[stroke]) continue;
    for (MatterId const matter : strokes_[stroke].along) used[matter] = true;
  }
  for (Wire const& wire : wires_) used[wire.matter] = true;
  Census census{{}, varied};
  for (MatterId matter = 0; matter < used.size(); ++matter) {
    if (used[matter]) census.matters.push_back(matter);
  }
  return census;
}

std::vector<Substance> Voxels::substances_in_use() const {
  std::vector<float> users(substances_.size());
  for (MatterId const matter : census().matters) users[matters_[matter].substance] = 1;
  lattice_.slabs().sum(users);
  std::vector<Substance> used;
  for (std::size_t n = 0; n < users.size(); ++n) {
    if (users[n] > 0) used.push_back(substances_[n]);
  }
  return used;
}

bool Voxels::knows(Cell const& node) const {
  int const axis = lattice_.model_axis(0), first = lattice_.held().from[axis];
  return (first == 0 || node[axis] > first) && node[axis] < lattice_.held().to[axis];
}

std::span<Voxels::Wire const> Voxels::wires(Component component, std::size_t offset, std::size_t count) const {
  return {std::ranges::lower_bound(wires_, std::pair(component, offset), {}, place_of),
          std::ranges::lower_bound(wires_, std::pair(component, offset + count), {}, place_of)};
}

bool Voxels::has_wire(Component component, Cell const& node, Cell const& cell) const {
  std::span<Wire const> const here = wires(component, lattice_.offset(node), 1);
  return !here.empty() && here[0].shape >= stroke(lattice_.offset(cell)).shape;
}

bool Voxels::on_wall(Component component, Cell const& node) const {
  auto const at_wall = [&](int axis) { return node[axis] == 0 && axis != lattice_.flat_axis; };
  return is_electric(component) && std::ranges::any_of(across(axis_of(component)), at_wall);
}

/// The cells around a component, the highest first.
Voxels::Offsets Voxels::neighbours(Component component, Cell const& node) const {
  std::size_t const own = lattice_.offset(node);
  auto const back = [&](int axis) { return node[axis] == 0 ? 0 : lattice_.offset(shifted({}, axis, 1)); };
  int const axis = axis_of(component);
  if (!is_electric(component)) return {own, own, own - back(axis), own - back(axis)};
  auto const [slow, fast] = across(axis);
  return {own, own - back(fast), own - back(slow), own - back(slow) - back(fast)};
}

Blend Voxels::resolve(int axis, Offsets const& around, Wire const* wire) const {
  auto const holds = [&](std::size_t cell) {
    return stroke(cell).rigid || (wire && wire->shape >= stroke(cell).shape);
  };
  if (std::ranges::none_of(around, holds)) {
    return sorted(stroke(around[0]).body, stroke(around[1]).body, stroke(around[2]).body, stroke(around[3]).body);
  }
  std::uint32_t latest = wire ? wire->shape : 0;
  MatterId matter = wire ? wire->matter : vacuum;
  for (std::size_t const cell : around) {
    Stroke const& rigid = stroke(cell).rigid ? stroke(cell) : strokes_[buried_[cell]];
    if (rigid.shape <= latest) continue;
    latest = rigid.shape;
    matter = rigid.along[axis];
  }
  return pure(matter);
}

Blend Voxels::blend(Component component, Cell const& node) const {
  return on_wall(component, node) ? pure(conductor) : painted_blend(component, node);
}

Blend Voxels::painted_blend(Component component, Cell const& node) const {
  std::span<Wire const> const here = wires(component, lattice_.offset(node), 1);
  return resolve(axis_of(component), neighbours(component, node), here.empty() ? nullptr : here.data());
}

void Voxels::resolve_row(Component component, Cell const& first, std::span<std::uint32_t> ids,
                         std::function<std::uint32_t(Blend const&, int)> const& id_of) const {
  int const axis = axis_of(component);
  auto const set_id = [&](int k, Blend const& blend) { ids[k] = is_pure(blend) ? blend[0] : id_of(blend, k); };
  Cell const second = shifted(first, lattice_.model_axis(2), 1);
  if (on_wall(component, second)) return std::fill(ids.begin(), ids.end(), conductor);
  set_id(0, blend(component, first));

  Offsets const around = neighbours(component, second);
  for (std::size_t n = 0; n + 1 < ids.size(); ++n) {
    StrokeId const own = cells_[around[0] + n];
    if (own == cells_[around[1] + n] && own == cells_[around[2] + n] && own == cells_[around[3] + n]) {
      ids[n + 1] = strokes_[own].along[axis];
    } else {
      set_id(n + 1, resolve(axis, {around[0] + n, around[1] + n, around[2] + n, around[3] + n}, nullptr));
    }
  }
  std::size_t const start = lattice_.offset(first);
  for (Wire const& wire : wires(component, start, ids.size())) {
    int const k = static_cast<int>(wire.offset - start);
    set_id(k, blend(component, shifted(first, lattice_.model_axis(2), k)));
  }
}

}  // namespace undertow::scene
