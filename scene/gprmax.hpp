// Models in the input language of gprMax 3.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "scene/scene.hpp"

namespace undertow::scene::gprmax {

Scene read_model(std::filesystem::path const& file);

/// The materials file that goes with a file of voxels, in the order of their numbers.
std::vector<Substance> read_materials(std::filesystem::path const& file);
std::string materials_text(std::span<Substance const> materials);

}  // namespace undertow::scene::gprmax
