#include "storage/formats/words.hpp"

#include <iconv.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace undertow {
namespace {

template <class T>
std::optional<T> parse(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  T value{};
  auto const [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace

std::string_view take_line(std::string_view& text) {
  auto const end = std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; });
  std::string_view const line(text.begin(), end);
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return line;
}

std::vector<std::string_view> split(std::string_view text) {
  std::vector<std::string_view> pieces;
  for (std::size_t begin = 0; (begin = text.find_first_not_of(" \t", begin)) != text.npos;) {
    pieces.push_back(text.substr(begin, text.find_first_of(" \t", begin) - begin));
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

std::optional<double> parse_decimal(std::string word) {
  std::ranges::replace(word, ',', '.');
  return parse_number(word);
}

std::string valid_utf8(std::string_view text) {
  std::string input(text);
  std::string output(text.size(), '\0');
  char* from = input.data();
  char* to = output.data();
  std::size_t unread = input.size();
  std::size_t room = output.size();
  iconv_t converter = iconv_open("UTF-8//IGNORE", "UTF-8");
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  output.resize(output.size() - room);
  return output;
}

std::string printable(std::string_view text) {
  constexpr std::size_t longest_end = 1000;
  std::string line(text.substr(0, 2 * longest_end));
  if (line.size() < text.size())
    line.replace(longest_end, longest_end, " ... ") += text.substr(text.size() - longest_end);
  line = valid_utf8(line);
  for (std::size_t n = 0; n < line.size(); ++n) {
    auto const code = static_cast<unsigned char>(line[n]);
    bool const wide_control = code == 0xc2 && static_cast<unsigned char>(line[n + 1]) < 0xa0;
    if (code < ' ' || code == 0x7f || wide_control) line.replace(n, wide_control ? 2 : 1, "?");
  }
  return line;
}

}  // namespace undertow
