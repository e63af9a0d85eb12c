#include "scene/text.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

namespace undertow::scene {
namespace {

template <class T>
std::optional<T> parse(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  T value{};
  auto const [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

/// Levenshtein's distance.
std::size_t edits(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char const letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t n = 1; n < row.size(); ++n) {
      std::size_t const replaced = diagonal + (letter == to[n - 1] ? 0 : 1);
      diagonal = std::exchange(row[n], std::min({replaced, row[n] + 1, row[n - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    auto const end = std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; });
    lines.emplace_back(text.begin(), end);
    text.remove_prefix(lines.back().size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  }
  return lines;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t begin = 0; (begin = text.find_first_not_of(separators, begin)) != text.npos;) {
    pieces.push_back(text.substr(begin, text.find_first_of(separators, begin) - begin));
    begin += pieces.back().size();
  }
  return pieces;
}

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::optional<double> parse_number(std::string_view word) { return parse<double>(word); }
std::optional<int> parse_integer(std::string_view word) { return parse<int>(word); }

std::string suggestion(std::string_view word, std::vector<std::string_view> const& known) {
  constexpr std::size_t longest_compared = 64, longest_list = 16;
  if (known.empty()) return "";
  std::string const typed = lower_case(word.substr(0, longest_compared));
  auto const distance = [&](std::string_view other) { return edits(typed, lower_case(other)); };
  std::string_view const nearest = std::ranges::min(known, {}, distance);
  if (2 * distance(nearest) <= typed.size() || known.size() > longest_list) {
    return fmt::format("; did you mean '{}'?", nearest);
  }
  return fmt::format("; the choices are {}", fmt::join(known, ", "));
}

std::size_t choose(std::string_view word, std::vector<std::string_view> const& choices, std::string const& origin) {
  auto const match = std::ranges::find(choices, lower_case(word), lower_case);
  if (match == choices.end()) fail(origin, ": '", word, "' is not known here", suggestion(word, choices));
  return match - choices.begin();
}

}  // namespace undertow::scene
