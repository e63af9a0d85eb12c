#include "imaging/inversion/state.hpp"

#include "core/error.hpp"
#include "scene/resume.hpp"

namespace undertow::imaging {
namespace {

/// Calls visit(name, vector) for each array of numbers but the optimiser's memory.
void each_array(auto& state, auto const& visit) {
  visit("start_epsilon", state.start.permittivity);
  visit("start_sigma", state.start.conductivity);
  visit("wavelets", state.wavelets);
  visit("factors", state.factors);
  visit("x", state.search.x);
  visit("gradient", state.search.gradient);
  visit("misfit", state.misfits);
  visit("stage", state.stages);
}

std::string memory_name(std::size_t n) { return "memory_" + std::to_string(n); }

std::string checksum(InversionState const& state) {
  std::size_t sum = std::hash<double>()(state.search.value);
  auto const add = [&](char const* /*name*/, auto const& values) {
    auto const bytes = std::as_bytes(std::span(values));
    sum = 31 * sum + std::hash<std::string_view>()({reinterpret_cast<char const*>(bytes.data()), bytes.size()});
  };
  each_array(state, add);
  for (std::vector<double> const& values : state.search.memory) add("", values);
  return std::to_string(sum);
}

InversionState read_state(hdf5::Group const& root, std::filesystem::path const& file) {
  InversionState state;
  each_array(state, [&]<class T>(char const* name, std::vector<T>& values) {
    if (root.has(name)) values = root.read<T>(name).values;
  });
  state.search.value = root.number("value");
  for (std::size_t n = 0; root.has(memory_name(n)); ++n) {
    state.search.memory.push_back(root.read<double>(memory_name(n)).values);
  }
  require(root.text("checksum") == checksum(state), file.string(), ": is not as it was written");
  return state;
}

}  // namespace

StateFile::StateFile(std::filesystem::path file, std::string fingerprint)
    : file_(std::move(file)), fingerprint_(std::move(fingerprint)) {}

std::optional<InversionState> StateFile::load() const {
  if (file_.empty() || !std::filesystem::exists(file_)) return std::nullopt;
  InversionState state;
  scene::read_partial(file_, file_, fingerprint_, [&](hdf5::Group const& root) { state = read_state(root, file_); });
  return state;
}

void StateFile::save(InversionState const& state) {
  if (file_.empty()) return;
  wait();
  copy_ = state;
  saving_ = std::async(std::launch::async, [this, &state = copy_] {
    scene::write_partial(file_, "unfinished inversion", fingerprint_, [&](hdf5::Group& root) {
      auto const write = [&](std::string const& name, auto const& values) {
        if (!values.empty()) root.write(name, {values.size()}, values);
      };
      root.set_text("checksum", checksum(state));
      root.set_number("value", state.search.value);
      each_array(state, write);
      for (std::size_t n = 0; n < state.search.memory.size(); ++n) write(memory_name(n), state.search.memory[n]);
    });
  });
}

void StateFile::wait() {
  if (saving_.valid()) saving_.get();
}

}  // namespace undertow::imaging
