#include "fft/schedule.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <utility>

#include "core/error.hpp"

namespace undertow::fft {
namespace {

using Extents = std::vector<int>;

/// An array in memory, in scalars. The `minor` axis is cut into blocks of 2^shift.
struct Layout {
  Array array;
  int minor;
  std::array<std::int64_t, 3> stride;
  std::int64_t item;
  int block, shift;
};

constexpr int unblocked = 30;

/// Lays out the programs of one plan. A batch of one-dimensional transforms counts as the lines of a single item,
/// so that inside this class there are always two or three axes.
class Builder {
 public:
  Builder(Spec const& spec, DeviceLimits const& limits)
      : schedule_{.spec = completed(spec, limits.precision), .limits = limits, .programs = {}, .tables = {}},
        spec_(schedule_.spec),
        flat_(spec_.size.size() == 1),
        size_(with_lines(spec_.size, spec_.batch)),
        last_(static_cast<int>(size_.size()) - 1),
        bins_(size_),
        tuning_(tune(spec_, limits)) {
    if (spec_.domain == Domain::real) bins_[last_] = size_[last_] / 2 + 1;
  }

  Schedule transform() {
    int const items = flat_ ? 1 : spec_.batch;
    Extents const input = with_lines(spec_.input, spec_.batch);
    Extents const output = with_lines(spec_.output, spec_.batch);
    Layout const spectrum = spectrum_layout(bins_, items);

    begin(0, "forward", items, input);
    expand_down_to(first_axis(), positions(Array::input, input, items, spec_.input_precision), &spectrum);
    begin(1, "inverse", items, bins_);
    contract_from(first_axis(), spectrum, output, positions(Array::output, output, items, precision()));
    return finish();
  }

  Schedule search(Search const& given) {
    Search const search = completed(given, spec_);
    int const items = flat_ ? 1 : spec_.batch;
    Extents const image = with_lines(search.image, 1);
    Extents const input = with_lines(spec_.input, spec_.batch);
    Extents const output = with_lines(spec_.output, spec_.batch);
    int const axis = first_axis();
    Line const line = line_for(axis, input[axis], output[axis]);

    begin(0, "image", 1, image);
    Layout from = positions(Array::image, image, 1, spec_.input_precision);
    if (flat_) {
      Layout const spectrum = spectrum_layout({1, bins_[1]}, 1);
      expand_down_to(axis, from, &spectrum);
    } else {
      from = expand_down_to(1, from, nullptr);
      add(Job::correlate, axis, 1, line, from, from, extents_[axis], size_[axis]).record = true;
      std::int64_t const lines = std::int64_t{tiles_in_plane(bins_[1], lanes()) * lanes()} * planes(axis, 1);
      reserve(Array::spectrum, 2 * lines * size_[axis], precision());
    }

    begin(1, "match", items, input);
    bool const fused_maximum = search.keep == Keep::maximum && !flat_;
    Layout result = fused_maximum ? positions(Array::maximum, output, 1, precision())
                                  : positions(Array::output, output, items, precision());
    if (search.keep == Keep::maximum) {
      reserve(Array::maximum, points(spec_.output), precision());
      reserve(Array::winners, points(spec_.output), Precision::float32);
    }
    if (fused_maximum) result.item = 0;
    from = positions(Array::input, input, items, spec_.input_precision);
    if (!flat_) from = expand_down_to(1, from, nullptr);
    extents_[axis] = output[axis];
    Layout const to = flat_ ? result : buffer(1);
    add(flat_ ? Job::correlate_bins : Job::correlate, axis, 1 - axis, line, from, to, input[axis], output[axis])
        .conjugate = search.product == Product::correlation;
    if (!flat_) contract_from(1, to, output, result);
    if (fused_maximum) program_->steps.back().stage.out.direct = false;
    return finish();
  }

 private:
  [[nodiscard]] int first_axis() const { return flat_ ? 1 : 0; }
  [[nodiscard]] int lanes() const { return schedule_.limits.lanes; }
  [[nodiscard]] Precision precision() const { return schedule_.limits.precision; }
  [[nodiscard]] int lane_axis(int axis) const { return axis > 0 ? axis - 1 : last_; }
  [[nodiscard]] int planes(int axis, int across) const { return last_ == 2 ? extents_[3 - axis - across] : 1; }

