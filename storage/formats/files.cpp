#include "storage/formats/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstring>
#include <fstream>
#include <set>

#include "core/error.hpp"

namespace undertow {

namespace fs = std::filesystem;

std::string read_bytes(fs::path const& path) {
  std::error_code error;
  std::uintmax_t const size = fs::file_size(path, error);
  require(!error, path.string(), ": cannot be read: ", error.message());
  std::ifstream file(path, std::ios::binary);
  std::string bytes(size, '\0');
  if (!file.read(bytes.data(), static_cast<std::streamsize>(size))) {
    fail(path.string(), ": cannot be read: ", std::strerror(errno));
  }
  return bytes;
}

std::string read_text(fs::path const& path) {
  std::string text = read_bytes(path);
  require(text.find('\0') == std::string::npos, path.string(),
          ": is not UTF-8 text; if it is UTF-16, save it as UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

std::string valid_utf8(std::string_view text) {
  std::string input(text);
  std::string output(text.size(), '\0');
  char* from = input.data();
  char* to = output.data();
  std::size_t unread = input.size();
  std::size_t room = output.size();
  iconv_t converter = iconv_open("UTF-8//IGNORE", "UTF-8");
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  output.resize(output.size() - room);
  return output;
}

namespace {

/// Removes what a PendingFile of one of the targets left when its process was killed.
void remove_abandoned(fs::path const& folder, std::set<fs::path> const& targets) {
  std::error_code unreadable;
  for (fs::path const& file : fs::directory_iterator(folder, unreadable)) {
    std::string const target = file.stem().stem(), number = file.stem().extension();
    if (file.extension() != ".tmp" || !target.starts_with('.') || !targets.contains(folder / target.substr(1)))
      continue;
    pid_t writer = 0;
    char const* const end = number.data() + number.size();
    bool const is_ours = !number.empty() && std::from_chars(number.data() + 1, end, writer).ptr == end && writer > 0;
    if (is_ours && kill(writer, 0) != 0 && errno == ESRCH) fs::remove(file, unreadable);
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
}

PendingFile::~PendingFile() {
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void PendingFile::commit() {
  move_into_place(temporary_, target_);
  temporary_.clear();
}

void move_into_place(fs::path const& file, fs::path const& target) {
  int const descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  int const error = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  require(error == 0, target.string(), ": cannot be written: ", std::strerror(error));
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
