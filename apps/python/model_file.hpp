#pragma once

#include <filesystem>
#include <optional>

#include "scene/check.hpp"

namespace undertow::python {

/// Builds one scene of a model file, and issues its warnings.
scene::CheckedModel load_model(std::filesystem::path const& file, std::optional<int> traces, int number, Device device);

}  // namespace undertow::python
