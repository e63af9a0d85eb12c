// Where the antennas were for each trace of an instrument's file.
#pragma once

#include "scene/scene.hpp"

namespace undertow::imaging {

struct Station {
  scene::Vector source, receiver;
  double weight = 1;
};

/// Reads a table with a row for each trace, or MALA's list of gathers (.tlf). A coordinate that a table leaves out is
/// that of `usual`.
std::vector<Station> read_geometry(scene::MeasuredData const& data, Station const& usual, std::size_t traces);

}  // namespace undertow::imaging
