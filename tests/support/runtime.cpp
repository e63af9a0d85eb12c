#include "tests/support/runtime.hpp"

#include <memory>

#include "core/kokkos.hpp"

namespace undertow::test {

std::vector<Device> devices() {
  return is_built(Device::cuda) ? std::vector{Device::cpu, Device::cuda} : std::vector{Device::cpu};
}

std::vector<std::string> labels_during(std::function<void()> const& work) {
  namespace tools = Kokkos::Tools::Experimental;
  static std::vector<std::string> labels;
  labels.clear();
  auto const before = tools::get_callbacks();
  tools::set_begin_parallel_for_callback(
      [](char const* label, std::uint32_t, std::uint64_t*) { labels.emplace_back(label); });
  tools::set_push_region_callback([](char const* label) { labels.emplace_back(label); });
  tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, char const* label, void const*, std::uint64_t) { labels.emplace_back(label); });
  work();
  tools::set_callbacks(before);
  return labels;
}

std::size_t peak_bytes_during(std::function<void()> const& work) {
  namespace tools = Kokkos::Tools::Experimental;
  static std::int64_t held, peak;
  held = peak = 0;
  std::unique_ptr<tools::EventSet, void (*)(tools::EventSet*)> const restore(
      new tools::EventSet(tools::get_callbacks()), [](tools::EventSet* before) {
        tools::set_callbacks(*before);
        delete before;
      });
  tools::set_allocate_data_callback([](Kokkos::Tools::SpaceHandle, char const* label, void const*, std::uint64_t size) {
    if (std::string_view(label).starts_with("undertow")) peak = std::max(peak, held += size);
  });
  tools::set_deallocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, char const* label, void const*, std::uint64_t size) {
        if (std::string_view(label).starts_with("undertow")) held -= size;
      });
  work();
  return peak;
}

}  // namespace undertow::test
