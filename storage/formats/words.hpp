// Lines, words and numbers in text files. The locale has no say.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace undertow {

/// Cuts off the first line, which ends with LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

/// The non-empty pieces between blanks.
std::vector<std::string_view> split(std::string_view text);

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

/// A finite number, or a whole one, that fills the word.
std::optional<double> parse_number(std::string_view word);
std::optional<int> parse_integer(std::string_view word);

/// A number with either decimal mark.
std::optional<double> parse_decimal(std::string word);

/// The text without the bytes that are not UTF-8, for formats and libraries that accept nothing else.
std::string valid_utf8(std::string_view text);

/// One line that cannot steer a terminal, nor flood it.
std::string printable(std::string_view text);

}  // namespace undertow
