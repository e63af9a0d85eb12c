#include "storage/formats/trace_file.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "core/error.hpp"
#include "core/runtime.hpp"

namespace undertow {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view blanks = " \t\r\n";

/// In lower case, and without blanks.
std::string folded(std::string_view text) {
  std::string result;
  for (char const c : text) {
    if (blanks.find(c) == std::string_view::npos) result += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return result;
}

std::optional<double> to_number(std::string word) {
  std::ranges::replace(word, ',', '.');
  char const* const end = word.data() + word.size();
  double value = 0;
  auto const result = std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), end, value);
  return result.ec == std::errc() && result.ptr == end && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace

TraceFile::TraceFile(fs::path const& path) : name_(path.string()), stream_(path, std::ios::binary) {
  std::error_code error;
  size_ = fs::file_size(path, error);
  require(!error && stream_, name_, ": cannot be read: ", error ? error.message() : std::strerror(errno));
  require(size_ > 0, name_, ": is empty");
}

std::string_view TraceFile::read(std::size_t offset, std::size_t count, char const* what) {
  require(offset + count <= size_, name_, ": ends after ", size_, " bytes, inside its ", what);
  if (offset != position_) stream_.seekg(static_cast<std::streamoff>(offset));
  buffer_.resize(count);
  if (!stream_.read(buffer_.data(), static_cast<std::streamsize>(count))) {
    fail(name_, ": cannot be read: ", std::strerror(errno));
  }
  position_ = offset + count;
  return buffer_;
}

void TraceFile::size_radargram(Radargram& radargram, std::size_t first_record, std::size_t record_bytes) const {
  require(first_record + record_bytes <= size_, name_, ": holds no whole trace: its header puts the first at bytes ",
          first_record, " to ", first_record + record_bytes, ", but the file has ", size_);
  radargram.traces = (size_ - first_record) / record_bytes;
  if (std::size_t const rest = (size_ - first_record) % record_bytes; rest > 0) {
    radargram.warnings.push_back(fmt::format(
        "it is cut off in mid-trace: {} whole traces are read, and {} bytes are left", radargram.traces, rest));
  }
  std::size_t const bytes = radargram.traces * radargram.samples * sizeof(float);
  require(bytes <= available_memory(Device::cpu), name_, ": its samples need ", bytes >> 20,
          " MiB, which is more than the free memory");
  radargram.values.resize(radargram.traces * radargram.samples);
}

TextHeader::TextHeader(std::string_view text, char separator, std::string file) : file_(std::move(file)) {
  std::string lines(text);
  std::ranges::replace(lines, '\r', '\n');
  std::istringstream stream(lines);
  for (std::string line; std::getline(stream, line);) {
    std::size_t const split = line.find(separator);
    if (split == std::string::npos) continue;
    std::string value = line.substr(split + 1);
    value.erase(value.find_last_not_of(blanks) + 1).erase(0, value.find_first_not_of(blanks));
    values_.emplace(folded(line.substr(0, split)), value);
  }
}

std::string TextHeader::text(std::string_view key) const {
  auto const found = values_.find(folded(key));
  return found != values_.end() ? found->second : "";
}

std::optional<double> TextHeader::number(std::string_view key) const {
  std::string const word = text(key);
  std::optional<double> const value = to_number(word);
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

bool has_extension(fs::path const& file, std::string_view extension) {
  return folded(file.extension().string()) == extension;
}

fs::path find_companion(fs::path const& file, std::string_view extension) {
  fs::path const folder = file.has_parent_path() ? file.parent_path() : ".";
  fs::path found;
  for (fs::path const& candidate : fs::directory_iterator(folder)) {
    if (!has_extension(candidate, extension)) continue;
    if (candidate.stem() == file.stem()) return candidate;
    if (strcasecmp(candidate.stem().c_str(), file.stem().c_str()) == 0) found = candidate;
  }
  require(!found.empty(), file.string(), ": its header, ", file.stem().string(), extension, ", is not beside it");
  return found;
}

std::size_t find_channel(fs::path const& file, std::vector<std::string> const& channels, std::string const& name) {
  auto const found = name.empty() ? channels.begin() : std::ranges::find(channels, name);
  if (found == channels.end()) {
    fail(fmt::format("{}: has no channel '{}'; it has {}", file.string(), name, fmt::join(channels, ", ")));
  }
  return found - channels.begin();
}

std::optional<double> frequency_in_name(std::string_view antenna) {
  std::string const name = folded(antenna);
  for (auto const& [unit, hertz] : {std::pair("mhz", 1e6), std::pair("ghz", 1e9)}) {
    std::string const before = name.substr(0, name.find(unit));
    if (before.size() == name.size()) continue;
    if (auto const value = to_number(before.substr(before.find_last_not_of("0123456789.") + 1))) return *value * hertz;
  }
  return std::nullopt;
}

std::vector<double> even_positions(double first, double step, std::size_t count) {
  std::vector<double> positions(count);
  for (std::size_t n = 0; n < count; ++n) positions[n] = first + step * static_cast<double>(n);
  return positions;
}

}  // namespace undertow
