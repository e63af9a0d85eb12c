// Writes small models, runs them and compares their traces.
#pragma once

#include <string>
#include <vector>

#include "scene/check.hpp"
#include "scene/survey.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace undertow::test {

using Series = std::vector<double>;

/// 60 x 60 cells of 1 cm for 4 ns, with a 600 MHz Ricker wavelet `w` and the materials `sand` and `clay`.
extern std::string const plane;

/// The same in 24 x 24 x 24 cells, with a PML of 4.
extern std::string const cube;

/// A dipole and a receiver for `plane`.
extern std::string const plane_antennas;

struct Result {
  scene::Model model;
  scene::Scan scan;

  /// `name` is such as "rxs/rx1/Ez".
  [[nodiscard]] Series trace(std::string const& name = "rxs/rx1/Ez", int trace = 0) const;
};

class Workshop {
 public:
  std::filesystem::path write(std::string const& name, std::string const& text) const;

  /// Text that begins with a brace is a JSON job, in job.json; any other is a gprMax model, in model.in.
  [[nodiscard]] scene::Scene read(std::string const& text, std::optional<int> traces = {}) const;
  [[nodiscard]] scene::CheckedModel check(std::string const& text, std::optional<int> traces = {}) const;
  [[nodiscard]] scene::Model build(std::string const& text) const { return scene::Model(read(text)); }
  [[nodiscard]] Result run(std::string const& text, std::optional<int> traces = {}) const;

  /// All warnings of check(), a line each.
  [[nodiscard]] std::string warnings(std::string const& text, std::optional<int> traces = {}) const;

  TemporaryFolder folder;
};

Result run(scene::Model model, scene::SurveyOptions const& options = {});

/// The norm of the difference over that of the reference, which must not be zero.
double misfit(Series const& found, Series const& reference);

Series scaled(Series series, double factor);

/// The text with its first `from` replaced.
std::string replaced(std::string text, std::string const& from, std::string const& to);

/// How many cells hold the material.
std::size_t count_cells(scene::Model const& model, std::string const& material);

/// Whether the build has this kernel; if not, says that the test is skipped.
bool has_kernel(Scheme scheme, int order, Precision precision);

}  // namespace undertow::test