  static std::int64_t points(Extents const& extents) {
    return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies());
  }

  [[nodiscard]] Extents with_lines(Extents extents, int lines) const {
    if (flat_) extents.insert(extents.begin(), lines);
    return extents;
  }

  [[nodiscard]] Packing packing(int axis) const {
    if (spec_.domain == Domain::complex || axis != last_) return Packing::complex;
    return size_[axis] % 2 == 0 ? Packing::paired : Packing::padded;
  }

  /// The complex numbers that `count` points along the axis become.
  [[nodiscard]] int packed(int axis, int count) const {
    return packing(axis) == Packing::paired ? (count + 1) / 2 : count;
  }

  Line line_for(int axis, int inputs, int outputs) {
    return make_line(choose_radices(packed(axis, size_[axis]), packed(axis, inputs), packed(axis, outputs)),
                     schedule_.tables);
  }

  void reserve(Array array, std::int64_t scalars, Precision type) {
    std::size_t& size = schedule_.bytes[static_cast<int>(array)];
    size = std::max(size, static_cast<std::size_t>(scalars) * bytes(type));
  }

  Layout dense(Array array, Extents const& extents, int scalars_in_point, int items, Precision type) {
    Layout layout{array, last_, {}, scalars_in_point, 0, unblocked};
    for (int axis = last_; axis >= 0; --axis) {
      layout.stride[axis] = layout.item;
      layout.item *= extents[axis];
    }
    reserve(array, layout.item * items, type);
    return layout;
  }

  Layout positions(Array array, Extents const& extents, int items, Precision type) {
    return dense(array, extents, spec_.domain == Domain::real ? 1 : 2, items, type);
  }

  Layout spectrum_layout(Extents const& extents, int items) {
    Layout layout = dense(Array::spectrum, extents, 2, items, precision());
    // Lines that lie apart are blocks of one complex number.
    if (flat_) layout = {Array::spectrum, 0, layout.stride, layout.item, static_cast<int>(layout.stride[0]), 1};
    return layout;
  }

  /// What lies between the stages along `axis` and along the axis before it: [third][minor / block][axis][block].
  Layout buffer(int axis) {
    Array const array = program_->steps.size() % 2 == 0 ? Array::first_buffer : Array::second_buffer;
    int const minor = axis - 1;
    int const block = 2 * tuning_.block * extents_[axis];
    std::int64_t const plane = std::int64_t{tiles_in_plane(extents_[minor], tuning_.block)} * block;
    Layout layout{
        array, minor, {plane, plane, plane}, plane * planes(axis, minor), block, std::countr_zero(2U * tuning_.block)};
    layout.stride[axis] = 2 * tuning_.block;
    require(layout.item <= std::numeric_limits<int>::max(), "the transform's buffer would hold ", layout.item,
            " numbers, which is too many; put its shortest axis last");
    largest_buffer_ = std::max(largest_buffer_, layout.item);
    return layout;
  }

  void begin(int index, char const* name, int items, Extents const& extents) {
    if (program_ != nullptr) end();
    program_ = &schedule_.programs[index];
    program_->name = name;
    program_->group = items;
    extents_ = extents;
    largest_buffer_ = 1;
  }

  /// Sizes the group, and with it the buffers and the launches.
  void end() {
    std::size_t const fitting = tuning_.group_bytes / (largest_buffer_ * bytes(precision()));
    program_->group = static_cast<int>(std::clamp<std::size_t>(fitting, 1, program_->group));
    for (Step& step : program_->steps) {
      step.stage.items = program_->group;
      step.stage.launch = plan_launch(step.stage, schedule_.limits, tuning_);
      if (step.to >= Array::first_buffer) reserve(step.to, step.stage.to.item * program_->group, precision());
    }
  }

  Schedule finish() {
    end();
    std::size_t const total = std::accumulate(schedule_.bytes.begin(), schedule_.bytes.end(), std::size_t{0});
    require(total <= schedule_.limits.memory, "the transform needs ", total >> 20, " MiB, and only ",
            schedule_.limits.memory >> 20, " MiB are free");
    return std::move(schedule_);
  }

