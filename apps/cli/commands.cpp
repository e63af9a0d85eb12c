// The list of subcommands.
#include "apps/cli/command.hpp"

namespace undertow::cli {

Command simulate_command();
Command check_command();
Command convert_command();
Command info_command();
Command plot_command();
Command process_command();
Command hyperbolas_command();
Command migrate_command();
Command invert_command();
Command schema_command();
Command capabilities_command();

std::vector<Command> all_commands() {
  return {
      simulate_command(), check_command(),   convert_command(),      info_command(),
      plot_command(),     process_command(), hyperbolas_command(),   migrate_command(),
      invert_command(),   schema_command(),  capabilities_command(),
  };
}

}  // namespace undertow::cli
