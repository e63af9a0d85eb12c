// The list of subcommands.
#include "apps/cli/command.hpp"

namespace undertow::cli {

Command simulate_command();
Command check_command();
Command convert_command();
Command schema_command();

std::vector<Command> all_commands() {
  return {
      simulate_command(),
      check_command(),
      convert_command(),
      schema_command(),
  };
}

}  // namespace undertow::cli
