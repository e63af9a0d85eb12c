// A schedule brought to a device: its arrays, its tables, and the loop that launches its stages.
#pragma once

#include <algorithm>
#include <vector>

#include "fft/backend.hpp"
#include "fft/schedule.hpp"

namespace undertow::fft {

template <class Real, class Space, Mapping mapping>
class Engine {
 public:
  using Kernels = Backend<Real, Space, mapping>;

  Engine(Space const& space, Schedule schedule) : schedule_(std::move(schedule)) {
    for (int array = 0; array < array_count; ++array) {
      arrays_[array] = allocate(space, std::string(name(static_cast<Array>(array))), schedule_.bytes[array]);
      Kokkos::deep_copy(space, arrays_[array], char{0});
    }
    Tables const tables = std::exchange(schedule_.tables, {});
    twiddles_ =
        upload(space, "twiddles", std::vector<std::complex<Real>>(tables.twiddles.begin(), tables.twiddles.end()));
    slots_ = upload(space, "slots", tables.slots);

    // Kokkos grows its pool of scratch at a launch. Launches without lines make it do so now.
    for (Program const& program : schedule_.programs) {
      for (Step const& step : program.steps) {
        Stage idle = step.stage;
        idle.lines = 0;
        Kernels::launch(space, step.label, idle, league_size(step.stage, schedule_.limits.lanes));
      }
    }
  }

  [[nodiscard]] Schedule const& schedule() const { return schedule_; }

  template <class T>
  [[nodiscard]] ArrayView<T, Space> view(Array array) const {
    Bytes const& storage = arrays_[static_cast<int>(array)];
    return ArrayView<T, Space>(reinterpret_cast<T*>(storage.data()), storage.size() / sizeof(T));
  }

  [[nodiscard]] ArrayView<char, Space> input_bytes(Array array, Precision precision) const {
    Precision const planned = schedule_.spec.input_precision;
    require(precision == planned, "the plan's ", name(array), " is ", name(planned), ", not ", name(precision));
    return view<char>(array);
  }

  /// Runs a program on the first `count` items of the batch.
  void run(Space const& space, int index, int count, int first_template = 0) const {
    Program const& program = schedule_.programs[index];
    bool const flat = schedule_.spec.size.size() == 1;
    int const items = flat ? 1 : count;
    for (int first = 0; first < items; first += program.group) {
      for (Step const& step : program.steps) {
        Stage stage = step.stage;
        if (flat) stage.lines = count;
        stage.items = std::min(program.group, items - first);
        stage.from.data = item_address(step.from, first * stage.from.item * bytes(stage.from_precision));
        stage.to.data = item_address(step.to, first * stage.to.item * sizeof(Real));
        stage.image = view<char>(Array::spectrum).data();
        stage.winners = step.to == Array::maximum ? view<int>(Array::winners).data() : nullptr;
        stage.first_template = first_template + first;
        stage.twiddles = twiddles_.data();
        stage.slots = reinterpret_cast<SlotPair const*>(slots_.data());
        Kernels::launch(space, step.label, stage, league_size(stage, schedule_.limits.lanes));
      }
    }
  }

 private:
  using Bytes = Kokkos::View<char*, typename Space::memory_space>;

  static Bytes allocate(Space const& space, std::string const& label, std::size_t size) {
    return Bytes(Kokkos::view_alloc(space, Kokkos::WithoutInitializing, "undertow::fft::" + label), size);
  }

  template <class T>
  static Bytes upload(Space const& space, std::string const& label, std::vector<T> const& values) {
    Bytes table = allocate(space, label, values.size() * sizeof(T));
    Kokkos::deep_copy(space, table,
                      ArrayView<char const, CpuSpace>(reinterpret_cast<char const*>(values.data()), table.size()));
    space.fence();
    return table;
  }

  /// Every group of items starts at the head of the buffers.
  [[nodiscard]] char* item_address(Array array, std::size_t offset) const {
    return view<char>(array).data() + (array < Array::first_buffer ? offset : 0);
  }

  Schedule schedule_;
  std::array<Bytes, array_count> arrays_;
  Bytes twiddles_, slots_;
};

}  // namespace undertow::fft
