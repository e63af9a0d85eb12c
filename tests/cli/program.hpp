// Runs `undertow` as a user does, in an empty folder.
#pragma once

#include <set>
#include <string>

#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace undertow::test {

struct Outcome {
  int status;
  std::string results;  ///< the standard output
  std::string output;   ///< the same, and then the standard error
};

class Program {
 public:
  /// `arguments` go through the shell. `before` may hold assignments, or a command that ends with a semicolon.
  Outcome run(std::string const& arguments, std::string const& before = "") const;

  void write(std::string const& name, std::string const& text) const;

  /// All files in the folder and below it, by their relative paths.
  [[nodiscard]] std::set<std::string> files() const;

  TemporaryFolder folder;
};

}  // namespace undertow::test
