#include "tests/cli/program.hpp"

#include <sys/wait.h>

#include <cstdio>
#include <fstream>

namespace undertow::test {

Outcome Program::run(std::string const& arguments, std::string const& before) const {
  std::string const command =
      "cd '" + folder.path().string() + "' || exit; " + before + " '" UNDERTOW_PROGRAM "' " + arguments + " 2>&1";
  FILE* const pipe = popen(command.c_str(), "r");
  REQUIRE(pipe != nullptr);
  std::string output;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) output += static_cast<char>(letter);
  int const status = pclose(pipe);
  UNSCOPED_INFO("undertow " << arguments << '\n' << output);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, output};
}

void Program::write(std::string const& name, std::string const& text) const {
  std::ofstream(folder / name, std::ios::binary) << text;
}

std::set<std::string> Program::files() const {
  std::set<std::string> names;
  for (auto const& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
    if (!entry.is_directory()) names.insert(entry.path().lexically_relative(folder.path()));
  }
  return names;
}

}  // namespace undertow::test
