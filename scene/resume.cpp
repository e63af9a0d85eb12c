#include "scene/resume.hpp"

#include <fmt/core.h>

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
    if (input != scene.inputs.front()) add(read_bytes(input));
  }
  return fmt::format("{:016x} {} {}", hash, scene.trace_count(), UNDERTOW_VERSION);
}

fs::path partial_file(fs::path const& file) { return fs::path(file) += ".partial"; }

}  // namespace undertow::scene
