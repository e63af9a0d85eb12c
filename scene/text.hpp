// Words and numbers in the text files that describe a scene.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "scene/description.hpp"

namespace undertow::scene {

/// Lines end with LF, CRLF or CR.
std::vector<std::string_view> split_lines(std::string_view text);

/// The non-empty pieces between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t");

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

/// A finite number, or a whole one, that fills the word. The locale has no say.
std::optional<double> parse_number(std::string_view word);
std::optional<int> parse_integer(std::string_view word);

/// The end of a message about an unknown word: the nearest of the known ones, or else a list of them.
std::string suggestion(std::string_view word, std::vector<std::string_view> const& known);

/// The place of a word among the choices, in any case.
std::size_t choose(std::string_view word, std::vector<std::string_view> const& choices, std::string const& origin);

template <class Enum>
Enum choose(std::string_view word, std::string const& origin) {
  constexpr auto choices = spellings(Enum{});
  return static_cast<Enum>(choose(word, {choices.begin(), choices.end()}, origin));
}

}  // namespace undertow::scene
