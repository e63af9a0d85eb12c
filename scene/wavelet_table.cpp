#include "scene/wavelet_table.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "scene/number_table.hpp"

namespace undertow::scene {

WaveletTable::WaveletTable(std::filesystem::path const& file) {
  NumberTable table(file);
  require(table.lines.size() >= 2, file.string(), ": needs a row of names and two rows of values");
  std::vector<double> const* const clock = table.find("time");
  for (std::size_t column = 0; column < table.names.size(); ++column) {
    if (&table.columns[column] == clock) continue;
    names.push_back(table.names[column]);
    columns.push_back(std::move(table.columns[column]));
  }
  require(!names.empty(), file.string(), ": has times, but no wavelet");
  if (clock == nullptr) return;
  times = *clock;
  auto const stall = std::ranges::adjacent_find(times, std::greater_equal());
  if (stall != times.end()) fail(file.string(), ":", table.lines[stall - times.begin() + 1], ": the times must rise");
}

}  // namespace undertow::scene
