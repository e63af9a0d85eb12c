#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace undertow::scene {

/// A text file of wavelets: a row of names, then rows of numbers. A column named "time" holds seconds.
struct WaveletTable {
  explicit WaveletTable(std::filesystem::path const& file);

  std::vector<double> times;  ///< empty without that column
  std::vector<std::string> names;
  std::vector<std::vector<double>> columns;
};

}  // namespace undertow::scene
