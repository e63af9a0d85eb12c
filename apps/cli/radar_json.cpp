#include "apps/cli/radar_json.hpp"

#include <nlohmann/json.hpp>

#include "apps/cli/command.hpp"

namespace undertow::cli {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

std::string text_of(Json report) {
  report["undertow_version"] = UNDERTOW_VERSION;
  report["undertow_format_version"] = 1;
  report["undertow_command"] = command_line();
  return report.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string info_json(Radargram const& radargram) {
  bool const placed = !radargram.positions.empty();
  return text_of({{"format", radargram.format},
                  {"title", radargram.title},
                  {"traces", radargram.traces},
                  {"samples", radargram.samples},
                  {"dt", radargram.dt},
                  {"spacing", or_null(radargram.spacing())},
                  {"first_position", placed ? Json(radargram.positions.front()) : Json()},
                  {"last_position", placed ? Json(radargram.positions.back()) : Json()},
                  {"has_elevations", !radargram.elevations.empty()},
                  {"time_zero", or_null(radargram.time_zero)},
                  {"antenna", radargram.antenna},
                  {"frequency", or_null(radargram.frequency)},
                  {"separation", or_null(radargram.separation)},
                  {"permittivity", or_null(radargram.permittivity)},
                  {"channel", radargram.channel},
                  {"channels", radargram.channels},
                  {"steps", radargram.steps},
                  {"warnings", radargram.warnings}});
}

std::string hyperbolas_json(imaging::HyperbolaSearch const& search) {
  Json targets = Json::array();
  for (imaging::Target const& target : search.targets) {
    targets.push_back({{"trace", target.trace},
                       {"position", target.position},
                       {"time", target.time},
                       {"depth", target.depth},
                       {"velocity", target.velocity},
                       {"score", target.score}});
  }
  return text_of({{"frequency", search.frequency},
                  {"time_zero", search.pulse_time},
                  {"velocity", or_null(search.velocity())},
                  {"targets", targets}});
}

}  // namespace undertow::cli
