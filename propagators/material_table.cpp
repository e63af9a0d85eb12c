#include "propagators/material_table.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "core/error.hpp"
#include "core/runtime.hpp"
#include "propagators/kernels/medium.hpp"

namespace undertow {
namespace {

constexpr std::uint32_t padding = ~std::uint32_t{0};

/// The ids of a block, [field][lane].
using Run = std::vector<std::uint32_t>;

/// Numbers the distinct runs, from 1.
class Runs {
 public:
  std::uint32_t entry_of(Run const& run) {
    std::scoped_lock const lock(mutex_);
    if (auto const known = entries_.find(key(run)); known != entries_.end()) return known->second;
    runs_.push_back(run);
    return entries_[key(runs_.back())] = runs_.size();
  }

  [[nodiscard]] std::deque<Run> const& all() const { return runs_; }

 private:
  static std::string_view key(Run const& run) {
    return {reinterpret_cast<char const*>(run.data()), run.size() * sizeof(run[0])};
  }

  std::mutex mutex_;
  std::deque<Run> runs_;
  std::unordered_map<std::string_view, std::uint32_t> entries_;
};

std::vector<std::uint32_t> index_blocks(Geometry const& geometry, MaterialMap const& map, Runs& runs) {
  std::vector<Field> const fields = fields_of(geometry.grid().scheme);
  std::array<int, 3> const cells = geometry.box().high;
  Layout const layout = geometry.layout();
  int const block = geometry.block();
  int const columns = ceil_div(cells[2], block);
  std::vector<std::uint32_t> index(Geometry::blocks(layout, map.media));

  constexpr std::size_t rows_per_task = 64;
  std::size_t const rows = static_cast<std::size_t>(map.media) * cells[0] * cells[1];
  for_each_on_host("undertow::index_materials", ceil_div(rows, rows_per_task), [&](std::size_t task) {
    Run row(columns * block, padding);
    std::vector<Run> now(columns, Run(fields.size() * block));
    std::vector<Run> before = now;
    std::vector<std::uint32_t> entries(columns);
    for (std::size_t r = task * rows_per_task; r < std::min(rows, (task + 1) * rows_per_task); ++r) {
      std::size_t medium = r;
      int const j = take_digit<std::size_t>(medium, cells[1]);
      int const i = take_digit<std::size_t>(medium, cells[0]);
      for (std::size_t f = 0; f < fields.size(); ++f) {
        map.row(medium, fields[f], i, j, std::span(row).first(cells[2]));
        for (int c = 0; c < columns; ++c) std::copy_n(&row[c * block], block, &now[c][f * block]);
      }
      // Most blocks repeat the one in the row before, and need no look-up.
      for (int c = 0; c < columns; ++c) {
        if (entries[c] == 0 || now[c] != before[c]) entries[c] = runs.entry_of(now[c]);
      }
      std::ranges::copy(entries, index.begin() + layout.block(medium, i, j));
      std::swap(now, before);
    }
  });
  return index;
}

bool is_real(Pole const& pole) { return pole.weight.imag() == 0 && pole.decay.imag() == 0 && pole.gain.imag() == 0; }

/// Writes one lane of the coefficients of a component's poles.
template <class Real>
void write_poles(std::vector<Pole> const& poles, int real_poles, int block, Real* lane) {
  int next_real = 0;
  int next_complex = real_poles;
  for (Pole const& pole : poles) {
    int& state = is_real(pole) ? next_real : next_complex;
    int item = 3 * state;
    for (auto const& coefficient : {pole.weight, pole.decay, pole.gain}) {
      lane[item * block] = coefficient.real();
      if (!is_real(pole)) lane[(item + 3) * block] = coefficient.imag();
      ++item;
    }
    state += is_real(pole) ? 1 : 2;
  }
}

}  // namespace

template <class Real>
MaterialTable<Real> tabulate(Geometry const& geometry, MaterialMap const& map) {
  require(map.media > 0, "a medium needs at least one grid of materials, not ", map.media);
  Scheme const scheme = geometry.grid().scheme;
  std::vector<Field> const fields = fields_of(scheme);
  int const block = geometry.block();
  Runs runs;
  MaterialTable<Real> table{index_blocks(geometry, map, runs), {}};

  std::vector<std::unordered_map<std::uint32_t, Material>> materials(fields.size(), {{padding, Material{}}});
  for (Run const& run : runs.all()) {
    for (std::size_t i = 0; i < run.size(); ++i) {
      auto const [place, is_new] = materials[i / block].try_emplace(run[i]);
      if (!is_new) continue;
      std::vector<Pole> const& poles = (place->second = map.material(fields[i / block], run[i])).poles;
      require(poles.empty() || is_electric(fields[i / block]), "only E can be dispersive");
      int const real = std::ranges::count_if(poles, is_real);
      table.real_poles = std::max(table.real_poles, real);
      table.complex_poles = std::max(table.complex_poles, static_cast<int>(poles.size()) - real);
    }
  }

  int const pole_items = 3 * (table.real_poles + 2 * table.complex_poles);
  std::size_t const entry_size = table_items(scheme, pole_items) * block;
  table.coefficients.resize((runs.all().size() + 1) * entry_size);
  for_each_on_host("undertow::tabulate_materials", runs.all().size(), [&](std::size_t entry) {
    Run const& run = runs.all()[entry];
    for (std::size_t i = 0; i < run.size(); ++i) {
      std::size_t const f = i / block;
      Material const& material = materials[f].at(run[i]);
      Real* const lane = &table.coefficients[(entry + 1) * entry_size + i % block];
      lane[2 * f * block] = material.decay;
      lane[(2 * f + 1) * block] = material.gain;
      if (material.poles.empty()) continue;
      write_poles(material.poles, table.real_poles, block, lane + (table_items(scheme, 0) + f * pole_items) * block);
    }
  });
  return table;
}

template MaterialTable<float> tabulate(Geometry const&, MaterialMap const&);
template MaterialTable<double> tabulate(Geometry const&, MaterialMap const&);

}  // namespace undertow
