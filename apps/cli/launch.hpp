// Commands that share their work when mpirun or srun has started several of this program.
#pragma once

#include <string_view>

#include "apps/cli/command.hpp"
#include "core/ranks.hpp"
#include "scene/lattice.hpp"

namespace undertow::cli {

/// Calls the body with the launcher's ranks, or with one alone; then MPI is never started. What the body throws on
/// any rank ends them all.
void on_all_ranks(std::function<void(Ranks const&)> const& body);

/// Ranks that a script has given different work would mix their results. `job` is any text that tells jobs apart.
void require_same_job(Ranks const& ranks, std::string_view job);

Option slabs_option(int& count);

/// A line on the ranks, their slabs and their threads, or nothing for one alone. Needs a running Runtime.
std::string summary(Ranks const& ranks, scene::Lattice const& lattice);

}  // namespace undertow::cli
