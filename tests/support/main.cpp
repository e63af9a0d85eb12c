#define CATCH_CONFIG_RUNNER
#include "tests/support/catch.hpp"

#include <cstdlib>

#include "core/error.hpp"
#include "core/runtime.hpp"
#include "tests/support/files.hpp"

namespace undertow::test {

std::optional<std::filesystem::path> public_data(std::filesystem::path const& relative) {
  char const* const folder = std::getenv("UNDERTOW_TEST_DATA");
  std::filesystem::path path = std::filesystem::path(folder != nullptr ? folder : UNDERTOW_TEST_DATA) / relative;
  if (std::filesystem::exists(path)) return path;
  WARN("skipped: " << path << " is absent");
  return std::nullopt;
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "undertow-XXXXXX";
  require(mkdtemp(pattern.data()) != nullptr, "cannot make ", pattern);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace undertow::test

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  undertow::Runtime const runtime;
  return Catch::Session().run(argc, argv);
}
