#include "propagators/material_table.hpp"

#include <algorithm>
#include <memory_resource>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "core/error.hpp"
#include "core/runtime.hpp"
#include "propagators/kernels/medium.hpp"

namespace undertow {
namespace {

constexpr std::uint32_t padding = ~std::uint32_t{0};

/// The ids of a granule, [field][lane].
using Run = std::span<std::uint32_t const>;

/// Numbers the distinct runs, from 1.
class Runs {
 public:
  std::uint32_t entry_of(Run run) {
    Key key{run, std::hash<std::string_view>()({reinterpret_cast<char const*>(run.data()), run.size_bytes()})};
    std::scoped_lock const lock(mutex_);
    if (auto const known = entries_.find(key); known != entries_.end()) return known->second;
    auto* const copy = static_cast<std::uint32_t*>(memory_.allocate(run.size_bytes()));
    key.run = runs_.emplace_back(copy, std::ranges::copy(run, copy).out);
    return entries_[key] = runs_.size();
  }

  [[nodiscard]] std::vector<Run> const& all() const { return runs_; }

 private:
  struct Key {
    Run run;
    std::size_t hash;

    bool operator==(Key const& other) const { return hash == other.hash && std::ranges::equal(run, other.run); }
  };
  struct HashOf {
    std::size_t operator()(Key const& key) const noexcept { return key.hash; }
  };

