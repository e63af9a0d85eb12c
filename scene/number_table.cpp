#include "scene/number_table.hpp"

#include "scene/text.hpp"
#include "storage/formats/files.hpp"

namespace undertow::scene {

namespace {

/// A spreadsheet may name its separator in the first line. Its failed cells, such as #N/A and #REF!, are no remarks.
bool is_remark(std::string_view first_cell) {
  constexpr auto failures = words("#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NUM!", "#NAME?", "#NULL!");
  if (first_cell.starts_with("sep=")) return true;
  return first_cell.starts_with('#') && std::ranges::count(failures, first_cell) == 0;
}

}  // namespace

NumberTable::NumberTable(std::filesystem::path const& file, std::vector<std::string> given_names)
    : names(std::move(given_names)), columns(names.size()) {
  std::string const text = read_text(file);
  bool decimal_comma = false;
  int number = 0;
  for (std::string_view const line : split_lines(text)) {
    ++number;
    std::vector<std::string_view> const cells = split(line, decimal_comma ? " \t;\"" : " \t,;\"");
    if (cells.empty() || is_remark(cells[0])) continue;
    if (names.empty()) {
      require(!parse_number(cells[0]), file.string(), ":", number, ": the first row must name the columns");
      names.assign(cells.begin(), cells.end());
      columns.resize(names.size());
      decimal_comma = line.find_first_of(";\t") != line.npos && line.find(',') == line.npos;
      continue;
    }
    require(cells.size() == names.size(), file.string(), ":", number, ": has ", cells.size(), " values under ",
            names.size(), " names in the first row",
            cells.size() > names.size() && line.find(',') != line.npos ? "; decimals take a point, not a comma" : "");
    for (std::size_t column = 0; column < cells.size(); ++column) {
      std::string word(cells[column]);
      std::ranges::replace(word, ',', '.');
      std::optional<double> const value = parse_number(word);
      if (!value) fail(file.string(), ":", number, ": '", cells[column], "' is not a finite number");
      columns[column].push_back(*value);
    }
    lines.push_back(number);
  }
}

std::vector<double> const* NumberTable::find(std::string const& name) const {
  auto const found = std::ranges::find(names, name, lower_case);
  return found == names.end() ? nullptr : &columns[found - names.begin()];
}

}  // namespace undertow::scene
