// One call of the C interface, with its arguments under the names that tide_c.h gives them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/grid.hpp"
#include "core/runtime.hpp"

namespace undertow::c_api {

/// The names are those of the passes in tide_c.h, and then of the preparations in the plan interface.
enum class Operation {
  forward,
  forward_with_storage,
  backward,
  born_forward,
  born_forward_with_storage,
  born_backward,
  born_backward_bggrad,
  born_tangent_forward_with_storage,
  background_vjp_reuse,
  prepare_material,
  prepare_source,
  source_vjp,
};

/// An argument of any of the interface's types.
union Value {
  void* pointer;
  std::int64_t integer;
  double real;

  template <class T>
  Value(T value) {  // NOLINT(google-explicit-constructor): lists of arguments convert in place
    if constexpr (std::is_pointer_v<T>) {
      pointer = const_cast<void*>(static_cast<void const*>(value));
    } else if constexpr (std::is_floating_point_v<T>) {
      real = value;
    } else {
      integer = value;
    }
  }
};

/// What a call lacks is null or zero.
struct Call {
  Scheme scheme;
  int order;
  Precision precision;
  Device device;
  Operation operation;
  std::vector<std::pair<std::string_view, Value>> arguments;  ///< of two with one name, the later counts

  [[nodiscard]] std::int64_t integer(std::string_view name) const { return find(name).integer; }
  [[nodiscard]] double real(std::string_view name) const { return find(name).real; }

  template <class T = void>
  [[nodiscard]] T* pointer(std::string_view name) const {
    return static_cast<T*>(find(name).pointer);
  }

 private:
  [[nodiscard]] Value find(std::string_view name) const {
    auto const found = std::find_if(arguments.rbegin(), arguments.rend(), [&](auto const& argument) {
      return argument.first.size() == name.size() && argument.first[0] == name[0] && argument.first == name;
    });
    return found == arguments.rend() ? Value(0) : found->second;
  }
};

/// Runs a call and waits for it. After a failure it prints the reason, keeps it for undertow_last_error(), fills
/// the outputs with NaN, and returns false.
bool execute(char const* entry, Call const& call);

/// Keeps and prints a failure that has no outputs.
void report_failure(char const* entry, char const* reason) noexcept;

}  // namespace undertow::c_api