  std::mutex mutex_;
  std::pmr::monotonic_buffer_resource memory_;
  std::vector<Run> runs_;
  std::pmr::unordered_map<Key, std::uint32_t, HashOf> entries_{&memory_};
};

std::vector<std::uint32_t> index_granules(Geometry const& geometry, MaterialMap const& map, Runs& runs) {
  std::vector<Field> const fields = fields_of(geometry.grid().scheme);
  std::array<int, 3> const cells = geometry.box().high;
  Layout const layout = geometry.layout();
  std::size_t const granule = geometry.granule();
  std::size_t const per_block = geometry.block() / granule;
  std::size_t const columns = ceil_div<std::size_t>(cells[2], granule);
  std::size_t const run_size = fields.size() * granule;
  std::vector<std::uint32_t> index(Geometry::blocks(layout, map.media) * per_block);

  constexpr std::size_t rows_per_task = 64;
  std::size_t const rows = static_cast<std::size_t>(map.media) * cells[0] * cells[1];
  for_each_on_host("undertow::index_materials", ceil_div(rows, rows_per_task), [&](std::size_t task) {
    std::vector<std::uint32_t> row(fields.size() * columns * granule, padding);  // [field][cell]
    std::vector<std::uint32_t> row_before;
    std::vector<std::uint32_t> now(columns * run_size);  // [granule][field][lane]
    std::vector<std::uint32_t> before = now;
    std::vector<std::uint32_t> entries(columns);
    for (std::size_t r = task * rows_per_task; r < std::min(rows, (task + 1) * rows_per_task); ++r) {
      std::size_t medium = r;
      int const j = take_digit<std::size_t>(medium, cells[1]);
      int const i = take_digit<std::size_t>(medium, cells[0]);
      for (std::size_t f = 0; f < fields.size(); ++f)
        map.row(medium, fields[f], i, j, {&row[f * columns * granule], std::size_t(cells[2])});

      // Most rows and granules repeat one before them, and need no look-up.
      if (row != row_before) {
        for (std::size_t c = 0; c < columns; ++c) {
          for (std::size_t f = 0; f < fields.size(); ++f)
            std::copy_n(&row[(f * columns + c) * granule], granule, &now[c * run_size + f * granule]);
          Run const run(&now[c * run_size], run_size);
          if (entries[c] != 0 && std::ranges::equal(run, Run(&before[c * run_size], run_size))) continue;
          entries[c] = c > 0 && std::ranges::equal(run, Run(run.data() - run_size, run_size)) ? entries[c - 1]
                                                                                              : runs.entry_of(run);
        }
        std::swap(now, before);
        row_before = row;
      }
      std::ranges::copy(entries, &index[layout.block(medium, i, j) * per_block]);
    }
  });
  return index;
}

bool is_real(Pole const& pole) { return pole.weight.imag() == 0 && pole.decay.imag() == 0 && pole.gain.imag() == 0; }

/// Writes one lane of the coefficients of a component's poles.
template <class Real>
void write_poles(std::vector<Pole> const& poles, int real_poles, int granule, Real* lane) {
  int next_real = 0;
  int next_complex = real_poles;
  for (Pole const& pole : poles) {
    int& state = is_real(pole) ? next_real : next_complex;
    int item = 3 * state;
    for (auto const& coefficient : {pole.weight, pole.decay, pole.gain}) {
      lane[item * granule] = coefficient.real();
      if (!is_real(pole)) lane[(item + 3) * granule] = coefficient.imag();
      ++item;
    }
    state += is_real(pole) ? 1 : 2;
  }
}

}  // namespace

void require_indexable(std::size_t items) {
  require(items >> 32 == 0, "the medium needs ", items,
          " runs of coefficients, past the limit of 2^32; split the batch");
}

template <class Real>
MaterialTable<Real> tabulate(Geometry const& geometry, MaterialMap const& map) {
  require(map.media > 0, "a medium needs at least one grid of materials, not ", map.media);
  Scheme const scheme = geometry.grid().scheme;
  std::vector<Field> const fields = fields_of(scheme);
  int const granule = geometry.granule();
  Runs runs;
  MaterialTable<Real> table{index_granules(geometry, map, runs), {}};

  std::vector<std::unordered_map<std::uint32_t, Material>> materials(fields.size(), {{padding, Material{}}});
  for (Run const run : runs.all()) {
    for (std::size_t i = 0; i < run.size(); ++i) {
      if (i % granule > 0 && run[i] == run[i - 1]) continue;
      auto const [place, is_new] = materials[i / granule].try_emplace(run[i]);
      if (!is_new) continue;
      std::vector<Pole> const& poles = (place->second = map.material(fields[i / granule], run[i])).poles;
      require(poles.empty() || is_electric(fields[i / granule]), "only E can be dispersive");
      int const real = std::ranges::count_if(poles, is_real);
      table.real_poles = std::max(table.real_poles, real);
      table.complex_poles = std::max(table.complex_poles, static_cast<int>(poles.size()) - real);
    }
  }

  int const pole_items = 3 * (table.real_poles + 2 * table.complex_poles);
  std::size_t const entry_size = table_items(scheme, pole_items) * granule;
  require_indexable((runs.all().size() + 1) * entry_size / granule);
  for (std::uint32_t& entry : table.index) entry *= entry_size / granule;
  table.coefficients.resize((runs.all().size() + 1) * entry_size);
  auto const fill = [&](std::size_t entry) {
    Run const run = runs.all()[entry];
    Material const* material = nullptr;
    for (std::size_t i = 0; i < run.size(); ++i) {
      std::size_t const f = i / granule;
      if (i % granule == 0 || run[i] != run[i - 1]) material = &materials[f].at(run[i]);
      Real* const lane = &table.coefficients[(entry + 1) * entry_size + i % granule];
      lane[2 * f * granule] = material->decay;
      lane[(2 * f + 1) * granule] = material->gain;
      if (material->poles.empty()) continue;
      write_poles(material->poles, table.real_poles, granule,
                  lane + (table_items(scheme, 0) + f * pole_items) * granule);
    }
  };
  constexpr std::size_t per_task = 256;
  for_each_on_host("undertow::tabulate_materials", ceil_div(runs.all().size(), per_task), [&](std::size_t task) {
    for (std::size_t entry = task * per_task; entry < std::min(runs.all().size(), (task + 1) * per_task); ++entry)
      fill(entry);
  });
  return table;
}

template MaterialTable<float> tabulate(Geometry const&, MaterialMap const&);
template MaterialTable<double> tabulate(Geometry const&, MaterialMap const&);

}  // namespace undertow
