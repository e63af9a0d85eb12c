#include "scene/scan_file.hpp"

#include <fmt/format.h>

#include "scene/antennas.hpp"
#include "scene/job.hpp"

namespace undertow::scene {
namespace {

constexpr auto gprmax_types = words("VoltageSource", "HertzianDipole", "MagneticDipole");

/// Makes an antenna's group, such as /rxs/rx1, and its list of positions, /positions/rx1.
hdf5::Group add_antenna(hdf5::Group& root, char const* kind, std::size_t number, int traces,
                        std::function<Site(int)> const& site_at) {
  std::vector<double> positions;
  for (int trace = 0; trace < traces; ++trace) {
    std::ranges::copy(site_at(trace).position, std::back_inserter(positions));
  }
  root.write(fmt::format("positions/{}{}", kind, number), {positions.size() / 3, 3}, positions);
  hdf5::Group group = root.create_group(fmt::format("{0}s/{0}{1}", kind, number));
  group.set_numbers("Position", site_at(0).position);
  return group;
}

void write_sources(hdf5::Group& root, Scene const& scene, Lattice const& lattice) {
  Extents const series{static_cast<std::size_t>(lattice.samples)};
  for (std::size_t n = 0, lines = 0; n < scene.sources.size(); ++n) {
    Source const& source = scene.sources[n];
    bool const is_line = source.type == SourceType::transmission_line;
    hdf5::Group group =
        add_antenna(root, is_line ? "tl" : "src", is_line ? ++lines : n + 1 - lines, scene.trace_count(),
                    [&](int trace) { return source_site(scene, lattice, n, trace); });
    group.set_text("Polarisation", spell(source.polarisation));
    group.write("Waveform", series, waveform_samples(scene, lattice, source));
    if (source.is_port()) group.set_number("Resistance", source.resistance);
    if (!is_line) {
      group.set_text("Type", gprmax_types[static_cast<int>(source.type)]);
      continue;
    }
    IncidentWave const incident = incident_wave(scene, lattice, source);
    group.set_number("dl", line_cell(lattice));
    group.write("Vinc", series, incident.voltage);
    group.write("Iinc", series, incident.current);
  }
}

}  // namespace

void write_survey_header(hdf5::Group& root, Scene const& scene, Lattice const& lattice) {
  root.set_text("gprMax", "undertow " UNDERTOW_VERSION);
  root.set_text("Title", scene.title);
  root.set_integer("Iterations", lattice.samples);
  root.set_integer("nsrc", std::ssize(scene.sources));
  root.set_integer("nrx", std::ssize(scene.receivers));
  root.set_number("dt", lattice.time_step);
  root.set_integers("nx_ny_nz", lattice.cells);
  root.set_numbers("dx_dy_dz", lattice.spacing);
  root.set_integers("srcsteps", lattice.node(scene.source_step));
  root.set_integers("rxsteps", lattice.node(scene.receiver_step));
  write_sources(root, scene, lattice);
  for (std::size_t n = 0; n < scene.receivers.size(); ++n) {
    auto const site_at = [&](int trace) { return receiver_site(scene, lattice, n, trace); };
    std::string const& name = scene.receivers[n].name;
    add_antenna(root, "rx", n + 1, scene.trace_count(), site_at)
        .set_text("Name",
                  !name.empty() ? name : fmt::format("Rx({})", fmt::join(lattice.node(site_at(0).position), ",")));
  }
}

void write_scan(std::filesystem::path const& file, Model const& model, Scan const& scan) {
  Scene const& scene = model.scene;
  Extents extents{static_cast<std::size_t>(model.lattice().samples)};
  if (scene.trace_count() > 1) extents.push_back(scene.trace_count());
  std::vector<double> const zeros(element_count(extents));
  hdf5::Group::write_file(file, "scan", 1, [&](hdf5::Group& root) {
    root.set_text("undertow_job", job_text(scene, file.parent_path()));
    write_survey_header(root, scene, model.lattice());
    auto const write = scene.precision == Precision::float32 ? &hdf5::Group::write_as<float, double>
                                                             : &hdf5::Group::write_as<double, double>;
    for (auto channel = scan.begin(); channel != scan.end();) {
      hdf5::Group antenna = root.group(channel->group);
      for (std::string const& group = channel->group; channel != scan.end() && channel->group == group; ++channel) {
        (antenna.*write)(channel->name, extents, channel->values.empty() ? zeros : channel->values);
      }
    }
  });
}

}  // namespace undertow::scene
