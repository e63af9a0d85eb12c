#include "propagators/material_table.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <memory>
#include <string_view>

#include "core/error.hpp"
#include "core/runtime.hpp"
#include "propagators/kernels/medium.hpp"
#include "propagators/numbering.hpp"

namespace undertow {
namespace {

constexpr std::uint32_t padding = ~std::uint32_t{0};

/// The materials of a granule. For each field in turn: a mask of the lanes where an id begins, and then those ids.
struct Run {
  std::span<std::uint32_t> words;
  std::uint64_t hash;

  explicit Run(std::span<std::uint32_t> packed)
      : words(packed),
        hash(std::hash<std::string_view>()({reinterpret_cast<char const*>(words.data()), words.size_bytes()})) {}

  bool operator==(Run const& other) const { return std::ranges::equal(words, other.words); }

  /// Calls visit(field's number, mask, ids).
  template <class Visit>
  void each_field(Visit const& visit) const {
    for (std::size_t f = 0, at = 0; at < words.size(); ++f) {
      std::size_t const count = std::popcount(words[at]);
      visit(f, words[at], words.subspan(at + 1, count));
      at += 1 + count;
    }
  }
};

/// Appends one field to a run, without branches, which a rough medium would mispredict.
std::uint32_t* pack(std::span<std::uint32_t const> ids, std::uint32_t* end) {
  std::uint32_t mask = 1, count = 1;
  for (std::size_t lane = 1; lane < ids.size(); ++lane) {
    std::uint32_t const begins = ids[lane] != ids[lane - 1] ? 1 : 0;
    end[count] = ids[lane - 1];
    mask |= begins << lane;
    count += begins;
  }
  end[0] = mask;
  end[count] = ids.back();
  return end + 1 + count;
}

/// Some rows, which one thread reads without regard to the others.
struct Stretch {
  std::size_t first_row = 0, end_row = 0;
  std::vector<std::uint32_t> words;
  std::vector<Run> runs;               ///< the distinct ones, in `words`
  std::vector<std::uint32_t> entries;  ///< of each of those, in the whole table
};

/// Finds the distinct runs of a medium, and gives each granule the number of its run, from 1.
class RunIndex {
 public:
  RunIndex(Geometry const& geometry, MaterialMap const& map)
      : map_(map),
        fields_(fields_of(geometry.grid().scheme)),
        cells_(geometry.box().high),
        layout_(geometry.layout()),
        granule_(geometry.granule()),
        per_block_(geometry.block() / granule_),
        columns_(ceil_div<std::size_t>(cells_[2], granule_)),
        index_(Geometry::blocks(layout_, map.media) * per_block_) {
    constexpr std::size_t rows_per_stretch = 64;
    std::size_t const rows = static_cast<std::size_t>(map.media) * cells_[0] * cells_[1];
    // In waves, so that media which repeat each other are never held all at once.
    std::size_t const wave = std::size_t{64} * host_threads();
    for (std::size_t row = 0; row < rows;) {
      std::vector<Stretch> stretches;
      for (; row < rows && stretches.size() < wave; row += rows_per_stretch) {
        stretches.push_back({row, std::min(rows, row + rows_per_stretch), {}, {}, {}});
      }
      for_each_on_host("undertow::read_materials", stretches.size(), [&](std::size_t n) { read(stretches[n]); });
      for (Stretch& stretch : stretches) merge(stretch);
      for_each_on_host("undertow::index_materials", stretches.size(), [&](std::size_t n) { renumber(stretches[n]); });
    }
  }

  [[nodiscard]] std::vector<Run> const& runs() const { return runs_.keys(); }
  std::vector<std::uint32_t> take_index() { return std::move(index_); }

 private:
  struct Row {
    int medium, i, j;
  };

  [[nodiscard]] Row row_at(std::size_t number) const {
    int const j = take_digit<std::size_t>(number, cells_[1]);
    int const i = take_digit<std::size_t>(number, cells_[0]);
    return {static_cast<int>(number), i, j};
  }

  std::span<std::uint32_t> entries_of(Row const& row) {
    return {&index_[layout_.block(row.medium, row.i, row.j) * per_block_], columns_};
  }

