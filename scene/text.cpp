#include "scene/text.hpp"

#include <fmt/format.h>

#include <numeric>
#include <utility>

namespace undertow::scene {
namespace {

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
