// Carries out a request, batch by batch.
#pragma once

#include <optional>

#include "propagators/solver/footprint.hpp"

namespace undertow {

template <class Schedule>
class SolverCall {
 public:
  using Space = typename Schedule::Space;
  using Real = typename Schedule::Real;
  static constexpr int block = Schedule::block;

  SolverCall(Equipment<Schedule>& equipment, Request<Real> request, int widest)
      : equipment_(equipment),
        survey_(equipment.survey),
        slab_(equipment.slab),
        request_(std::move(request)),
        footprint_{equipment, request_},
        plan_(plan(widest)),
        executor_{equipment.space, equipment.shared},
        staging_(executor_, slab_),
        ground_(stage_ground(executor_, survey_, slab_, request_, footprint_.poles())),
        laid_(lay_ground<block>(executor_, equipment.geometry, ground_, footprint_.pass(), footprint_.tangent_pass())),
        wavelets_{staging_.read("wavelets", request_.model.wavelets),
                  staging_.read("direction_wavelets", request_.direction.wavelets)},
        forward_(equipment.space, equipment.forward, survey_, slab_, laid_, Sense::forward, request_.forward_parts),
        backward_(equipment.space, equipment.backward, survey_, slab_, laid_, Sense::backward, request_.backward_parts),
        pacer_(equipment.options.progress, steps_per_shot(), survey_.shots()) {
    least_of(equipment.space, "wavelets", wavelets_[0], request_.model.wavelets.size(), Real{});
    equipment.sources.take_gains(ground_);
    equipment.receivers.take_gains(ground_);
  }

  [[nodiscard]] SolverPlan summary() const {
    return {plan_.width, plan_.reversal.segments, recomputed_steps(),
            plan_.bytes + std::max(kept_batches() - 1, 0) * plan_.reversal.stack,
            std::min(kept_batches() * batch_width(), survey_.shots())};
  }

  void run() {
    Imaging const imaging = footprint_.imaging();
    Layout const layout = equipment_.geometry.layout();
    int const items = imaging.items.count();
    for (int part = 0; part < imaging.parts; ++part) {
      totals_[part] = {
          executor_.template zeros<Real>("totals_" + std::to_string(part), Geometry::blocks(layout, 1) * items * block),
          layout, items};
    }
    wavelet_gradient_ = staging_.room("wavelet_gradient", request_.gradient.wavelets);

    int const shots = survey_.shots(), width = batch_width();
    for (int first = 0; first < shots; first += width) {
      run_batch({first, std::min(width, shots - first)}, first / width, imaging);
    }

    if (request_.half != Half::first) {
      require_finite("gradient", wavelet_gradient_, request_.gradient.wavelets.size());
      if (wavelet_gradient_ != nullptr) staging_.deliver_sum(wavelet_gradient_, request_.gradient.wavelets);
      if (imaging.parts > 0) gather(imaging);
    }
    equipment_.space.fence();
  }

  void start(ShotRange shots) {
    constexpr std::int64_t whole_rounds = 48, cells_per_run = is_gpu<Space> ? 5e9 : 2e8;
    pacer_.begin_batch(shots.count, round_up(1 + cells_per_run / (slab_.grid.cells() * shots.count), whole_rounds));
    std::array<Real const*, 2> signals = wavelets_;
    for (Real const*& signal : signals) signal = of_sources(signal, shots);
    // Cells near a receiver round differently, so every gradient has its receivers, whether or not it wants traces.
    bool const records = !request_.misfit.traces.empty() || !request_.misfit.tangents.empty() || backward_.parts() > 0;
    Antennas<Space, Real> const* const receivers = records ? &equipment_.receivers : nullptr;
    forward_.start(shots, equipment_.sources, signals, receivers, course(Sense::forward, receivers));
  }

  void step(int steps) {
    require(steps >= 0 && steps <= survey_.steps - forward_.time(), "cannot take ", steps, " steps, as ",
            survey_.steps - forward_.time(), " of the survey's are left");
    pacer_.advance_to(forward_, forward_.time() + steps);
    equipment_.space.fence();
  }

  void read(Field field, ArrayRef<Real> const& values) const {
    Scheme const scheme = survey_.grid.scheme;
    require(has_field(scheme, field), "the scheme ", name(scheme), " has no ", is_electric(field) ? 'E' : 'H',
            " along axis ", axis_of(field));
    check_array(values, "the array for the field", own_cells(), "cells", device_of<Space>);
    CopyCells<Real, block, Copy::out> copy{forward_.background().fields(), Strides::dense(slab_.grid)};
    Real* const room = copy.arrays[field_index(scheme, field)] = staging_.room_for_cells("field", values);
    copy.run(executor_, 1, equipment_.geometry.box());
    require_finite("field", room, slab_.grid.cells());
    staging_.deliver_cells(room, values);
    equipment_.space.fence();
  }

