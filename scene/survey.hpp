// Runs all traces of one or more models, in batches.
#pragma once

#include <functional>

#include "core/ranks.hpp"
#include "scene/antennas.hpp"
#include "scene/model.hpp"

namespace undertow::scene {

/// One quantity that an antenna records.
struct Channel {
  std::string group;    ///< such as "rxs/rx1" or "tls/tl1"
  std::string name;     ///< such as "Ez" or "Vtotal"
  std::size_t antenna;  ///< among the receivers; for a transmission line, among the sources
  bool on_line;
  Component component;
  double scale;
  std::vector<double> values;  ///< [sample][trace]; empty if the model's mode has no such component

  [[nodiscard]] std::string path() const { return group + '/' + name; }
};

/// Sample 0 is zero. E is at n dt, and H and currents are half a step earlier.
using Scan = std::vector<Channel>;

/// The channels of a scene, without values.
Scan channels(Scene const& scene, Lattice const& lattice);

Site site_of(Channel const& channel, Model const& model, int trace);

/// The field of one component, laid out as Lattice::own_offset says.
using FieldReader = std::function<std::vector<double>(Component)>;

struct SurveyOptions {
  Device device = Device::cpu;
  std::size_t bytes_per_shot = 0;          ///< limits a batch to the free memory
  std::function<void(double)> progress{};  ///< hears the fraction that is done

  std::vector<int> pauses{};  ///< the samples, in rising order, at which `observe` sees the fields of each trace
  std::function<void(int sample, int trace, FieldReader const&)> observe{};

  // For one model. Traces of one shot are skipped, or finished, together.
  std::vector<bool> skipped{};                                                  ///< by trace; these stay zero
  std::function<void(std::vector<int> const& traces, Scan const&)> finished{};  ///< hears of each batch of this rank
};

struct Effort {
  double cell_steps = 0;  ///< the PML included
  double seconds = 0;     ///< spent stepping
};

/// How many shots keep the device busy.
std::size_t shots_per_batch(Lattice const& lattice, SurveyOptions const& options);

/// The models differ only in their ground, and share the grid. Traces whose sources are in the same places are one
/// shot. An unstable run is stopped with an Error. Each rank runs and observes a share of the shots, and gets all
/// scans. Where the lattice is in slabs, `ranks` are those that have the same slab.
std::vector<Scan> run_survey(std::span<Model const> models, Grid const& grid, SurveyOptions const& options,
                             Effort& effort, Ranks const& ranks = Ranks::alone());

}  // namespace undertow::scene
