#include "scene/resume.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "storage/formats/files.hpp"

namespace undertow::scene {

namespace fs = std::filesystem;

// The hash is FNV-1a.
std::string fingerprint(std::string const& text, Scene const& scene) {
  std::uint64_t hash = 0xcbf29ce484222325;
  auto const add = [&](std::string const& bytes) {
    for (unsigned char const byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
  };
  add(text);
  for (fs::path const& input : input_files(scene)) {
    if (input == scene.inputs.front()) continue;
    constexpr std::size_t piece = 1 << 20;
    InputFile file(input);
    for (std::size_t offset = 0; offset < file.size(); offset += piece) add(file.read(offset, piece));
  }
  return fmt::format("{:016x} {} {}", hash, scene.trace_count(), UNDERTOW_VERSION);
}

fs::path partial_file(fs::path const& file) { return fs::path(file) += ".partial"; }

void write_partial(fs::path const& file, std::string_view format, std::string const& fingerprint,
                   std::function<void(hdf5::Group&)> const& fill) {
  hdf5::Group::write_file(file, format, 1, [&](hdf5::Group& root) {
    root.set_text("undertow_fingerprint", fingerprint);
    fill(root);
  });
}

void refuse_partial(fs::path const& work) {
  fail(work.string(), ": is the unfinished work of another job or version; delete it, or name another output");
}

void read_partial(fs::path const& file, fs::path const& work, std::string const& fingerprint,
                  std::function<void(hdf5::Group const&)> const& read) {
  if (fs::is_directory(file)) refuse_partial(work);
  try {
    hdf5::Group const root = hdf5::Group::open(file);
    if (root.text("undertow_fingerprint") == fingerprint) return read(root);
  } catch (Error const& error) {
    fail(error.what(), "; unless another run is using it, delete this damaged file");
  }
  refuse_partial(work);
}

}  // namespace undertow::scene
