// Steps the propagator of a slab, and renews its halos after each block of steps.
//
// With overlap, a thin grid on each cut, the seam, takes the steps of a block first. What it finds for the neighbour
// travels while the slab takes the same steps. Without, the planes are sent when the block is over.
#pragma once

#include <memory>
#include <optional>

#include "core/copy.hpp"
#include "core/slab.hpp"
#include "propagators/propagator.hpp"

namespace undertow {

/// A whole grid has no halos, and is just stepped. A slab has one shot, in a medium of materials.
template <class Schedule>
class Halos {
 public:
  using Space = typename Schedule::Space;
  using Real = typename Schedule::Real;
  using Stepper = Propagator<Schedule>;
  using Array = typename Stepper::Array;

  /// `may_overlap` is false where anything but taps changes the fields between steps.
  Halos(Executor<Space> const& of_slab, Slab const& slab, bool may_overlap)
      : slab_(slab),
        executor_{of_slab.space, boxes_->device},
        beside_(slab.is_whole() ? of_slab.space : of_slab.workspace.instance_beside(of_slab.space, Errand::copying)),
        overlaps_(slab.overlaps && may_overlap) {
    for (int side = 0; side < 2; ++side) {
      if (slab.has_neighbour(side)) sides_.push_back(side);
    }
    for (int const side : sides_) {
      Planes const planes{slab.seam(side).first - slab.held.first, slab.seam(side).end - slab.held.first};
      if (overlaps_)
        seams_[side].emplace(Executor<Space>{of_slab.space, of_seams_[side]}, cut(slab.grid, planes), Pass::materials);
    }
  }

  /// For a propagator that has just started with these ties. `carried` is one more array of its cells to trade.
  void start(Stepper const& stepper, std::vector<Tie<Real>> const& ties, Array const& carried = {}) {
    expire();
    are_fresh_ = true;
    carried_ = carried;
    for (int const side : sides_) {
      in_[side] = box_for("parcel_in_" + std::to_string(side), pieces(stepper, slab_.held, slab_.received(side)));
      if (overlaps_) start_seam(side, stepper, ties);
    }
  }

  /// After the state has been replaced by an earlier one.
  void expire() {
    trade_.reset();
    steps_left_ = 0;
    are_fresh_ = false;
  }

  /// The series of the taps must be known up to `known_end`. The own planes, and the next, are right after every call.
  void advance(Stepper& stepper, int first, int steps, int known_end) {
    if (slab_.is_whole()) return stepper.advance(first, steps);
    for (int const end = first + steps; first < end;) {
      bool const begins = steps_left_ == 0;
      if (begins) begin_block(stepper, first, known_end);
      // A GPU gets its work before the host begins to wait for copies. A CPU would return only when that is done.
      if (begins && overlaps_ && !is_gpu<Space>) send();
      int const count = std::min(steps_left_, end - first);
      stepper.advance(first, count);
      if (begins && overlaps_ && is_gpu<Space>) send();
      first += count;
      steps_left_ -= count;
      if (steps_left_ == 0 && overlaps_) receive(stepper);
    }
  }

 private:
  using Memory = typename Space::memory_space;
  using HostMemory = typename StagingMemory<Space>::type;
  using Pieces = std::vector<std::span<Real>>;

  /// MPI need not reach a GPU's memory, so there the parcels pass through pinned memory of the host.
  struct Boxes {
    Workspace<Memory> device;
    Workspace<HostMemory> host;
  };

  void begin_block(Stepper const& stepper, int first, int known_end) {
    if (!are_fresh_) {
      for (int const side : sides_) pack(side, pieces(stepper, slab_.held, slab_.sent(side)));
      executor_.space.fence();
      send();
      receive(stepper);
    }
    are_fresh_ = false;
    steps_left_ = overlaps_ ? std::min(slab_.block_steps, known_end - first) : slab_.block_steps;
    if (!overlaps_) return;
    for (int const side : sides_) {
      Planes const planes = slab_.seam(side);
      Stepper& seam = *seams_[side];
      Pieces const from = pieces(stepper, slab_.held, planes), to = pieces(seam, planes, planes);
      for (std::size_t n = 0; n < from.size(); ++n) copy_on(executor_, to[n].data(), from[n].data(), from[n].size());
      seam.advance(first, steps_left_);
      pack(side, pieces(seam, planes, slab_.sent(side)));
    }
    executor_.space.fence();
  }

