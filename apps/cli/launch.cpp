#include "apps/cli/launch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#ifdef UNDERTOW_MPI
#include "core/mpi_ranks.hpp"
#endif

namespace undertow::cli {
namespace {

constexpr char const* way_out = "for processes that each work alone, set UNDERTOW_ALONE=1";

int number_in(char const* variable) {
  char const* const text = std::getenv(variable);
  return text != nullptr ? std::atoi(text) : 0;
}

/// As Open MPI's launcher says, or MPICH's, or srun with PMI or PMIx.
int launched_processes() {
  if (number_in("UNDERTOW_ALONE") != 0) return 1;
  if (int const count = std::max(number_in("OMPI_COMM_WORLD_SIZE"), number_in("PMI_SIZE")); count > 0) return count;
  return std::getenv("PMIX_RANK") != nullptr ? number_in("SLURM_STEP_NUM_TASKS") : 1;
}

}  // namespace

void on_all_ranks(std::function<void(Ranks const&)> const& body) {
  int const launched = launched_processes();
  if (launched <= 1) return body(Ranks::alone());
#ifdef UNDERTOW_MPI
  MpiRanks const ranks;
  try {
    require(ranks.size() == launched, launched, " processes were launched, but MPI sees ", ranks.size(),
            ": use the launcher of the MPI that this program was built with; ", way_out);
    body(ranks);
  } catch (std::exception const& error) {
    ranks.fail_all(explain(error));
  }
#else
  fail(launched, " processes were launched, but this build has no MPI (see docs/clusters.md); ", way_out);
#endif
}

void require_same_job(Ranks const& ranks, std::string_view job) {
  auto const hash = static_cast<double>(std::hash<std::string_view>()(job));
  require(ranks.from_first(hash) == hash, "the ranks were given different jobs; ", way_out);
}

Option slabs_option(int& count) {
  return {"--slabs", &count, "Under mpirun, cut a 3D grid among this many ranks; further ranks share the shots"};
}

std::string summary(Ranks const& ranks, scene::Lattice const& lattice) {
  if (ranks.size() == 1) return {};
  int const slabs = lattice.slabs().size();
  std::string const cut = fmt::format(", in {} slabs along {}", slabs, scene::axis_letter(lattice.model_axis(0)));
  return fmt::format("Ranks       {}{}; the first has {} CPU thread{}\n", ranks.size(), slabs > 1 ? cut : "",
                     host_threads(), host_threads() == 1 ? "" : "s");
}

}  // namespace undertow::cli
