#include "storage/formats/trace_file.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/runtime.hpp"
#include "storage/formats/files.hpp"

namespace undertow {
namespace fs = std::filesystem;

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

std::vector<double> even_positions(double first, double step, std::size_t count) {
  std::vector<double> positions(count);
  for (std::size_t n = 0; n < count; ++n) positions[n] = first + step * static_cast<double>(n);
  return positions;
}

}  // namespace undertow
