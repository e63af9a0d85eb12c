// libFuzzer's entry point. It fuzzes the parser that the variable UNDERTOW_PARSER names, in the working folder.
#include <csignal>
#include <cstdint>
#include <cstdlib>

#include "core/runtime.hpp"
#include "tests/fuzz/parsers.hpp"

// A small machine of one thread, in place of Kokkos, which the parsers do not need.
std::size_t undertow::available_memory(Device) { return std::size_t{1} << 30; }

void undertow::for_each_on_host(char const*, std::size_t count, std::function<void(std::size_t)> const& body) {
  for (std::size_t item = 0; item < count; ++item) body(item);
}

// NOLINTBEGIN(readability-identifier-naming)

/// When the CPU time is up, asks libFuzzer to print its figures and end with success.
extern "C" int LLVMFuzzerInitialize(int*, char***) {
  std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  static char const* const parser = std::getenv("UNDERTOW_PARSER");
  undertow::test::parse(parser, {reinterpret_cast<char const*>(data), size}, ".");
  return 0;
}

// NOLINTEND(readability-identifier-naming)