  /// Leaves the stretch's own numbers in the index.
  void read(Stretch& stretch) {
    std::size_t const length = columns_ * granule_;
    std::size_t const granules = (stretch.end_row - stretch.first_row) * columns_;
    auto const room = std::make_unique_for_overwrite<std::uint32_t[]>(granules * fields_.size() * (1 + granule_));
    std::uint32_t* used = room.get();
    Numbering<Run> distinct;
    std::vector<std::uint32_t> ids(fields_.size() * length, padding), ids_before;  // [field][cell]
    std::vector<std::uint32_t> numbers(columns_);
    for (std::size_t r = stretch.first_row; r < stretch.end_row; ++r) {
      Row const row = row_at(r);
      for (std::size_t f = 0; f < fields_.size(); ++f) {
        map_.row(row.medium, fields_[f], row.i, row.j, {&ids[f * length], std::size_t(cells_[2])});
      }
      // Most rows repeat the one before.
      if (ids != ids_before) {
        for (std::size_t c = 0; c < columns_; ++c) {
          std::uint32_t* end = used;
          for (std::size_t f = 0; f < fields_.size(); ++f) end = pack({&ids[f * length + c * granule_], granule_}, end);
          Run const run({used, end});
          std::size_t const known = distinct.keys().size();
          numbers[c] = distinct.number_of(run, run.hash);
          if (numbers[c] == known) used = end;
        }
        ids_before = ids;
      }
      std::ranges::copy(numbers, entries_of(row).begin());
    }
    stretch.words.assign(room.get(), used);
    stretch.runs = distinct.keys();
    for (Run& run : stretch.runs) run.words = {&stretch.words[run.words.data() - room.get()], run.words.size()};
  }

  void merge(Stretch& stretch) {
    std::size_t const known = runs().size();
    for (Run const& run : stretch.runs) stretch.entries.push_back(1 + runs_.number_of(run, run.hash));
    if (runs().size() > known) words_.push_back(std::move(stretch.words));
  }

  void renumber(Stretch const& stretch) {
    for (std::size_t r = stretch.first_row; r < stretch.end_row; ++r) {
      for (std::uint32_t& entry : entries_of(row_at(r))) entry = stretch.entries[entry];
    }
  }

  MaterialMap const& map_;
  std::vector<Field> fields_;
  std::array<int, 3> cells_;
  Layout layout_;
  std::size_t granule_, per_block_, columns_;
  std::vector<std::uint32_t> index_;
  Numbering<Run> runs_;
  std::vector<std::vector<std::uint32_t>> words_;
};

/// The materials that one thread has met last. A rough medium has too many to keep them all.
class RecentMaterials {
 public:
  RecentMaterials(MaterialMap const& map, Scheme scheme, std::size_t runs)
      : map_(map),
        fields_(fields_of(scheme)),
        bits_(std::min(13, 6 + static_cast<int>(std::bit_width(runs)))),
        slots_(std::size_t{1} << bits_) {}

  /// Valid until the next call.
  Material const& operator()(std::size_t f, std::uint32_t id) {
    std::uint64_t const key = std::uint64_t{f + 1} << 32 | id;
    Slot& slot = slots_[key * 0x9e3779b97f4a7c15 >> (64 - bits_)];
    if (slot.key != key) {
      slot = {key, id == padding ? Material{} : map_.material(fields_[f], id)};
      require(slot.material.poles.empty() || is_electric(fields_[f]), "only E can be dispersive");
    }
    return slot.material;
  }

 private:
  struct Slot {
    std::uint64_t key = 0;
    Material material;
  };

  MaterialMap const& map_;
  std::vector<Field> fields_;
  int bits_;
  std::vector<Slot> slots_;
};

/// Calls visit(number of a run, materials) for each, on all threads.
template <class Visit>
void each_run(char const* label, std::size_t runs, MaterialMap const& map, Scheme scheme, Visit const& visit) {
  // A task spans huge pages, so that threads seldom wait for the same one.
  constexpr std::size_t per_task = 1U << 14;
  for_each_on_host(label, ceil_div(runs, per_task), [&](std::size_t task) {
    RecentMaterials materials(map, scheme, runs);
    for (std::size_t n = task * per_task; n < std::min(runs, (task + 1) * per_task); ++n) visit(n, materials);
  });
}

/// The most poles of each kind that threads have met in a material.
class MostPoles {
 public:
  void meet(std::vector<Pole> const& poles) {
    auto const real = static_cast<int>(std::ranges::count_if(poles, &Pole::is_real));
    raise_to(real_, real);
    raise_to(complex_, static_cast<int>(poles.size()) - real);
  }

