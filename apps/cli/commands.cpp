// The list of subcommands. Each is defined in the file of its name.
#include "apps/cli/command.hpp"

namespace undertow::cli {

std::vector<Command> all_commands() { return {}; }

}  // namespace undertow::cli
