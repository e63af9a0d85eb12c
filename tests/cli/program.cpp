#include "tests/cli/program.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <fstream>
#include <future>

namespace undertow::test {

namespace {

std::string read_to_end(FILE* stream) {
  std::string text;
  for (int letter = 0; (letter = std::fgetc(stream)) != EOF;) text += static_cast<char>(letter);
  return text;
}

}  // namespace

Outcome Program::run(std::string const& arguments, std::string const& before) const {
  // A pipe, since some tests limit the size of files.
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  std::string const command = "exec 2>/dev/fd/" + std::to_string(ends[1]) + "; cd '" + folder.path().string() +
                              "' || exit; " + before + " '" UNDERTOW_PROGRAM "' " + arguments;
  FILE* const results = popen(command.c_str(), "r");
  close(ends[1]);
  FILE* const messages = fdopen(ends[0], "r");
  REQUIRE((results != nullptr && messages != nullptr));
  std::future<std::string> said = std::async(std::launch::async, read_to_end, messages);
  Outcome outcome{0, read_to_end(results), {}};
  outcome.output = outcome.results + said.get();
  std::fclose(messages);
  int const status = pclose(results);
  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  UNSCOPED_INFO("undertow " << arguments << '\n' << outcome.output);
  return outcome;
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