 private:
  BudgetPlan plan(int widest) {
    check_arrays(request_, survey_, own_cells(), device_of<Space>);
    int const busy = busy_width(device_of<Space>, survey_.grid.cells(), equipment_.space.concurrency());
    BudgetPlan chosen = plan_budget(survey_.shots(), slab_.is_whole() ? std::min(widest, busy) : 1,
                                    footprint_.samples(), footprint_, equipment_.options.memory_budget);
    equipment_.prepare_for(chosen.bytes,
                           3 * request_.forward_parts + request_.backward_parts + (request_.half == Half::both ? 0 : 9),
                           request_.backward_parts > 0, chosen.reversal.stack);
    return chosen;
  }

  void require_finite(char const* result, Real const* values, std::size_t count) const {
    bool const is_finite = values == nullptr || count == 0 || std::isfinite(lowest(equipment_.space, values, count));
    require(!slab_.ranks->any(!is_finite), "the ", result, " came out not finite: a weight or a direction is not, ",
            "the wavelets are too large for this precision, or the absorbing layer adds energy");
  }

  [[nodiscard]] std::size_t own_cells() const { return slab_.own.size() * slab_.plane_cells(); }
  [[nodiscard]] int recomputed_steps() const { return plan_.reversal.recomputed * equipment_.options.sampling; }

  /// A GPU is best served by even batches, and a CPU by a shot for each thread.
  [[nodiscard]] int batch_width() const {
    int const shots = survey_.shots();
    return is_gpu<Space> ? ceil_div(shots, ceil_div(shots, plan_.width)) : plan_.width;
  }

  /// The batches that have a history of their own, from one half of an adjoint to the other. Those beyond the first
  /// merely save time, so they leave half of the free memory to others.
  [[nodiscard]] int kept_batches() const {
    if (request_.half == Half::both) return 0;
    if (equipment_.histories == 0) {
      std::size_t const free = available_memory(device_of<Space>) / 2 / ranks_on_device(*slab_.ranks, device_of<Space>);
      std::size_t const room =
          std::max(equipment_.least_of_slabs(std::min(equipment_.options.memory_budget, free)), plan_.bytes);
      std::size_t const more = (room - plan_.bytes) / std::max<std::size_t>(plan_.reversal.stack, 1);
      equipment_.histories =
          static_cast<int>(std::min<std::size_t>(1 + more, ceil_div(survey_.shots(), batch_width())));
      equipment_.held += (equipment_.histories - 1) * plan_.reversal.stack;
    }
    return equipment_.histories;
  }

  [[nodiscard]] double steps_per_shot() const {
    if (request_.backward_parts == 0 || request_.half == Half::first) return survey_.steps;
    return (2 - std::min(1., 1. * kept_batches() * batch_width() / survey_.shots())) * survey_.steps +
           recomputed_steps();
  }

  [[nodiscard]] Course<Space, Real> course(Sense sense, Antennas<Space, Real> const* ends) const {
    Imaging const imaging = footprint_.imaging();
    return {ends, imaging.items.has_illumination, sense == Sense::forward && plan_.reversal.segments > 1,
            imaging.visited_items(sense)};
  }

  template <class T>
  [[nodiscard]] T* of_sources(T* all, ShotRange shots) const {
    return all == nullptr ? nullptr : all + equipment_.sources.range(shots).first * survey_.steps;
  }

  template <class T>
  [[nodiscard]] ArrayRef<T> of_receivers(ArrayRef<T> const& all, ShotRange shots) const {
    auto const [first, end] = equipment_.receivers.range(shots);
    return all.empty() ? all : all.slice(first * survey_.steps, (end - first) * survey_.steps);
  }