  [[nodiscard]] Side side(Layout const& layout, int axis, int across) const {
    std::int64_t const plane = last_ == 2 ? layout.stride[3 - axis - across] : 0;
    std::int64_t const major = layout.stride[layout.minor == axis ? across : axis];
    return {nullptr, layout.item, plane, static_cast<int>(major), layout.block, layout.shift};
  }

  Pruning pruning(int axis, Line const& line, int count, Side const& side, Precision type) {
    if (count == 0) return {};
    Pruning result = prune(line, packed(axis, count));
    result.scalars = packing(axis) == Packing::complex ? 2 * count : count;
    // The legs of a butterfly must be whole complex numbers, equally spaced in memory.
    int const block = 1 << side.shift;
    bool const evenly_spaced = result.scalars <= block || 2 * line.pass[result.skipped].stride.value % block == 0;
    result.direct = schedule_.limits.mapping == Mapping::threads && type == precision() &&
                    packing(axis) != Packing::padded && result.scalars % 2 == 0 && evenly_spaced;
    return result;
  }

  Stage& add(Job job, int axis, int across, Line const& line, Layout const& from, Layout const& to, int inputs,
             int outputs) {
    constexpr std::array labels{"expand", "contract", "correlate", "correlate_bins"};
    Stage stage{};
    stage.job = job;
    stage.line = line;
    stage.packing = packing(axis);
    stage.from = side(from, axis, across);
    stage.to = side(to, axis, across);
    stage.from_precision = from.array <= Array::image ? spec_.input_precision : precision();
    stage.in = pruning(axis, line, inputs, stage.from, stage.from_precision);
    stage.out = pruning(axis, line, outputs, stage.to, precision());
    stage.out.direct = stage.out.direct && stage.out.skipped == 0;
    for (Pruning* const side : {&stage.in, &stage.out})
      side->twiddles = add_pruning_twiddles(line, *side, schedule_.tables);
    stage.lines = extents_[across];
    stage.planes = planes(axis, across);
    stage.scale = 1.0 / size_[axis];
    stage.mirror = stage.packing == Packing::complex ? line.length - 1 : line.length;
    stage.pairs = stage.mirror / 2 + 1;
    if (job != Job::correlate) stage.bin_slots = add_bin_slots(line, stage.mirror, spec_.sign, schedule_.tables);
    if (stage.packing == Packing::paired) stage.unpack_twiddles = add_roots(size_[axis], stage.pairs, schedule_.tables);
    std::string const label = std::string("undertow::fft::") + labels[static_cast<int>(job)];
    return program_->steps.emplace_back(Step{label, axis - first_axis(), from.array, to.array, stage}).stage;
  }

  /// Forward stages from the last axis down to `stop`, whose result goes to `result` or else to a buffer.
  Layout expand_down_to(int stop, Layout from, Layout const* result) {
    for (int axis = last_; axis >= stop; --axis) {
      int const inputs = std::exchange(extents_[axis], bins_[axis]);
      Layout const to = axis == stop && result != nullptr ? *result : buffer(axis);
      add(Job::expand, axis, lane_axis(axis), line_for(axis, inputs, 0), from, to, inputs, 0);
      from = to;
    }
    return from;
  }

  void contract_from(int start, Layout from, Extents const& output, Layout const& result) {
    for (int axis = start; axis <= last_; ++axis) {
      extents_[axis] = output[axis];
      Layout const to = axis == last_ ? result : buffer(axis + 1);
      add(Job::contract, axis, lane_axis(axis), line_for(axis, 0, output[axis]), from, to, 0, output[axis]);
      from = to;
    }
  }

  Schedule schedule_;
  Spec const& spec_;
  bool flat_;
  Extents size_;
  int last_;
  Extents bins_;
  Tuning tuning_;
  Program* program_ = nullptr;
  Extents extents_;  ///< of the data after the steps so far
  std::int64_t largest_buffer_ = 1;
};

}  // namespace

Schedule schedule_transform(Spec const& spec, DeviceLimits const& limits) { return Builder(spec, limits).transform(); }

Schedule schedule_search(Spec const& spec, Search const& search, DeviceLimits const& limits) {
  return Builder(spec, limits).search(search);
}

}  // namespace undertow::fft
