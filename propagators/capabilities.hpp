// The one table of what this build can run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/grid.hpp"
#include "core/runtime.hpp"

namespace undertow {

struct Capability {
  Scheme scheme;
  int order;
  Precision precision;
  Device device;
  std::string_view pass;

  /// Where the pass can keep or find its snapshots: of none, device, host and disk.
  std::vector<std::string_view> storage;
  bool bfloat16;
};

std::vector<Capability> capabilities();

/// An array of objects with the keys family, order, precision, device, pass, storage and bfloat16.
std::string capabilities_json();

/// For people: the rows that differ only in order and precision are joined.
std::string capabilities_table();

}  // namespace undertow
