// Traces in HDF5, laid out as gprMax lays out a merged scan.
#pragma once

#include "scene/survey.hpp"
#include "storage/formats/hdf5.hpp"

namespace undertow::scene {

/// Everything but the recorded values: the grid, the antennas, their positions in each trace and their waveforms.
void write_survey_header(hdf5::Group& root, Scene const& scene, Lattice const& lattice);

void write_scan(std::filesystem::path const& file, Model const& model, Scan const& scan);

}  // namespace undertow::scene
