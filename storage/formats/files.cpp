#include "storage/formats/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <set>

#include "core/error.hpp"
#include "storage/formats/words.hpp"

namespace undertow {

namespace fs = std::filesystem;

InputFile::InputFile(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  size_ = fs::file_size(path_, error);
  require(!error, path_.string(), ": cannot be read: ", error.message());
  stream_.open(path_, std::ios::binary);
  if (!stream_) fail(path_.string(), ": cannot be read: ", std::strerror(errno));
}

std::string InputFile::read(std::size_t offset, std::size_t count) {
  std::string bytes(std::min(count, size_ - std::min(offset, size_)), '\0');
  stream_.seekg(static_cast<std::streamoff>(offset));
  if (!stream_.read(bytes.data(), std::ssize(bytes))) fail(path_.string(), ": cannot be read: ", std::strerror(errno));
  return bytes;
}

std::string read_bytes(fs::path const& path) {
  InputFile file(path);
  return file.read(0, file.size());
}

std::string read_text(fs::path const& path) {
  std::error_code unreadable;
  std::uintmax_t const size = fs::file_size(path, unreadable);
  require(unreadable || size <= most_text_bytes, path.string(), ": has ", size >> 20, " MiB, and a text may have ",
          most_text_bytes >> 20);
  std::string text = read_bytes(path);
  require(text.find('\0') == std::string::npos, path.string(),
          ": is not UTF-8 text; if it is UTF-16, save it as UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

bool has_extension(fs::path const& file, std::string_view extension) {
  return lower_case(file.extension().native()) == extension;
}

namespace {

/// The names of the pending files, where a signal handler may read them.
std::array<std::atomic<char const*>, 8> pending_names;

void replace_pending_name(char const* old_name, char const* new_name) {
  for (std::atomic<char const*>& slot : pending_names) {
    if (char const* expected = old_name; slot.compare_exchange_strong(expected, new_name)) return;
  }
}

/// Removes what a PendingFile of one of the targets left when its process was killed.
void remove_abandoned(fs::path const& folder, std::set<fs::path> const& targets) {
  std::error_code unreadable;
  for (fs::path const& file : fs::directory_iterator(folder, unreadable)) {
    std::string const target = file.stem().stem(), number = file.stem().extension();
    if (file.extension() != ".tmp" || !target.starts_with('.') || !targets.contains(folder / target.substr(1)))
      continue;
    pid_t const writer = number.empty() ? 0 : parse_integer(number.substr(1)).value_or(0);
    if (writer > 0 && kill(writer, 0) != 0 && errno == ESRCH) fs::remove(file, unreadable);
  }
}

}  // namespace

void require_outputs(std::span<fs::path const> outputs, std::span<fs::path const> inputs) {
  std::set<fs::path> seen;
  for (fs::path const& output : outputs) {
    if (output.empty()) continue;
    for (fs::path const& input : inputs) {
      std::error_code absent;
      require(!fs::equivalent(output, input, absent), output.string(), ": is an input, and will not be overwritten");
    }
    require(seen.insert(fs::weakly_canonical(fs::absolute(output))).second, output.string(),
            ": is named for two outputs");
    PendingFile const trial(output);
  }
  std::set<fs::path> folders;
  for (fs::path const& target : seen) folders.insert(target.parent_path());
  for (fs::path const& folder : folders) remove_abandoned(folder, seen);
}

PendingFile::PendingFile(fs::path const& target) : target_(fs::weakly_canonical(fs::absolute(target))) {
  require(!fs::exists(target_) || fs::is_regular_file(target_), target.string(), ": is not a regular file");
  temporary_ = target_.parent_path() / fmt::format(".{}.{}.tmp", target_.filename().string(), getpid());
  if (!std::ofstream(temporary_)) fail(target.string(), ": cannot be written: ", std::strerror(errno));
  replace_pending_name(nullptr, temporary_.c_str());
}

PendingFile::~PendingFile() {
  unlink(temporary_.c_str());
  replace_pending_name(temporary_.c_str(), nullptr);
}

void PendingFile::commit() { move_into_place(temporary_, target_); }

void PendingFile::remove_all() noexcept {
  for (char const* const name : pending_names) {
    if (name != nullptr) unlink(name);
  }
}

void sync_file(fs::path const& file, fs::path const& known_as) {
  int const descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  int const error = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  require(error == 0, known_as.string(), ": cannot be written: ", std::strerror(error));
}

void move_into_place(fs::path const& file, fs::path const& target) {
  sync_file(file, target);
  fs::rename(file, target);
}

void write_file(fs::path const& target, std::function<void(std::ostream&)> const& write) {
  PendingFile pending(target);
  std::ofstream stream(pending.path(), std::ios::binary);
  write(stream);
  stream.close();
  if (stream.fail()) fail(target.string(), ": cannot be written: ", std::strerror(errno));
  pending.commit();
}

}  // namespace undertow
