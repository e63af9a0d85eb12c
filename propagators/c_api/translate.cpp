#include "propagators/c_api/translate.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <utility>

#include "core/error.hpp"
#include "propagators/capabilities.hpp"

namespace undertow::c_api {
namespace {

// The engine's axes 0, 1 and 2 are tide-GPR's z, y and x. Its 2D grids call their first axis y, but name fields
// and memories as if it were z.
constexpr char axis_letters[] = "zyx";

std::string grid_letter(Scheme scheme, int axis) {
  return {scheme == Scheme::tm && axis == 0 ? 'y' : axis_letters[axis]};
}
std::string field_name(Field field) { return {is_electric(field) ? 'e' : 'h', axis_letters[axis_of(field)]}; }

Pass pass_of(Call const& call) {
  switch (call.operation) {
    case Operation::forward:
      return call.integer("has_dispersion") != 0 && call.integer("n_poles") != 0 ? Pass::materials : Pass::forward;
    case Operation::forward_with_storage: return Pass::forward;
    case Operation::born_forward:
    case Operation::born_forward_with_storage: return Pass::tangent;
    case Operation::born_tangent_forward_with_storage: return Pass::scattered;
    case Operation::born_backward_bggrad: return Pass::adjoint_tangent;
    default: return Pass::adjoint;
  }
}

/// The prefixes of the states that the call hands over, by part. The other adjoint passes come whole.
std::vector<std::string> state_prefixes(Call const& call) {
  if (call.operation == Operation::backward) return {"lambda_"};
  Pass const pass = pass_of(call);
  if (is_adjoint(pass)) return {};
  if (pass == Pass::tangent) return {"", "d"};
  return {pass == Pass::scattered ? "d" : ""};
}

/// The names of the arrays that go with `name`, by part. The value of a second-order pass is the first-order
/// pass of the tangent's data.
std::vector<std::string> part_names(Pass pass, std::string const& name) {
  if (pass == Pass::adjoint_tangent) return {"grad_d" + name, "grad_" + name};
  if (pass == Pass::adjoint) return {"grad_" + name};
  if (pass == Pass::tangent) return {name, "d" + name};
  return {pass == Pass::scattered ? "d" + name : name};
}

int count(Call const& call, std::string const& name, int least, int most = std::numeric_limits<int>::max()) {
  std::int64_t const value = call.integer(name);
  require(value >= least && value <= most, name, " is ", value, "; it must be from ", least, " to ", most);
  return static_cast<int>(value);
}

template <class Real>
class Translator {
 public:
  Translator(Call const& call, Download const& download) : call_(call), download_(download) {}

  Run<Real> operator()() {
    run_.pass = pass_of(call_);
    run_.shots = count(call_, "n_shots", 0);
    run_.steps = count(call_, "nt", 0);
    int const start = is_adjoint(run_.pass) ? count(call_, "start_t", run_.steps)
                                            : count(call_, "start_t", 0, std::numeric_limits<int>::max() - run_.steps);
    run_.first_time = is_adjoint(run_.pass) ? start - run_.steps : start;
    run_.grid.scheme = call_.scheme;
    run_.grid.order = call_.order;
    run_.model.active.high = {1, 1, 1};
    download();
    for (int axis = 0; axis < 3; ++axis) {
      if (has_axis(call_.scheme, axis)) read_axis(axis);
    }
    if (run_.shots == 0) return run_;
    read_model();
    read_state();
    read_history();
    Traces<Real> sources = read_traces("source", "f");
    Traces<Real> receivers = read_traces("receiver", "r");
    run_.inputs = std::move(is_adjoint(run_.pass) ? receivers : sources);
    run_.outputs = std::move(is_adjoint(run_.pass) ? sources : receivers);
    return std::move(run_);
  }

 private:
  template <class T>
  [[nodiscard]] T* required(std::string const& name) const {
    T* const pointer = call_.template pointer<T>(name);
    require(pointer != nullptr, name, " is null");
    return pointer;
  }

