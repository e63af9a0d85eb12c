#pragma once

#include <filesystem>

#include "storage/formats/array.hpp"

namespace undertow {

/// A NumPy file of floats, integers or booleans, in either byte order and either layout.
Array<double> read_npy(std::filesystem::path const& file, Selection const& select = {});

}  // namespace undertow
