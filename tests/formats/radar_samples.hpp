// Small instrument files, built byte by byte.
#pragma once

#include <algorithm>
#include <cstring>
#include <fstream>
#include <string>

#include "storage/formats/radargram.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace undertow::test {

struct Bytes {
  std::string text{};
  bool big_endian = false;

  template <class T>
  Bytes& put(std::size_t offset, T value) {
    text.resize(std::max(text.size(), offset + sizeof(T)));
    std::memcpy(&text[offset], &value, sizeof(T));
    if (big_endian) std::reverse(&text[offset], &text[offset] + sizeof(T));
    return *this;
  }

  template <class T>
  Bytes& append(T value) {
    return put(text.size(), value);
  }
};

/// Every sample file has 3 traces of 4 samples, with these values.
inline int sample_value(int trace, int sample, int channel = 0) { return 40 * channel + 10 * trace + sample - 12; }

inline void check_samples(Radargram const& radargram, int traces = 3, int channel = 0) {
  std::vector<float> expected(4 * traces);
  for (int n = 0; n < 4 * traces; ++n) expected[n] = static_cast<float>(sample_value(n / 4, n % 4, channel));
  CHECK(radargram.samples == 4);
  CHECK(radargram.values == expected);
}

inline std::string all_warnings(Radargram const& radargram) {
  std::string text;
  for (std::string const& warning : radargram.warnings) text.append(warning).push_back('\n');
  return text;
}

class RadarFolder : public TemporaryFolder {
 public:
  std::filesystem::path write(std::string const& name, std::string const& bytes) const {
    std::ofstream(*this / name, std::ios::binary) << bytes;
    return *this / name;
  }

  [[nodiscard]] Radargram read(std::string const& name, std::string const& bytes,
                               std::string const& channel = {}) const {
    return read_radargram(write(name, bytes), channel);
  }
};

}  // namespace undertow::test
