#pragma once

#include <cstddef>
#include <string>

namespace undertow {

enum class Access {
  read,
  create,  ///< discards what is there
  extend,
};

/// A file of snapshots. Every failure, a short read too, is an Error that names the file.
class SnapshotFile {
 public:
  SnapshotFile(std::string path, Access access);
  ~SnapshotFile();
  SnapshotFile(SnapshotFile const&) = delete;
  SnapshotFile& operator=(SnapshotFile const&) = delete;

  void write(std::size_t offset, void const* data, std::size_t bytes) const;
  void read(std::size_t offset, void* data, std::size_t bytes) const;

 private:
  std::string path_;
  int descriptor_;
};

}  // namespace undertow
