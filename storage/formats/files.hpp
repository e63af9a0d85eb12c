// Reading whole files, and writing so that a failure loses nothing.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace undertow {

/// A regular file, to be read in pieces.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Fewer where the file ends.
  std::string read(std::size_t offset, std::size_t count);

 private:
  std::filesystem::path path_;
  std::size_t size_;
  std::ifstream stream_;
};

/// The bytes of a regular file.
std::string read_bytes(std::filesystem::path const& path);

constexpr std::size_t most_text_bytes = std::size_t{256} << 20;

/// The text of a UTF-8 file of at most that size, without its byte-order mark.
std::string read_text(std::filesystem::path const& path);

/// Whatever the letter case. `extension` is in lower case, with its dot.
bool has_extension(std::filesystem::path const& file, std::string_view extension);

/// Refuses outputs that name an input or each other, or that cannot be written. Call it before any long work.
/// Empty paths are passed over. It clears away what a killed run left of the same outputs.
void require_outputs(std::span<std::filesystem::path const> outputs, std::span<std::filesystem::path const> inputs);

/// Waits until the file's bytes are on the disk. A failure is told of `known_as`.
void sync_file(std::filesystem::path const& file, std::filesystem::path const& known_as);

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

  /// For the handler of a signal that ends the program: removes the files that are being written.
  static void remove_all() noexcept;

 private:
  std::filesystem::path target_, temporary_;
};

/// Writes a PendingFile through a binary stream, and commits it.
void write_file(std::filesystem::path const& target, std::function<void(std::ostream&)> const& write);

}  // namespace undertow
