#include "storage/snapshot_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "core/error.hpp"

namespace undertow {
namespace {

int flags_of(Access access) {
  if (access == Access::read) return O_RDONLY;
  return O_WRONLY | O_CREAT | (access == Access::create ? O_TRUNC : 0);
}

/// Repeats a pread or pwrite until all is moved.
template <class Byte, class Move>
void move_all(char const* verb, std::string const& path, std::size_t offset, Byte* data, std::size_t bytes, Move move) {
  for (std::size_t done = 0; done < bytes;) {
    ssize_t const moved = move(data + done, bytes - done, offset + done);
    if (moved < 0 && errno == EINTR) continue;
    if (moved < 0) fail("cannot ", verb, " the snapshot file ", path, ": ", std::generic_category().message(errno));
    require(moved > 0, "the snapshot file ", path, " is too short: it should reach byte ", offset + bytes);
    done += moved;
  }
}

}  // namespace

SnapshotFile::SnapshotFile(std::string path, Access access)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags_of(access) | O_CLOEXEC, 0600)) {
  if (descriptor_ < 0) fail("cannot open the snapshot file ", path_, ": ", std::generic_category().message(errno));
}

SnapshotFile::~SnapshotFile() { close(descriptor_); }

void SnapshotFile::write(std::size_t offset, void const* data, std::size_t bytes) const {
  move_all("write", path_, offset, static_cast<char const*>(data), bytes,
           [&](char const* from, std::size_t count, off_t at) { return pwrite(descriptor_, from, count, at); });
}

void SnapshotFile::read(std::size_t offset, void* data, std::size_t bytes) const {
  move_all("read", path_, offset, static_cast<char*>(data), bytes,
           [&](char* to, std::size_t count, off_t at) { return pread(descriptor_, to, count, at); });
}

}  // namespace undertow