  [[nodiscard]] int cells_along(int axis) const {
    return count(call_, "n" + grid_letter(call_.scheme, axis), call_.order, 1 << 30);
  }

  [[nodiscard]] int points_per_shot(std::string const& kind) const {
    return count(call_, "n_" + kind + "s_per_shot", 0, std::numeric_limits<int>::max() / run_.shots);
  }

  /// The indices of sources and receivers, and then the profiles of each axis. All share one wait for the device.
  void download() {
    std::vector<Extent> arrays;
    for (std::string const kind : {"source", "receiver"}) {
      std::size_t const points = run_.shots == 0 ? 0 : run_.shots * points_per_shot(kind);
      if (points > 0) arrays.push_back({required<void>(kind + "s_i"), points * sizeof(std::int64_t)});
    }
    std::size_t index_bytes = 0;
    for (Extent const& array : arrays) index_bytes += array.bytes;
    for (int axis = 0; axis < 3; ++axis) {
      if (!has_axis(call_.scheme, axis)) continue;
      std::string const letter = grid_letter(call_.scheme, axis);
      std::size_t const bytes = cells_along(axis) * sizeof(Real);
      for (std::string const& place : {letter, letter + 'h'}) {
        for (char const item : {'a', 'b', 'k'}) arrays.push_back({required<void>(item + place), bytes});
      }
    }
    indices_ = static_cast<std::int64_t const*>(download_(arrays));
    profiles_ = reinterpret_cast<Real const*>(indices_ + index_bytes / sizeof(std::int64_t));
  }

  void set_parts(Real* (&parts)[2], std::string const& name) const {
    std::ranges::transform(part_names(run_.pass, name), parts,
                           [&](auto const& each) { return call_.template pointer<Real>(each); });
  }

  void read_axis(int index) {
    std::string const letter = grid_letter(call_.scheme, index);
    int const halo = call_.order / 2;
    int const cells = cells_along(index);
    int const end = cells - halo + 1;
    int const low = count(call_, "pml_" + letter + "0", 0, end);
    int const high = count(call_, "pml_" + letter + "1", low, cells);
    double const inverse_spacing = call_.real("rd" + letter);
    require(std::isfinite(inverse_spacing) && inverse_spacing > 0, "rd", letter, " is ", inverse_spacing);
    run_.model.active.low[index] = halo;
    run_.model.active.high[index] = end;
    run_.state.layers[index] = {low, std::max(low, high - 1)};

    Axis& axis = run_.grid.axes[index];
    axis.cells = cells;
    axis.spacing = 1 / inverse_spacing;
    for (bool const electric : {true, false}) {
      Real const* const a = std::exchange(profiles_, profiles_ + std::ptrdiff_t{3} * cells);
      Real const *const b = a + cells, *const kappa = b + cells;
      auto const filter = [&](int i) {
        if (!electric && i == end - 1) return Absorber{0, 0, 0};  // the H terms end a plane early
        return i >= halo && i < end ? Absorber{a[i], b[i], 1. / kappa[i]} : Absorber{};
      };
      Layers& layers = electric ? axis.electric : axis.magnetic;
      int const first_high = electric ? high : std::min(std::max(low, high - 1), end - 1);
      for (int i = 0; low > halo && i < std::min(low, first_high); ++i) layers.low.push_back(filter(i));
      for (int i = first_high; first_high < end && i < cells; ++i) layers.high.push_back(filter(i));
    }
  }

