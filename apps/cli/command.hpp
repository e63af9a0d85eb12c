// A subcommand, as plain data. Only main.cpp knows the library that parses the command line.
#pragma once

#include <exception>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace undertow::cli {

struct Option {
  /// A bool is a flag. A list of numbers or words is given with commas or by repeating the option.
  using Target = std::variant<bool*, int*, double*, std::string*, std::filesystem::path*, std::optional<int>*,
                              std::optional<double>*, std::vector<double>*, std::vector<std::string>*>;

  std::string names;  ///< such as "-o,--output"; a name without a dash is a positional argument, and is required
  Target target;      ///< holds the default
  std::string help;
  std::vector<std::string> choices = {};
  bool required = false;
};

struct Command {
  std::string name, summary;
  std::vector<Option> options;
  std::function<void()> run;  ///< owns what the options point to, and throws on failure
};

std::vector<Command> all_commands();

/// The arguments that the program was given, parted by spaces.
std::string const& command_line();

/// Tells the user of something that does not stop the command.
void warn(std::string const& message);

/// What to tell the user of a failure.
std::string explain(std::exception const& error);

}  // namespace undertow::cli
