#include "tests/fuzz/parsers.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <stdexcept>

#include "core/error.hpp"
#include "imaging/inversion/geometry_table.hpp"
#include "scene/job.hpp"
#include "scene/lattice.hpp"
#include "scene/wavelet_table.hpp"
#include "storage/formats/npy.hpp"
#include "storage/formats/radargram.hpp"

namespace undertow::test {
namespace {

namespace fs = std::filesystem;

void expect(bool holds, char const* promise) {
  if (!holds) throw std::logic_error(promise);
}

fs::path write(fs::path const& file, std::string_view bytes) {
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

/// Cuts off what stands before the next zero byte.
std::string_view take_part(std::string_view& input) {
  std::string_view const part = input.substr(0, input.find('\0'));
  input.remove_prefix(std::min(part.size() + 1, input.size()));
  return part;
}

void read_radar(fs::path const& file) {
  Radargram radargram = read_radargram(file);
  if (radargram.channels.size() > 1) radargram = read_radargram(file, radargram.channels.back());
  expect(radargram.values.size() == radargram.traces * radargram.samples, "every trace has its samples");
  expect(radargram.spacing().value_or(1) > 0, "a spacing is positive");
  radargram.clear_markers();
}

void parse_dzt(std::string_view input, fs::path const& folder) { read_radar(write(folder / "line.dzt", input)); }

void parse_segy(std::string_view input, fs::path const& folder) { read_radar(write(folder / "line.sgy", input)); }

void parse_dt1(std::string_view input, fs::path const& folder) {
  write(folder / "line.hd", take_part(input));
  read_radar(write(folder / "line.dt1", input));
}

void parse_mala(std::string_view input, fs::path const& folder) {
  write(folder / "line.rad", take_part(input));
  for (char const* const name : {"line.rd3", "line.rd7"}) read_radar(write(folder / name, input));
}

void parse_npy(std::string_view input, fs::path const& folder) {
  Array<double> const array = read_npy(write(folder / "array.npy", input));
  expect(array.values.size() == element_count(array.extents), "an array fills its extents");
}

/// The first letter says which kind it is: wavelets, MALA's gathers, or a row for each of three traces.
void parse_table(std::string_view input, fs::path const& folder) {
  bool const wavelets = input.starts_with('w'), gathers = input.starts_with('g');
  scene::MeasuredData data;
  data.geometry = write(folder / (gathers ? "table.tlf" : "table.csv"), input.substr(input.empty() ? 0 : 1));
  if (wavelets) {
    scene::WaveletTable const table(data.geometry);
    expect(table.names.size() == table.columns.size(), "every wavelet has a name");
    return;
  }
  data.source_line = data.receiver_line = scene::Span{{0, 0, 0}, {0, 1, 0}};
  expect(imaging::read_geometry(data, {}, 3).size() == 3, "every trace has its antennas");
}

/// What was read must also survive being written as a job and read again.
void read_scene(fs::path const& file) {
  scene::Scene scene = scene::read_job(file).draw(0).scene;
  expect(scene::Lattice(scene).samples > 0, "a trace has samples");
  scene.dataset.reset();
  fs::path const copy = write(file.parent_path() / "copy.json", scene::job_text(scene, file.parent_path()));
  try {
    expect(scene::read_job(copy).draw(0).scene.shapes.size() == scene.shapes.size(), "a copy has every shape");
  } catch (Error const& error) {
    throw std::logic_error(error.what());
  }
}

void parse_job(std::string_view input, fs::path const& folder) { read_scene(write(folder / "job.json", input)); }

/// A model, and a file "part" that it may name. Without slashes it can name none outside the folder.
void parse_gprmax(std::string_view input, fs::path const& folder) {
  std::string confined(input);
  std::erase_if(confined, [](char letter) { return letter == '/' || letter == '\\'; });
  input = confined;
  fs::path const model = write(folder / "model.in", take_part(input));
  write(folder / "part", input);
  read_scene(model);
}

}  // namespace

bool parse(std::string_view parser, std::string_view input, fs::path const& folder) {
  static std::map<std::string_view, void (*)(std::string_view, fs::path const&)> const parsers{
      {"dzt", parse_dzt}, {"dt1", parse_dt1},     {"mala", parse_mala}, {"segy", parse_segy},
      {"npy", parse_npy}, {"table", parse_table}, {"job", parse_job},   {"gprmax", parse_gprmax}};
  try {
    parsers.at(parser)(input, folder);
    return true;
  } catch (Error const&) {
    return false;
  }
}

}  // namespace undertow::test