  [[nodiscard]] bool fit(MaterialTable const& table) const {
    return real_ <= table.real_poles && complex_ <= table.complex_poles;
  }

  void make_room(MaterialTable& table, Ranks const& slabs) const {
    table.real_poles = static_cast<int>(slabs.most(real_));
    table.complex_poles = static_cast<int>(slabs.most(complex_));
  }

 private:
  static void raise_to(std::atomic<int>& most, int count) {
    for (int seen = most; count > seen && !most.compare_exchange_weak(seen, count);) {
    }
  }

  std::atomic<int> real_ = 0, complex_ = 0;
};

/// Writes one lane of the coefficients of a component's poles.
template <class Real>
void write_poles(std::vector<Pole> const& poles, int real_poles, int block, Real* lane) {
  int next_real = 0;
  int next_complex = real_poles;
  for (Pole const& pole : poles) {
    int& state = pole.is_real() ? next_real : next_complex;
    int item = 3 * state;
    for (auto const& coefficient : {pole.weight, pole.decay, pole.gain}) {
      lane[item * block] = coefficient.real();
      if (!pole.is_real()) lane[(item + 3) * block] = coefficient.imag();
      ++item;
    }
    state += pole.is_real() ? 1 : 2;
  }
}

}  // namespace

void require_indexable(std::size_t items) {
  require(items >> 32 == 0, "the medium needs ", items,
          " runs of coefficients, past the limit of 2^32; split the batch");
}

template <class Real>
MaterialTable tabulate(Geometry const& geometry, MaterialMap const& map, Ranks const& slabs,
                       std::function<Real*(std::size_t)> const& allocate) {
  require(map.media > 0, "a medium needs at least one grid of materials, not ", map.media);
  Scheme const scheme = geometry.grid().scheme;
  int const granule = geometry.granule(), block = geometry.block();
  RunIndex found(geometry, map);
  std::vector<Run> const& runs = found.runs();

  // The size of an entry depends on the poles. A sample of the runs nearly always shows them, and spares asking for
  // each material twice.
  constexpr std::size_t sampled = 61;
  MostPoles most;
  each_run("undertow::count_poles", runs.size() / sampled, map, scheme, [&](std::size_t n, RecentMaterials& materials) {
    runs[n * sampled].each_field([&](std::size_t f, std::uint32_t /*mask*/, std::span<std::uint32_t const> ids) {
      for (std::uint32_t const id : ids) most.meet(materials(f, id).poles);
    });
  });

  MaterialTable table{found.take_index()};
  std::size_t items = 0;
  do {
    most.make_room(table, slabs);
    int const pole_items = 3 * (table.real_poles + 2 * table.complex_poles);
    items = table_items(scheme, pole_items);
    std::size_t const entries = round_up<std::size_t>(runs.size() + 1, block / granule);
    require_indexable(entries * items);
    Real* const coefficients = allocate(entries * items * granule);
    std::fill_n(coefficients, items * block, Real{0});
    auto const fill = [&](std::size_t number, RecentMaterials& materials) {
      Real* const entry = coefficients + entry_start(block, number + 1, items) * granule;
      Real* const poles = entry + table_items(scheme, 0) * block;
      for (int item = 0; item < electric_count(scheme) * pole_items; ++item)
        std::fill_n(poles + item * block, granule, 0);
      runs[number].each_field([&](std::size_t f, std::uint32_t mask, std::span<std::uint32_t const> ids) {
        for (int lane = 0, n = -1; lane < granule; ++lane) {
          n += static_cast<int>(mask >> lane & 1);
          Material const& material = materials(f, ids[n]);
          entry[2 * f * block + lane] = material.decay;
          entry[(2 * f + 1) * block + lane] = material.gain;
          if (material.poles.empty()) continue;
          most.meet(material.poles);
          if (most.fit(table))
            write_poles(material.poles, table.real_poles, block, poles + f * pole_items * block + lane);
        }
      });
    };
    each_run("undertow::tabulate_materials", runs.size(), map, scheme, fill);
  } while (slabs.any(!most.fit(table)));
  for (std::uint32_t& entry : table.index) entry = entry_start(block, entry, items);
  return table;
}

template MaterialTable tabulate(Geometry const&, MaterialMap const&, Ranks const&,
                                std::function<float*(std::size_t)> const&);
template MaterialTable tabulate(Geometry const&, MaterialMap const&, Ranks const&,
                                std::function<double*(std::size_t)> const&);

}  // namespace undertow