  /// Batches that were not kept come last, and use the history of the first.
  void run_batch(ShotRange shots, int number, Imaging const& imaging) {
    bool const is_kept = number < kept_batches();
    start(shots);
    std::optional<Imager<Schedule>> imager;
    if (imaging.parts > 0 && (is_kept || request_.half != Half::first)) {
      Real* const history = executor_.template take<Real>("history_" + std::to_string(is_kept ? number : 0),
                                                          plan_.reversal.stack / sizeof(Real));
      imager.emplace(imaging, forward_, backward_, pacer_, plan_.reversal, history);
    }
    if (!is_kept || request_.half == Half::first) {
      if (imager) imager->lead();
      end_forward(shots);
    }
    if (backward_.parts() == 0 || request_.half == Half::first) return;

    start_backward(shots);
    if (imager) {
      imager->reverse(survey_.steps);
      for (int part = 0; part < imaging.parts; ++part) add_to_totals(totals_[part], imager->sums(part), shots.count);
    }
    if (wavelet_gradient_ == nullptr) return;
    pacer_.advance_to(backward_, survey_.steps + 1);
    backward_.collect(backward_.parts() - 1, of_sources(wavelet_gradient_, shots));
  }

  /// Hands over the traces.
  void end_forward(ShotRange shots) {
    pacer_.advance_to(forward_, survey_.steps);
    for (int part = 0; part < forward_.parts(); ++part) {
      ArrayRef<Real> const traces = of_receivers(part == 0 ? request_.misfit.traces : request_.misfit.tangents, shots);
      if (traces.empty()) continue;
      Real* const room = staging_.room("signals_0", traces);
      forward_.collect(part, room);
      require_finite("traces", room, traces.size());
      staging_.deliver_sum(room, traces);
    }
  }

  /// From the weights of the traces.
  void start_backward(ShotRange shots) {
    Misfit<Real> const& misfit = request_.misfit;
    equipment_.space.fence();
    if (misfit.weigh) misfit.weigh(equipment_.receivers.range(shots));
    bool const is_gauss_newton = backward_.parts() < forward_.parts();
    std::array<Real const*, 2> signals{
        staging_.read("signals_0", of_receivers(is_gauss_newton ? misfit.weight_tangents : misfit.weights, shots))};
    if (backward_.parts() == 2) signals[1] = staging_.read("signals_1", of_receivers(misfit.weight_tangents, shots));
    backward_.start(shots, equipment_.receivers, signals, wavelet_gradient_ != nullptr ? &equipment_.sources : nullptr,
                    course(Sense::backward, &equipment_.sources));
  }

  void add_to_totals(Blocked<Real, block> const& totals, Slice<Real, block> sums, int shots) const {
    for (int shot = 0; shot < shots; ++shot, sums.data += std::int64_t{totals.layout.shot} * sums.items * block) {
      for_each_spot<block>(executor_, "solver::add_shot", totals.layout, 1, sums.items,
                           AddShot<Real, block>{slice_of(totals), sums});
    }
  }

  void gather(Imaging const& imaging) const {
    Parameters<Real> const& wanted = request_.gradient;
    std::array const results{wanted.permittivity, wanted.conductivity, wanted.permeability, wanted.debye_strength,
                             request_.illumination};
    std::array<Real*, results.size()> rooms{};
    for (std::size_t i = 0; i < results.size(); ++i)
      rooms[i] = staging_.room_for_cells("result_" + std::to_string(i), results[i]);
    Box const known = imaging.in_layers ? equipment_.geometry.box() : interior(slab_.grid);
    for_each_cell<block>(executor_, "solver::gather", 1, equipment_.geometry.box(), 1,
                         GatherGradient<Real, block>{ground_,
                                                     imaging.items,
                                                     totals_[imaging.parts - 1],
                                                     imaging.parts == 2 ? totals_[0] : Blocked<Real, block>{},
                                                     {rooms[0], rooms[1], rooms[2], rooms[3]},
                                                     rooms[4],
                                                     known,
                                                     static_cast<double>(imaging.sampling)});
    for (std::size_t i = 0; i < results.size(); ++i) {
      require_finite("gradient", rooms[i], results[i].size() / own_cells() * slab_.grid.cells());
      staging_.deliver_cells(rooms[i], results[i]);
    }
  }

  Equipment<Schedule>& equipment_;
  Survey const& survey_;
  Slab const& slab_;
  Request<Real> request_;
  Footprint<Schedule> footprint_;
  BudgetPlan plan_;
  Executor<Space> executor_;
  Staging<Space, Real> staging_;
  Ground<Real> ground_;
  LaidGround<Real, block> laid_;
  std::array<Real const*, 2> wavelets_;
  Wave<Schedule> forward_, backward_;
  Pacer pacer_;
  Blocked<Real, block> totals_[2] = {};
  Real* wavelet_gradient_ = nullptr;
};

}  // namespace undertow
