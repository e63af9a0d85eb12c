// A small crosshole job, and changes to it.
#pragma once

#include <string>

#include "imaging/inversion/inversion.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace undertow::test {

class Jobs {
 public:
  /// Four gathers of five traces in 2D TM, across 2 m of permittivity 9 with a box of 11 to find. Each patch is a JSON
  /// merge patch of the job.
  [[nodiscard]] scene::Model build(std::vector<std::string> const& patches = {}) const;

  [[nodiscard]] imaging::InversionResult invert(std::vector<std::string> const& patches = {},
                                                imaging::InversionOptions const& options = {}) const {
    return imaging::invert(build(patches), options);
  }

  void write(std::string const& name, std::string const& text) const;

  TemporaryFolder folder;
};

/// A patch of the job's inversion, from its members.
std::string plan(std::string const& members);

/// The value in the middle of the box.
double in_box(scene::Model const& model, std::vector<double> const& cells);

}  // namespace undertow::test
