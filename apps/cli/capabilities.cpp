#include "propagators/capabilities.hpp"

#include <iostream>
#include <memory>

#include "apps/cli/command.hpp"

namespace undertow::cli {

Command capabilities_command() {
  auto const json = std::make_shared<bool>(false);
  return {"capabilities",
          "List the devices, schemes, passes, orders and kinds of storage that this build has",
          {{"--json", json.get(), "One object for each combination"}},
          [json] { std::cout << (*json ? capabilities_json() : capabilities_table()); }};
}

}  // namespace undertow::cli
