// Where a history is kept, in memory or files that the caller owns.
#pragma once

#include <array>
#include <string>

namespace undertow {

enum class Residence { device, host, disk };

/// Equal slots, one after the other: in memory, or for the disk in a file.
struct StoredArray {
  void* memory = nullptr;
  std::string path;

  [[nodiscard]] bool exists() const { return memory != nullptr || !path.empty(); }
};

/// The components of E, and then those of its curl.
struct StoredArrays {
  static constexpr int count = 6, first_curl = 3;

  Residence residence = Residence::device;  ///< host memory should be pinned
  std::array<StoredArray, count> arrays;
};

}  // namespace undertow
