// Reading whole files, and writing so that a failure loses nothing.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>

namespace undertow {

/// The bytes of a regular file.
std::string read_bytes(std::filesystem::path const& path);

/// The text of a UTF-8 file, without its byte-order mark.
std::string read_text(std::filesystem::path const& path);

/// The text without the bytes that are not UTF-8, for formats and libraries that accept nothing else.
std::string valid_utf8(std::string_view text);

/// Refuses outputs that name an input or each other, or that cannot be written. Call it before any long work.
/// Empty paths are passed over. It clears away what a killed run left of the same outputs.
void require_outputs(std::span<std::filesystem::path const> outputs, std::span<std::filesystem::path const> inputs);

/// Renames a closed file, once its bytes are on the disk.
void move_into_place(std::filesystem::path const& file, std::filesystem::path const& target);

/// A file that is written beside its target, and takes the target's name only once it is whole.
class PendingFile {
 public:
  explicit PendingFile(std::filesystem::path const& target);
  ~PendingFile();
  PendingFile(PendingFile const&) = delete;
  PendingFile& operator=(PendingFile const&) = delete;

  /// Where to write.
  [[nodiscard]] std::filesystem::path const& path() const { return temporary_; }

  /// Call it once the file is closed. Without it, the file is removed and the target stays as it was.
  void commit();

 private:
  std::filesystem::path target_, temporary_;
};

/// Writes a PendingFile through a binary stream, and commits it.
void write_file(std::filesystem::path const& target, std::function<void(std::ostream&)> const& write);

}  // namespace undertow
