#include "storage/formats/text_header.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/error.hpp"
#include "storage/formats/words.hpp"

namespace undertow {
namespace {

/// In lower case, and without blanks.
std::string folded(std::string_view text) {
  std::string result = lower_case(text);
  std::erase_if(result, [](char letter) { return letter == ' ' || letter == '\t'; });
  return result;
}

}  // namespace

TextHeader::TextHeader(std::string_view text, char separator, std::string file) : file_(std::move(file)) {
  constexpr std::size_t most_keys = 10'000;
  while (!text.empty()) {
    std::string_view const line = take_line(text);
    std::size_t const middle = line.find(separator);
    if (middle != line.npos) values_.try_emplace(folded(line.substr(0, middle)), trim(line.substr(middle + 1)));
    require(values_.size() <= most_keys, file_, ": has more than ", most_keys, " keys, and so is no header");
  }
}

std::string TextHeader::text(std::string_view key) const {
  auto const found = values_.find(folded(key));
  return found != values_.end() ? found->second : "";
}

std::optional<double> TextHeader::number(std::string_view key) const {
  std::string const word = text(key);
  std::optional<double> const value = parse_decimal(word);
  require(word.empty() || value, file_, ": ", key, " is '", word.substr(0, 40), "', which is not a number");
  return value;
}

double TextHeader::positive(std::string_view key) const {
  std::optional<double> const value = number(key);
  if (!value) fail(file_, ": has no ", key);
  require(*value > 0, file_, ": ", key, " is ", *value, ", and must be positive");
  return *value;
}

std::size_t TextHeader::count(std::string_view key) const {
  double const value = positive(key);
  require(value == std::floor(value) && value < 1e9, file_, ": ", key, " is ", value,
          ", which is not a possible count");
  return static_cast<std::size_t>(value);
}

void TextHeader::check_traces(std::string_view key, Radargram& radargram) const {
  std::optional<double> const claimed = number(key);
  if (!claimed || *claimed == static_cast<double>(radargram.traces)) return;
  radargram.warnings.push_back(fmt::format("{} is {}, but the file holds {} traces", key, *claimed, radargram.traces));
}

std::optional<double> frequency_in_name(std::string_view antenna) {
  std::string const name = folded(antenna);
  for (auto const& [unit, hertz] : {std::pair("mhz", 1e6), std::pair("ghz", 1e9)}) {
    std::string const before = name.substr(0, name.find(unit));
    if (before.size() == name.size()) continue;
    if (auto const value = parse_number(before.substr(before.find_last_not_of("0123456789.") + 1)))
      return *value * hertz;
  }
  return std::nullopt;
}

}  // namespace undertow
