#include "scene/gprmax_command.hpp"

#include <fmt/core.h>

#include "storage/formats/files.hpp"

namespace undertow::scene::gprmax {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_commands = 2'000'000, most_files = 10'000, deepest_inclusion = 64;

constexpr auto version_2_commands =
    words("#abc_mixing_parameters", "#abc_optimisation_angles", "#abc_order", "#abc_stability_factors", "#abc_type",
          "#analysis", "#bowtie", "#cylinder_new", "#cylindrical_segment", "#dx_dy", "#end_analysis", "#geometry_file",
          "#geometry_vtk", "#huygens_surface", "#line_source", "#media_file", "#medium", "#nips_number",
          "#num_of_procs", "#number_of_media", "#plane_wave", "#pml_layers", "#rx_box", "#thin_wire", "#tx",
          "#tx_steps", "#wedge", "#x_segment", "#y_segment");

bool contains(auto const& list, std::string_view word) { return std::ranges::find(list, word) != list.end(); }

/// Models that were pasted from a web page have no-break spaces, which gprMax takes for spaces.
std::string with_plain_spaces(std::string text) {
  for (std::size_t at = 0; (at = text.find("\u00A0", at)) != text.npos;) text.replace(at, 2, " \0", 2);
  std::erase(text, '\0');
  return text;
}

}  // namespace

Command::Command(std::string name, std::string_view arguments, std::string origin, fs::path const& file)
    : name_(std::move(name)), arguments_(trim(arguments)), origin_(std::move(origin)), folder_(file.parent_path()) {}

std::size_t Command::remaining() const {
  std::size_t count = 0;
  for (std::size_t at = taken_; at < arguments_.size(); ++count) {
    at = arguments_.find_first_not_of(" \t", arguments_.find_first_of(" \t", at));
  }
  return count;
}

std::string_view Command::peek() const { return rest().substr(0, rest().find_first_of(" \t")); }

std::string Command::word() {
  std::string next(peek());
  require(!next.empty(), origin_, ": has too few arguments");
  taken_ = std::min(arguments_.find_first_not_of(" \t", taken_ + next.size()), arguments_.size());
  return next;
}

double Command::number() {
  std::string const text = word();
  if (std::optional<double> const value = parse_number(text)) return *value;
  fail(origin_, ": '", text, "' is not a finite number",
       text.find(',') != text.npos ? "; write decimals with a point, and only spaces between numbers" : "");
}

int Command::integer() {
  if (std::optional<int> const value = take_integer()) return *value;
  fail(origin_, ": '", word(), "' is not a whole number below 2^31");
}

bool Command::yes_or_no() { return choose(word(), {"n", "y"}, origin_) == 1; }

bool Command::take(std::string_view expected) { return lower_case(peek()) == expected && !word().empty(); }

std::optional<int> Command::take_integer() {
  std::optional<int> const value = parse_integer(peek());
  if (value) word();
  return value;
}

fs::path Command::file() {
  std::string name = word();
  std::ranges::replace(name, '\\', '/');
  for (fs::path const& path : {fs::path(folder_) / name, fs::path(name)}) {
    if (std::error_code absent; fs::is_regular_file(path, absent)) return path;
  }
  fail(origin_, ": there is no file '", name, "' beside this one or in the working folder");
}

Script::Script(fs::path const& file, std::vector<std::string_view> known_commands) : known_(std::move(known_commands)) {
  known_.emplace_back("#include_file");
  read(file);
}

void Script::read(fs::path const& file) {
  std::string const text = with_plain_spaces(read_text(file));
  bytes_ += text.size();
  require(bytes_ <= most_text_bytes, file.string(), ": a model and all that it includes may have at most ",
          most_text_bytes >> 20, " MiB");
  files.push_back(file);
  open_files_.push_back(file);
  int number = 0;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view const line = take_line(rest);
    ++number;
    bool const is_comment = line.starts_with('#') ? line.starts_with("##") : line.find(':') == line.npos;
    if (!is_comment) read_line(line, fmt::format("{}:{}", file.native(), number), file);
  }
  open_files_.pop_back();
}

void Script::read_line(std::string_view line, std::string const& place, fs::path const& file) {
  require(++lines_ <= most_commands, place, ": a model may have at most ", most_commands, " commands");
  std::size_t const colon = line.find(':');
  std::string name(trim(line.substr(0, colon)));
  if (!line.starts_with('#')) {
    if (!name.starts_with('#')) name.insert(0, 1, '#');
    if (contains(known_, name)) {
      warnings.push_back(fmt::format("{}: looks like {}, but is a comment: a command has # in column 1", place, name));
    }
    return;
  }
  require(colon != line.npos, place, ": a command needs a colon after its name; a comment starts with ##");
  if (!contains(known_, name)) {
    require(name != "#python" && name != "#end_python", place,
            ": #python blocks are not run. Expand them with gprMax, as in `python -m gprMax MODEL.in --write-processed "
            "--geometry-only`, and use the file MODEL_processed.in that it writes");
    require(name != "#taguchi" && name != "#end_taguchi", place, ": #taguchi optimisation is not supported");
    require(!contains(version_2_commands, name), place, ": ", name,
            " is gprMax version 2 syntax; gprMax 3 converts such files with `python -m tools.inputfile_old2new`");
    fail(place, ": ", name, " is not a command of gprMax 3", suggestion(name, known_));
  }
  Command command(name, line.substr(colon + 1), fmt::format("{}: {}", place, name), file);
  if (name == "#include_file") {
    include(std::move(command));
  } else {
    commands.push_back(std::move(command));
  }
}

void Script::include(Command command) {
  require(command.remaining() == 1, command.origin(), ": takes one file name");
  require(files.size() < most_files, command.origin(), ": a model may include at most ", most_files, " files");
  require(open_files_.size() <= deepest_inclusion, command.origin(), ": inclusions may be nested ", deepest_inclusion,
          " deep");
  fs::path const file = command.file();
  for (fs::path const& open : open_files_) {
    require(!fs::equivalent(open, file), command.origin(), ": ", file.string(), " includes itself");
  }
  read(file);
}

}  // namespace undertow::scene::gprmax
