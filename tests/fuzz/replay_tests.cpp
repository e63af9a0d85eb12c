#include "storage/formats/files.hpp"
#include "tests/fuzz/parsers.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace undertow::test {

TEST_CASE("the fuzzers' seeds and findings are read if their names begin with 'good', and otherwise refused") {
  int inputs = 0;
  for (std::filesystem::path const& file : std::filesystem::recursive_directory_iterator(UNDERTOW_INPUTS)) {
    if (is_directory(file)) continue;
    CAPTURE(file);
    CHECK(parse(file.parent_path().filename().native(), read_bytes(file), TemporaryFolder().path()) ==
          file.filename().native().starts_with("good"));
    ++inputs;
  }
  CHECK(inputs > 0);
}

}  // namespace undertow::test
