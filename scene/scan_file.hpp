// Traces in HDF5, laid out as gprMax lays out a merged scan.
#pragma once

#include "scene/survey.hpp"
#include "storage/formats/hdf5.hpp"

namespace undertow::scene {

/// Everything but the recorded values: the grid, the antennas, their positions in each trace and their waveforms.
void write_survey_header(hdf5::Group& root, Scene const& scene, Lattice const& lattice);

/// Makes an array for samples, of the scene's precision.
void reserve_samples(hdf5::Group& root, std::string const& name, Extents const& extents, Scene const& scene);

void write_scan(std::filesystem::path const& file, Model const& model, Scan const& scan);

}  // namespace undertow::scene
