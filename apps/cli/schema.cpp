#include <iostream>

#include "apps/cli/command.hpp"
#include "scene/job.hpp"

namespace undertow::cli {

Command schema_command() {
  return {"schema", "Print the JSON Schema of jobs", {}, [] { std::cout << scene::job_schema(); }};
}

}  // namespace undertow::cli