  void read_model() {
    CellModel<Real>& model = run_.model;
    model.per_shot = call_.integer("ca_batched") != 0;
    require(call_.integer("cb_batched") == model.per_shot && call_.integer("cq_batched") == model.per_shot,
            "ca_batched, cb_batched and cq_batched differ");
    for (int part = 0; part < medium_part_count(run_.pass); ++part) {
      model.decay[part] = required<Real>(part == 0 ? "ca" : "dca");
      model.gain[part] = required<Real>(part == 0 ? "cb" : "dcb");
    }
    model.magnetic_gain = required<Real>("cq");
    if (is_adjoint(run_.pass)) {
      set_parts(run_.gradients.decay, "ca");
      set_parts(run_.gradients.gain, "cb");
      run_.gradients.time_step = call_.real("dt");
    }
    if (run_.pass != Pass::materials) return;
    run_.debye = {count(call_, "n_poles", 1, 1000), required<Real>("debye_a"), required<Real>("debye_b"),
                  required<Real>("debye_cp")};
    for (Field const field : fields_of(call_.scheme)) {
      if (is_electric(field)) run_.debye.polarisation[axis_of(field)] = required<Real>("pol_" + field_name(field));
    }
  }

  void read_state() {
    run_.state.packed = call_.scheme == Scheme::em3d && call_.device == Device::cuda && part_count(run_.pass) == 1;
    std::vector<std::string> const prefixes = state_prefixes(call_);
    for (std::size_t part = 0; part < prefixes.size(); ++part) {
      for (Field const field : fields_of(call_.scheme)) {
        run_.state.fields[part][static_cast<int>(field)] = required<Real>(prefixes[part] + field_name(field));
        for (int axis = 0; axis < 3; ++axis) {
          if (!has_term(call_.scheme, field, axis)) continue;
          // tide-GPR names a memory for the operand, not the target.
          run_.state.memories[part][static_cast<int>(field)][axis] =
              required<Real>(prefixes[part] + "m_" + field_name(operand_of(field, axis)) + '_' + axis_letters[axis]);
        }
      }
    }
  }

  void require_capability(std::string_view storage) const {
    static std::vector<Capability> const table = capabilities();
    bool const exists = std::ranges::any_of(table, [&](Capability const& row) {
      return row.scheme == call_.scheme && row.order == call_.order && row.precision == call_.precision &&
             row.device == call_.device && row.pass == name(run_.pass) && (row.bfloat16 || !run_.history.bfloat16) &&
             std::ranges::count(row.storage, storage) > 0;
    });
    require(exists, "this build has no ", name(run_.pass), " pass for ", name(call_.scheme), " at order ", call_.order,
            " in ", name(call_.precision), " on the ", name(call_.device), " with storage ", storage,
            run_.history.bfloat16 ? " in bfloat16" : "", "; see `undertow capabilities`");
  }

  void read_history() {
    constexpr std::string_view modes[] = {"device", "host", "disk", "none"};
    History& history = run_.history;
    bool const has_buffers = call_.pointer("ey_store") != nullptr || call_.pointer("curly_store") != nullptr;
    int const mode = has_buffers ? count(call_, "storage_mode", 0, 3) : 3;
    history.bfloat16 = mode != 3 && count(call_, "storage_format", 0, 1) == 1;
    require_capability(modes[mode]);
    if (mode == 3) {
      require(!is_adjoint(run_.pass) || (call_.pointer("grad_ca") == nullptr && call_.pointer("grad_cb") == nullptr),
              "a gradient of the model needs snapshots, and this call has none");
      return;
    }
    history.ratio = count(call_, "step_ratio", 1);
    history.physical = call_.integer("physical_snapshots") != 0;
    history.stored_shots = count(call_, "background_n_shots", 0, run_.shots);
    history.parts[0].residence = static_cast<Residence>(mode);
    for (int i = 0; i < StoredArrays::count; ++i) {
      std::string const quantity = (i < StoredArrays::first_curl ? "e" : "curl") + std::string{axis_letters[i % 3]};
      if (medium_part_count(run_.pass) == 2)
        history.parts[1].arrays[i].memory = call_.pointer("d" + quantity + "_store");
      if (call_.pointer(quantity + "_store") == nullptr) continue;
      StoredArray& array = history.parts[0].arrays[i];
      if (history.parts[0].residence == Residence::disk) {
        array.path = required<char const*>(quantity + "_files")[0];
      } else {
        array.memory = required<void>(quantity + (mode == 0 ? "_store" : "_host"));
      }
    }
  }

