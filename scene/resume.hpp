// What long runs need in order to go on after they were stopped.
#pragma once

#include "scene/scene.hpp"
#include "storage/formats/hdf5.hpp"

namespace undertow::scene {

/// Changes if anything does that the results follow from: the job's text, the files that it names, or the program.
std::string fingerprint(std::string const& text, Scene const& scene);

/// Where unfinished work is kept, until the file of this name is whole.
std::filesystem::path partial_file(std::filesystem::path const& file);

/// Writes unfinished work, under the fingerprint of its job.
void write_partial(std::filesystem::path const& file, std::string_view format, std::string const& fingerprint,
                   std::function<void(hdf5::Group&)> const& fill);

[[noreturn]] void refuse_partial(std::filesystem::path const& work);

/// Reads a file of the unfinished `work`, which is that file or its folder. Refuses the work of another job. An Error
/// from `read` is told as damage.
void read_partial(std::filesystem::path const& file, std::filesystem::path const& work, std::string const& fingerprint,
                  std::function<void(hdf5::Group const&)> const& read);

}  // namespace undertow::scene
