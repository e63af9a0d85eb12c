#include "apps/cli/picture_file.hpp"

#include <zlib.h>

#include <cstdint>
#include <ostream>

#include "apps/cli/command.hpp"
#include "core/error.hpp"
#include "storage/formats/bytes.hpp"
#include "storage/formats/files.hpp"
#include "storage/formats/words.hpp"

namespace undertow::cli {
namespace {

std::string big_endian(std::size_t number) {
  auto const bytes = std::bit_cast<std::array<char, 4>>(byte_swapped(static_cast<std::uint32_t>(number)));
  return {bytes.begin(), bytes.end()};
}

/// PNG's chunk of UTF-8 text, which Cairo cannot write. The zeros end the key, and say: no compression, no language.
std::string text_chunk(std::string const& key, std::string const& text) {
  std::string const body = "iTXt" + key + std::string(5, '\0') + valid_utf8(text);
  return big_endian(body.size() - 4) + body +
         big_endian(crc32_z(0, reinterpret_cast<Bytef const*>(body.data()), body.size()));
}

}  // namespace

void write_picture(std::filesystem::path const& file, cairo_surface_t* picture) {
  std::string bytes;
  auto const append = [](void* all, unsigned char const* more, unsigned count) {
    static_cast<std::string*>(all)->append(reinterpret_cast<char const*>(more), count);
    return CAIRO_STATUS_SUCCESS;
  };
  cairo_status_t const status = cairo_surface_write_to_png_stream(picture, append, &bytes);
  require(status == CAIRO_STATUS_SUCCESS, file.string(), ": cannot be drawn: ", cairo_status_to_string(status));
  constexpr std::size_t signature_and_header = 33;
  bytes.insert(signature_and_header, text_chunk("undertow_version", UNDERTOW_VERSION) +
                                         text_chunk("undertow_format_version", "1") +
                                         text_chunk("undertow_command", command_line()));
  write_file(file, [&](std::ostream& stream) { stream << bytes; });
}

}  // namespace undertow::cli
