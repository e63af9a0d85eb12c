// The option that chooses where a command computes.
#pragma once

#include <string>
#include <utility>

#include "apps/cli/command.hpp"
#include "core/runtime.hpp"

namespace undertow::cli {

struct DeviceInput {
  std::string choice{name(Device::cpu)};

  Option option(std::string help) {
    return {"--device", &choice, std::move(help), {std::string(name(Device::cpu)), std::string(name(Device::cuda))}};
  }

  [[nodiscard]] Device device() const { return choice == name(Device::cuda) ? Device::cuda : Device::cpu; }
};

}  // namespace undertow::cli
