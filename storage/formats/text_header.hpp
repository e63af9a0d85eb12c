// The settings that instruments write as text.
#pragma once

#include <map>
#include <string_view>

#include "storage/formats/radargram.hpp"

namespace undertow {

/// Lines of "KEY: value" or "KEY = value". Keys match whatever their case and spacing.
class TextHeader {
 public:
  TextHeader(std::string_view text, char separator, std::string file);

  /// Empty if the key is absent.
  [[nodiscard]] std::string text(std::string_view key) const;
  /// Nothing if the key is absent or has no value. A decimal comma is understood.
  [[nodiscard]] std::optional<double> number(std::string_view key) const;
  [[nodiscard]] double positive(std::string_view key) const;
  [[nodiscard]] std::size_t count(std::string_view key) const;

  /// Warns if the header counts other traces than the file holds.
  void check_traces(std::string_view key, Radargram& radargram) const;

 private:
  std::map<std::string, std::string> values_;
  std::string file_;
};

/// The frequency in a name such as "BH100 MHz" or "1.5/1.6GHz".
std::optional<double> frequency_in_name(std::string_view antenna);

}  // namespace undertow
