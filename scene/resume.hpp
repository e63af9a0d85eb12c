// What long runs need in order to go on after they were stopped.
#pragma once

#include "scene/scene.hpp"

namespace undertow::scene {

/// Changes if anything does that the results follow from: the job's text, the files that it names, or the program.
std::string fingerprint(std::string const& text, Scene const& scene);

/// Where unfinished work is kept, until the file of this name is whole.
std::filesystem::path partial_file(std::filesystem::path const& file);

}  // namespace undertow::scene
