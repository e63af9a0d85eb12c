// VTK's XML files, which ParaView opens, with their arrays appended as raw bytes.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace undertow::vtk {

/// Values for each cell or line.
struct Values {
  char const* name;
  int components;
  std::variant<std::span<float const>, std::span<std::int8_t const>, std::span<std::uint32_t const>,
               std::span<std::int64_t const>>
      data;
};

/// What holds for the whole file.
struct Notes {
  std::vector<std::pair<char const*, std::vector<std::string>>> texts;
  std::optional<double> time;
};

/// A box of equal cells, stored with x fastest.
struct Image {
  std::array<int, 3> cells{};
  std::array<double, 3> origin{}, spacing{};
};

/// Writes a .vti file.
void write_image(std::filesystem::path const& file, Image const& image, std::vector<Values> const& arrays,
                 Notes const& notes);

/// Writes a .vtp file. Each point is three numbers, and each line two indices of points.
void write_lines(std::filesystem::path const& file, std::span<float const> points, std::span<std::int64_t const> ends,
                 std::vector<Values> const& arrays, Notes const& notes);

}  // namespace undertow::vtk