  /// The seam shares the slab's table of materials.
  void start_seam(int side, Stepper const& stepper, std::vector<Tie<Real>> const& ties) {
    Stepper& seam = *seams_[side];
    int const first = slab_.seam(side).first - slab_.held.first, planes = slab_.seam(side).size();
    std::size_t const granules = Stepper::block / seam.geometry().granule();
    Layout const layout = seam.geometry().layout();
    Medium<Real> medium = stepper.problem().medium;
    auto* const index = seam.executor().template zeros<std::uint32_t>("index", Geometry::blocks(layout, 1) * granules);
    copy_on(executor_, index + layout.origin * granules,
            medium.index + stepper.geometry().layout().block(0, first, 0) * granules, granules * layout.plane * planes);
    medium.index = index;
    seam.start(1, medium);

    std::vector<Tie<Real>> sources;
    for (Tie<Real> tie : ties) {
      tie.point.cell[0] -= first;
      if (tie.role == TapRole::add && Planes{0, planes}.contains(tie.point.cell[0])) sources.push_back(tie);
    }
    seam.set_taps(sources);
  }

  /// The state on some planes, of a propagator that has the planes `held`.
  [[nodiscard]] Pieces pieces(Stepper const& stepper, Planes const& held, Planes const& planes) const {
    Pieces all;
    auto const add = [&](Array const& array, int first, int count) {
      std::size_t const size = std::size_t{Stepper::block} * array.items;
      if (array.data == nullptr || count == 0) return;
      all.emplace_back(array.data + array.layout.block(0, first, 0) * size, size * array.layout.plane * count);
    };
    for (Array const& array : {stepper.fields(), stepper.poles(), carried_}) {
      add(array, planes.first - held.first, planes.size());
    }
    for (int axis = 0; axis < 3; ++axis) {
      for (int filter = 0; filter < stepper.geometry().filters(); ++filter) {
        Array memories = stepper.memories(axis);
        memories.data += filter * stepper.problem().second_memories[axis];
        if (axis > 0) add(memories, planes.first - held.first, planes.size());
        for (int side = 0; side < 2 && axis == 0; ++side) {
          Planes const absorbing = planes.within(slab_.absorbing[side]);
          add(memories, stepper.geometry().layer(0).rank(absorbing.first - held.first), absorbing.size());
        }
      }
    }
    return all;
  }

  [[nodiscard]] std::span<Real> box_for(std::string const& label, Pieces const& pieces) const {
    std::size_t count = 0;
    for (std::span<Real> const piece : pieces) count += piece.size();
    return {executor_.template take<Real>(label, count), count};
  }

  void pack(int side, Pieces const& pieces) {
    out_[side] = box_for("parcel_out_" + std::to_string(side), pieces);
    Real* to = out_[side].data();
    for (std::span<Real> const piece : pieces) {
      copy_on(executor_, to, piece.data(), piece.size());
      to += piece.size();
    }
  }

  [[nodiscard]] std::span<std::byte> on_host(std::string const& label, std::span<Real> box) const {
    if (!is_gpu<Space>) return std::as_writable_bytes(box);
    return {reinterpret_cast<std::byte*>(boxes_->host.take(label, box.size_bytes())), box.size_bytes()};
  }

  /// Once the parcels are packed.
  void send() {
    for (int const side : sides_) {
      std::span<std::byte> const out = on_host("pinned_out_" + std::to_string(side), out_[side]);
      if (is_gpu<Space>) copy_bytes<HostMemory, Memory>(beside_, out.data(), out_[side].data(), out.size());
      parcels_[side] = {out, on_host("pinned_in_" + std::to_string(side), in_[side])};
    }
    trade_ = slab_.ranks->begin_trade(parcels_, boxes_);
  }

  void receive(Stepper const& stepper) {
    trade_.reset();
    for (int const side : sides_) {
      std::span<std::byte> const in = parcels_[side].in;
      if (is_gpu<Space>) copy_bytes<Memory, HostMemory>(beside_, in_[side].data(), in.data(), in.size());
      Real const* from = in_[side].data();
      for (std::span<Real> const piece : pieces(stepper, slab_.held, slab_.received(side))) {
        copy_on(executor_, piece.data(), from, piece.size());
        from += piece.size();
      }
    }
    are_fresh_ = true;
  }

  Slab const& slab_;
  std::shared_ptr<Boxes> boxes_ = std::make_shared<Boxes>();
  Executor<Space> executor_;
  Space beside_;
  bool overlaps_, are_fresh_ = false;
  int steps_left_ = 0;
  std::vector<int> sides_;
  std::array<Workspace<Memory>, 2> of_seams_;
  std::array<std::optional<Stepper>, 2> seams_;
  Array carried_{};
  std::array<std::span<Real>, 2> out_, in_;
  std::array<Parcels, 2> parcels_;
  std::unique_ptr<Trade> trade_;
};

}  // namespace undertow
