#include "scene/gprmax.hpp"

#include <fmt/core.h>

#include "scene/gprmax_reader.hpp"

namespace undertow::scene::gprmax {
namespace {

/// Whether a usage, such as "x y z [name outputs...]", allows this many arguments.
bool allows(std::string_view usage, std::size_t given) {
  std::size_t count = 0;
  for (std::string_view const word : split(usage)) {
    if (word.starts_with('[') && given == count) return true;
    ++count;
    if (word.find("...") != word.npos) return given >= count;
  }
  return given == count;
}

void read_command(Command& command, Syntax const& syntax, Reader& reader) {
  std::size_t const given = command.remaining();
  if (!allows(syntax.usage, given)) {
    bool const flat = given == 2 && syntax.usage.starts_with("x y z");
    fail(command.origin(), ": takes '", syntax.usage, "', but has ", given, " arguments",
         flat ? "; two coordinates are gprMax version 2 syntax" : "");
  }
  syntax.read(command, reader);
}

Scene read_script(std::filesystem::path const& file, std::vector<Syntax> const& language) {
  std::vector<std::string_view> names;
  std::vector<std::size_t> stages;
  for (Syntax const& syntax : language) {
    stages.push_back(syntax.with_previous ? stages.back() : names.size());
    names.push_back(syntax.name);
  }
  Script script(file, names);
  std::vector<std::vector<std::pair<Command*, Syntax const*>>> by_stage(language.size());
  for (Command& command : script.commands) {
    std::size_t const kind = std::ranges::find(names, command.name()) - names.begin();
    by_stage[stages[kind]].emplace_back(&command, &language[kind]);
  }

  Reader reader;
  reader.scene.origin = reader.scene.pml.origin = file.string();
  reader.scene.pml.frequency = 0;
  reader.scene.inputs = script.files;
  reader.scene.warnings = script.warnings;
  for (std::size_t stage = 0; stage < language.size(); ++stage) {
    auto const& commands = by_stage[stage];
    Syntax const& first = language[stage];
    require(first.count != Syntax::Count::one || !commands.empty(), file.string(), ": has no ", first.name, " command");
    if (first.count != Syntax::Count::any && commands.size() > 1) {
      fail(commands[1].first->origin(), ": may be given only once, and was at ", commands[0].first->origin());
    }
    for (auto const& [command, syntax] : commands) read_command(*command, *syntax, reader);
  }
  return std::move(reader.scene);
}

}  // namespace

Scene read_model(std::filesystem::path const& file) {
  std::vector<Syntax> language;
  for (auto const group : {setting_commands, material_commands, shape_commands, antenna_commands, output_commands}) {
    std::ranges::copy(group(), std::back_inserter(language));
  }
  Scene scene = read_script(file, language);
  validate(scene);
  return scene;
}

std::vector<Substance> read_materials(std::filesystem::path const& file) {
  std::vector<Substance> materials = read_script(file, material_commands()).materials;
  validate(materials);
  return materials;
}

std::string materials_text(std::span<Substance const> materials) {
  std::string text = "## undertow_version " UNDERTOW_VERSION ", undertow_format_version 1\n";
  for (Substance const& material : materials) {
    std::string const conductivity = material.perfect_conductor ? "inf" : fmt::format("{}", material.conductivity);
    text += fmt::format("#material: {} {} {} {} {}\n", material.permittivity, conductivity, material.permeability,
                        material.magnetic_loss, material.name);
    auto const add_poles = [&](char const* kind, auto const& poles, auto const& values) {
      if (poles.empty()) return;
      text += fmt::format("#add_dispersion_{}: {}", kind, poles.size());
      for (auto const& pole : poles) {
        for (double const value : values(pole)) text += fmt::format(" {}", value);
      }
      text += fmt::format(" {}\n", material.name);
    };
    add_poles("debye", material.debye, [](Debye p) { return std::array{p.strength, p.time}; });
    add_poles("lorentz", material.lorentz, [](Lorentz p) { return std::array{p.strength, p.frequency, p.damping}; });
    add_poles("drude", material.drude, [](Drude p) { return std::array{p.frequency, p.damping}; });
  }
  return text;
}

}  // namespace undertow::scene::gprmax
