// What the readers of instrument files have in common: records of fixed size, companion files and channels.
#pragma once

#include <fstream>
#include <string_view>

#include "storage/formats/bytes.hpp"
#include "storage/formats/radargram.hpp"

namespace undertow {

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

/// The file of the same stem with this extension, in any letter case.
std::filesystem::path find_companion(std::filesystem::path const& file, std::string_view extension);

/// The place of a channel in the list; an empty name is the first.
std::size_t find_channel(std::filesystem::path const& file, std::vector<std::string> const& channels,
                         std::string const& name);

std::vector<double> even_positions(double first, double step, std::size_t count);

}  // namespace undertow
