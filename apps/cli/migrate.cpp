#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "apps/cli/device_input.hpp"
#include "apps/cli/radar_input.hpp"
#include "core/error.hpp"
#include "imaging/hyperbolas.hpp"
#include "imaging/migration.hpp"
#include "storage/formats/files.hpp"
#include "storage/formats/hdf5.hpp"
#include "storage/formats/npy.hpp"

namespace undertow::cli {
namespace {

struct Arguments {
  RadarInput input;
  AcquisitionInput acquisition;
  std::filesystem::path output, plot, model;
  std::string method = "kirchhoff";
  DeviceInput where;
  std::optional<double> velocity, cell;
  bool background = false;
};

constexpr std::array<std::string_view, 3> methods{"stolt", "kirchhoff", "reverse-time"};

std::optional<imaging::GroundModel> model_of(Arguments const& arguments) {
  require(arguments.model.empty() != arguments.cell.has_value(), "--model and --cell go together");
  if (!arguments.cell) return std::nullopt;
  require(!arguments.velocity, "give either --velocity or --model");
  return imaging::GroundModel{read_npy(arguments.model), *arguments.cell};
}

double velocity_of(Arguments const& arguments, Radargram const& radargram) {
  if (arguments.velocity) return *arguments.velocity * 1e9;
  auto const search = imaging::find_hyperbolas(radargram, {.acquisition = arguments.acquisition.acquisition()});
  std::optional<double> const velocity = search.velocity();
  if (!velocity) fail("has no hyperbola to take a velocity from; give --velocity");
  fmt::print("Velocity of {:.4f} m/ns. Hyperbolas that it is the median of: {}\n", *velocity / 1e9,
             search.targets.size());
  return *velocity;
}

void write_section(Arguments const& arguments, Radargram const& radargram, imaging::MigrationSettings const& settings,
                   imaging::Section const& section) {
  hdf5::Group::write_file(arguments.output, "section", 1, [&](hdf5::Group& root) {
    std::size_t const columns = section.positions.size();
    root.write("image", {columns, section.rows}, section.values);
    root.write("positions", {columns}, section.positions);
    root.write("surface", {columns}, section.surface);
    root.set_number("dz", section.dz);
    root.set_number("datum", section.datum);
    root.set_number("velocity", section.velocity);
    if (settings.model) root.set_text("model", arguments.model.string());
    root.set_text("method", arguments.method);
    root.set_text("title", radargram.title);
    root.set_text("steps", fmt::format("{}", fmt::join(radargram.steps, "\n")));
    root.set_integer("background_removed", settings.remove_background ? 1 : 0);
    root.set_integer("ground_coupled", settings.acquisition.ground_coupled ? 1 : 0);
    root.set_number("pulse_time", section.pulse_time);
    root.set_number("separation", settings.acquisition.separation.value_or(radargram.separation.value_or(0)));
  });
}

Figure section_figure(imaging::Section const& section, std::string const& title, bool has_elevations) {
  std::size_t const columns = section.positions.size();
  double const step = (section.positions.back() - section.positions[0]) / static_cast<double>(columns - 1);
  Figure figure;
  figure.title = title;
  figure.x = sampled_axis("Position (m)", section.positions[0], step, columns);
  figure.y = has_elevations ? sampled_axis("Elevation (m)", section.datum, -section.dz, section.rows)
                            : sampled_axis("Depth (m)", 0, section.dz, section.rows);
  figure.image = {
      columns, section.rows, section.values, Palette::grey, "Amplitude", symmetric_range(section.values, 0.995), {}};
  if (!has_elevations) return figure;
  Overlay& surface = figure.overlays.emplace_back();
  for (std::size_t n = 0; n < columns; ++n)
    surface.points.push_back({section.positions[n], section.datum - section.surface[n]});
  return figure;
}

void migrate(Arguments const& arguments) {
  Radargram const radargram = arguments.input.read();
  require(has_extension(arguments.output, ".h5"), arguments.output.string(), ": a section's name ends in .h5");
  std::vector<std::filesystem::path> inputs = radargram.files;
  inputs.push_back(arguments.model);
  require_outputs(std::array{arguments.output, arguments.plot}, inputs);
  if (!arguments.plot.empty()) require_picture_name(arguments.plot);

  imaging::MigrationSettings settings{
      .method = static_cast<imaging::Migration>(std::ranges::find(methods, arguments.method) - methods.begin()),
      .acquisition = arguments.acquisition.acquisition(),
      .remove_background = arguments.background,
      .model = model_of(arguments),
      .device = arguments.where.device()};
  require(settings.device == Device::cpu || settings.method == imaging::Migration::reverse_time,
          "only reverse-time migration runs on a GPU");
  imaging::Section section;
  arguments.input.work_on(radargram, [&] {
    if (!settings.model) settings.velocity = velocity_of(arguments, radargram);
    section = imaging::migrate(radargram, settings);
  });
  write_section(arguments, radargram, settings, section);
  if (arguments.plot.empty()) return;
  std::string const title =
      settings.model ? fmt::format("{}, migrated in {}", radargram.title, arguments.model.filename().string())
                     : fmt::format("{}, migrated at {:.3g} m/ns", radargram.title, settings.velocity / 1e9);
  write_png(arguments.plot, section_figure(section, title, !radargram.elevations.empty()));
}

}  // namespace

Command migrate_command() {
  auto const arguments = std::make_shared<Arguments>();
  Arguments& a = *arguments;
  return {"migrate", "Turn a profile into a picture in depth",
          a.input.options(a.acquisition.options({
              {"-o,--output", &a.output, "The HDF5 file to write", {}, true},
              {"--plot", &a.plot, "Draw the section, as a PNG file"},
              {"--velocity", &a.velocity, "In m/ns; by default the median of the hyperbolas in the profile"},
              {"--method",
               &a.method,
               "Stolt's is fastest, Kirchhoff's is exact under topography, and reverse time takes a model",
               {methods.begin(), methods.end()}},
              {"--model", &a.model, "A .npy array of relative permittivity, as (position, depth)"},
              {"--cell", &a.cell, "The size of that array's cells, in m"},
              a.where.option("Where reverse-time migration computes"),
              {"--background", &a.background, "Subtract the median trace first, and with it the direct wave"},
          })),
          [arguments] { migrate(*arguments); }};
}

}  // namespace undertow::cli
