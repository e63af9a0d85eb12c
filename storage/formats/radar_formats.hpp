// One reader or writer for each format. Use them through radargram.hpp, which checks what they return.
#pragma once

#include "storage/formats/radargram.hpp"

namespace undertow {

Radargram read_dzt(std::filesystem::path const& file, std::string const& channel);
Radargram read_mala(std::filesystem::path const& file);
Radargram read_dt1(std::filesystem::path const& file);
Radargram read_segy(std::filesystem::path const& file);
Radargram read_hdf5_radargram(std::filesystem::path const& file, std::string const& channel);

std::vector<std::string> write_segy(std::filesystem::path const& file, Radargram const& radargram);
void write_hdf5_radargram(std::filesystem::path const& file, Radargram const& radargram);

inline constexpr double foot = 0.3048;

}  // namespace undertow
