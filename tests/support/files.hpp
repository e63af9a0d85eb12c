#pragma once

#include <filesystem>
#include <optional>

namespace undertow::test {

/// A file or folder of the public data, found through the variable UNDERTOW_TEST_DATA or the CMake setting of that
/// name. Where it is absent, says that the test is skipped.
std::optional<std::filesystem::path> public_data(std::filesystem::path const& relative);

/// An empty folder that goes when the test ends.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(TemporaryFolder const&) = delete;
  TemporaryFolder& operator=(TemporaryFolder const&) = delete;

  [[nodiscard]] std::filesystem::path const& path() const { return path_; }
  std::filesystem::path operator/(std::filesystem::path const& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace undertow::test
