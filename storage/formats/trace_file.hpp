// What the readers of instrument files have in common: records of fixed size, companion files and text headers.
#pragma once

#include <bit>
#include <cstring>
#include <fstream>
#include <map>
#include <string_view>

#include "storage/formats/radargram.hpp"

namespace undertow {

static_assert(std::endian::native == std::endian::little, "radar files are read in place, and are little-endian");

template <class T>
T load(std::string_view bytes, std::size_t offset) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof(T));
  return value;
}

/// Fills a trace from stored numbers of type T, in which `zero` stands for no signal.
template <class T>
void decode(std::string_view bytes, std::span<float> trace, float zero = 0) {
  for (std::size_t n = 0; n < trace.size(); ++n) trace[n] = static_cast<float>(load<T>(bytes, n * sizeof(T))) - zero;
}

/// A binary file of a header and then one record for each trace.
class TraceFile {
 public:
  explicit TraceFile(std::filesystem::path const& path);

  /// The bytes stay valid until the next call. `what` names them if the file is too short.
  std::string_view read(std::size_t offset, std::size_t count, char const* what);

  /// Counts the whole records, warns of a broken last one, and makes room for `radargram.samples` in each.
  void size_radargram(Radargram& radargram, std::size_t first_record, std::size_t record_bytes) const;

 private:
  std::string name_;
  std::size_t size_;
  std::ifstream stream_;
  std::size_t position_ = 0;
  std::string buffer_;
};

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

/// Whatever the letter case. `extension` is in lower case, with its dot.
bool has_extension(std::filesystem::path const& file, std::string_view extension);

/// The file of the same stem with this extension, in any letter case.
std::filesystem::path find_companion(std::filesystem::path const& file, std::string_view extension);

/// The place of a channel in the list; an empty name is the first.
std::size_t find_channel(std::filesystem::path const& file, std::vector<std::string> const& channels,
                         std::string const& name);

/// The frequency in a name such as "BH100 MHz" or "1.5/1.6GHz".
std::optional<double> frequency_in_name(std::string_view antenna);

std::vector<double> even_positions(double first, double step, std::size_t count);

}  // namespace undertow
