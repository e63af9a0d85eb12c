#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace undertow::scene {

/// A text file with a row of names and then rows of numbers, as editors and spreadsheets save them. Lines that begin
/// with # are comments. Where semicolons or tabs part the names, or within quotes, a comma in a number is its decimal
/// mark.
struct NumberTable {
  /// With `given_names`, the file has no row of its own.
  explicit NumberTable(std::filesystem::path const& file, std::vector<std::string> given_names = {});

  /// The column whose name, in lower case, is this; or null.
  [[nodiscard]] std::vector<double> const* find(std::string const& name) const;

  std::vector<std::string> names;
  std::vector<std::vector<double>> columns;
  std::vector<int> lines;  ///< in the file, of each row
};

}  // namespace undertow::scene
