#include "scene/number_table.hpp"

#include "scene/text.hpp"
#include "storage/formats/files.hpp"

namespace undertow::scene {
namespace {

constexpr std::size_t most_columns = 100'000, most_values = 30'000'000;

/// A spreadsheet may name its separator in the first line. Its failed cells, such as #N/A and #REF!, are no remarks.
bool is_remark(std::string_view first_cell) {
  constexpr auto failures = words("#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NUM!", "#NAME?", "#NULL!");
  if (first_cell.starts_with("sep=")) return true;
  return first_cell.starts_with('#') && std::ranges::count(failures, first_cell) == 0;
}

/// Those that are not empty. Within quotes, nothing parts cells.
void find_cells(std::string_view line, bool commas_part, std::vector<std::string_view>& cells) {
  std::string_view const separators = commas_part ? " \t;," : " \t;";
  cells.clear();
  for (std::size_t at = 0;
       cells.size() <= most_columns && (at = line.find_first_not_of(separators, at)) != line.npos;) {
    bool const quoted = line[at] == '"';
    std::size_t const begin = quoted ? at + 1 : at;
    std::size_t const end = std::min(line.find_first_of(quoted ? "\"" : separators, begin), line.size());
    if (std::string_view const cell = trim(line.substr(begin, end - begin)); !cell.empty()) cells.push_back(cell);
    at = end + 1;
  }
}

/// A mark between thousands would pass for a decimal one, so the marks of a file must agree.
struct DecimalMarks {
  std::string_view with_point, with_comma;
  bool commas_may_part_thousands = true;

  void note(std::string_view number) {
    if (number.find('.') != number.npos) with_point = number;
    std::size_t const comma = number.find(',');
    if (comma == number.npos) return;
    with_comma = number;
    commas_may_part_thousands &= number.size() == comma + 4;
  }

  void require_agreement(std::filesystem::path const& file, bool commas_part) const {
    if (with_comma.empty()) return;
    require(with_point.empty(), file.string(), ": has both '", with_point, "' and '", with_comma,
            "'; use one decimal mark, and none between thousands");
    require(!commas_part || !commas_may_part_thousands, file.string(), ": the comma in '", with_comma,
            "' may mark decimals or thousands; use a decimal point, and no mark between thousands");
  }
};

}  // namespace

NumberTable::NumberTable(std::filesystem::path const& file, std::vector<std::string> given_names)
    : names(std::move(given_names)), columns(names.size()) {
  std::string const text = read_text(file);
  std::string const& name = file.native();
  bool commas_part = true;
  DecimalMarks marks;
  std::vector<std::string_view> cells;
  int number = 0;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view const line = take_line(rest);
    ++number;
    find_cells(line, commas_part, cells);
    if (cells.empty() || is_remark(cells[0])) continue;
    require(cells.size() <= most_columns && (lines.size() + 1) * cells.size() <= most_values, name, ":", number,
            ": a table may have at most ", most_columns, " columns and ", most_values, " values");
    if (names.empty()) {
      require(!parse_number(cells[0]), name, ":", number, ": the first row must name the columns");
      names.assign(cells.begin(), cells.end());
      columns.resize(names.size());
      commas_part = line.find_first_of(";\t") == line.npos || line.find(',') != line.npos;
      continue;
    }
    if (cells.size() != names.size()) {
      bool const cut_at_comma = cells.size() > names.size() && line.find(',') != line.npos;
      fail(name, ":", number, ": has ", cells.size(), " values under ", names.size(), " names in the first row",
           lines.empty() && !parse_number(cells[0]) ? "; begin any title or remark with #"
           : cut_at_comma                           ? "; decimals take a point, not a comma"
                                                    : "");
    }
    for (std::size_t column = 0; column < cells.size(); ++column) {
      std::optional<double> const value = parse_decimal(std::string(cells[column]));
      if (!value) fail(name, ":", number, ": '", cells[column], "' is not a finite number");
      marks.note(cells[column]);
      columns[column].push_back(*value);
    }
    lines.push_back(number);
  }
  marks.require_agreement(file, commas_part);
}

std::vector<double> const* NumberTable::find(std::string const& name) const {
  auto const found = std::ranges::find(names, name, lower_case);
  return found == names.end() ? nullptr : &columns[found - names.begin()];
}

}  // namespace undertow::scene
