#include "imaging/inversion/geometry_table.hpp"

#include <cmath>

#include "scene/number_table.hpp"
#include "scene/text.hpp"
#include "storage/formats/files.hpp"

namespace undertow::imaging {
namespace {

using namespace scene;

std::vector<Station> read_rows(std::filesystem::path const& file, Station const& usual) {
  std::vector<std::string_view> const known{"source_x",   "source_y",   "source_z", "receiver_x",
                                            "receiver_y", "receiver_z", "weight"};
  NumberTable const table(file);
  std::vector<Station> stations(table.lines.size(), usual);
  for (std::size_t column = 0; column < table.names.size(); ++column) {
    std::size_t const meaning = choose(table.names[column], known, file.string());
    for (std::size_t row = 0; row < stations.size(); ++row) {
      Station& station = stations[row];
      double& value = meaning == 6 ? station.weight : (meaning < 3 ? station.source : station.receiver)[meaning % 3];
      value = table.columns[column][row];
      require(station.weight >= 0, file.string(), ":", table.lines[row], ": the weight is below 0");
    }
  }
  return stations;
}

Vector along(Span const& line, double distance) {
  Vector place = line.from;
  double const length = std::hypot(line.to[0] - place[0], line.to[1] - place[1], line.to[2] - place[2]);
  for (int axis = 0; axis < 3; ++axis) place[axis] += (line.to[axis] - line.from[axis]) * distance / length;
  return place;
}

std::vector<Station> read_gathers(MeasuredData const& data, std::size_t traces) {
  if (!data.source_line || !data.receiver_line) fail(data.origin, ": a .tlf table needs source_line and receiver_line");
  for (Span const& line : {*data.source_line, *data.receiver_line}) {
    require(line.from != line.to, data.origin, ": a line needs two different points");
  }
  NumberTable const table(data.geometry, {"first", "last", "from", "to", "fixed"});
  std::vector<Station> stations;
  for (std::size_t row = 0; row < table.lines.size(); ++row) {
    auto const value = [&](int column) { return table.columns[column][row]; };
    double const first = value(0), last = value(1);
    require(first == static_cast<double>(stations.size()) && last >= first && last < static_cast<double>(traces),
            data.geometry.string(), ":", table.lines[row], ": lists traces ", first, " to ", last, ", where ",
            stations.size(), " is the next of the file's ", traces);
    for (int n = 0; n <= last - first; ++n) {
      double const moved = std::lerp(value(2), value(3), n / std::max(last - first, 1.));
      stations.push_back({along(*data.source_line, value(4)), along(*data.receiver_line, moved)});
    }
  }
  return stations;
}

}  // namespace

std::vector<Station> read_geometry(MeasuredData const& data, Station const& usual, std::size_t traces) {
  std::vector<Station> stations =
      has_extension(data.geometry, ".tlf") ? read_gathers(data, traces) : read_rows(data.geometry, usual);
  require(stations.size() == traces, data.geometry.string(), ": places ", stations.size(), " traces, and ",
          data.file.string(), " has ", traces);
  return stations;
}

}  // namespace undertow::imaging
