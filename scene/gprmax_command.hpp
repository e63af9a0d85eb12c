// The lines of a gprMax input file, cut into commands.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "scene/text.hpp"

namespace undertow::scene::gprmax {

/// One command. Its arguments are taken from left to right.
class Command {
 public:
  Command(std::string name, std::string_view arguments, std::string origin, std::filesystem::path const& file);

  [[nodiscard]] std::string const& name() const { return name_; }
  [[nodiscard]] std::string const& origin() const { return origin_; }
  [[nodiscard]] std::string const& arguments() const { return arguments_; }
  [[nodiscard]] std::string const& folder() const { return folder_; }
  [[nodiscard]] std::size_t remaining() const;
  [[nodiscard]] bool has_more() const { return taken_ < arguments_.size(); }

  std::string word();
  double number();
  int integer();
  bool yes_or_no();

  /// Takes the next argument only if it is this word, or a whole number.
  bool take(std::string_view expected);
  std::optional<int> take_integer();

  /// A file beside the one that holds the command or, failing that, in the working folder.
  std::filesystem::path file();

  template <std::size_t Count>
  std::array<double, Count> numbers() {
    std::array<double, Count> values{};
    for (double& value : values) value = number();
    return values;
  }

  template <class Enum>
  Enum choice() {
    return choose<Enum>(word(), origin_);
  }

 private:
  [[nodiscard]] std::string_view rest() const { return std::string_view(arguments_).substr(taken_); }
  [[nodiscard]] std::string_view peek() const;

  std::string name_, arguments_, origin_, folder_;
  std::size_t taken_ = 0;
};

/// The commands of a file, with those of the files that it includes in their place.
struct Script {
  Script(std::filesystem::path const& file, std::vector<std::string_view> known_commands);

  std::vector<Command> commands;
  std::vector<std::filesystem::path> files;
  std::vector<std::string> warnings;

 private:
  void read(std::filesystem::path const& file);
  void read_line(std::string_view line, std::string const& place, std::filesystem::path const& file);
  void include(Command command);

  std::vector<std::string_view> known_;
  std::vector<std::filesystem::path> open_files_;
  std::size_t bytes_ = 0, lines_ = 0;  ///< so far; the lines are those that might be commands
};

}  // namespace undertow::scene::gprmax