  [[nodiscard]] Traces<Real> read_traces(std::string const& kind, std::string const& series) {
    Traces<Real> traces;
    int const per_shot = points_per_shot(kind), points = run_.shots * per_shot;
    auto const field = static_cast<Field>(call_.scheme == Scheme::tm ? 1 : 2 - count(call_, kind + "_component", 0, 2));
    Box const& active = run_.model.active;
    traces.points.reserve(points);
    for (int i = 0; i < points; ++i) {
      std::int64_t const index = *indices_++;
      int const shot = i / per_shot;
      Point& point = traces.points.emplace_back(Point{index < 0 ? -1 : shot, field, {}});
      if (index < 0) continue;
      std::int64_t rest = index;
      bool inside = true;
      for (int axis = 2; axis >= 0; --axis) {
        point.cell[axis] = take_digit<std::int64_t>(rest, run_.grid.axes[axis].cells);
        inside = inside && point.cell[axis] >= active.low[axis] && point.cell[axis] < active.high[axis];
      }
      require(inside && rest == 0, "a ", kind, " of shot ", shot, " has the index ", index,
              ", which is outside the grid of ", run_.grid.cells(), " cells or in its halo");
    }
    set_parts(traces.series, series);
    return traces;
  }

  Call const& call_;
  Download const& download_;
  Run<Real> run_;
  std::int64_t const* indices_ = nullptr;  // the next ones
  Real const* profiles_ = nullptr;
};

}  // namespace

template <class Real>
Run<Real> translate(Call const& call, Download const& download) {
  return Translator<Real>(call, download)();
}

template Run<float> translate(Call const&, Download const&);
template Run<double> translate(Call const&, Download const&);

std::vector<Extent> outputs_of(Call const& call) {
  std::vector<Extent> outputs;
  double const real_bytes = call.precision == Precision::float32 ? 4 : 8;
  auto const size = [&](std::string const& name) {
    return static_cast<double>(std::max<std::int64_t>(call.integer(name), 0));
  };
  auto const add = [&](std::string const& name, double first, double reals) {
    constexpr double beyond_any_memory = 0x1p44;
    if (call.pointer(name) == nullptr || first < 0 || (first + reals) * real_bytes > beyond_any_memory) return;
    outputs.push_back({call.pointer<char>(name) + static_cast<std::size_t>(first * real_bytes),
                       static_cast<std::size_t>(reals * real_bytes)});
  };
  if (call.operation >= Operation::prepare_material) return outputs;  // their interface returns a status

  Pass const pass = pass_of(call);
  double const cells = size("ny") * size("nx") * (call.scheme == Scheme::em3d ? size("nz") : 1);
  double const row = size("n_shots") * size(is_adjoint(pass) ? "n_sources_per_shot" : "n_receivers_per_shot");
  double const first_row = static_cast<double>(call.integer("start_t")) - (is_adjoint(pass) ? size("nt") : 0);
  for (std::string const& name : part_names(pass, is_adjoint(pass) ? "f" : "r"))
    add(name, first_row * row, size("nt") * row);
  for (std::string const& prefix : state_prefixes(call)) {
    for (Field const field : fields_of(call.scheme)) add(prefix + field_name(field), 0, size("n_shots") * cells);
  }
  bool const batched = call.integer("ca_batched") != 0;
  for (std::string const name : {"ca", "cb", "dca", "dcb", "eps", "sigma"}) {
    add("grad_" + name, 0, cells * (batched ? size("n_shots") : 1));
    if (batched) add("grad_" + name + "_shot", 0, cells * size("n_shots"));
  }
  return outputs;
}

}  // namespace undertow::c_api
