// Choices among the words that a scene may use, and advice where a word is none of them.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "scene/description.hpp"
#include "storage/formats/words.hpp"

namespace undertow::scene {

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
