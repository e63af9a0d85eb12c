#pragma once

#include <cairo.h>

#include <filesystem>

namespace undertow::cli {

/// Writes a PNG file that notes the program's version and the command that drew it.
void write_picture(std::filesystem::path const& file, cairo_surface_t* picture);

}  // namespace undertow::cli
