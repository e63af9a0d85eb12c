// The flat entry points. Each only names its arguments.
#include <initializer_list>

#include "propagators/c_api/call.hpp"
#include "propagators/c_api/tide_c.h"
#include "propagators/capabilities.hpp"

namespace undertow::c_api {
namespace {

constexpr Scheme scheme_tm = Scheme::tm, scheme_3d = Scheme::em3d;

void enter(char const* entry, Call call, char const* const* names, std::initializer_list<Value> values) noexcept {
  try {
    call.arguments.reserve(values.size());
    for (Value const& value : values) call.arguments.emplace_back(*names++, value);
    execute(entry, call);
  } catch (std::exception const& failure) {
    report_failure(entry, failure.what());
  }
}

}  // namespace

#define TIDE_NAME(type, name) , #name
#define TIDE_VALUE(type, name) , name
#define TIDE_DEFINE(family, order, real, pass, where)                                                        \
  extern "C" TIDE_PROTOTYPE(family, order, real, pass, where) {                                              \
    static constexpr char const* names[] = {"ca" TIDE_##family##_##pass(TIDE_NAME, real)};                   \
    enter(__func__, {scheme_##family, order, precision_of<real>, Device::where, Operation::pass, {}}, names, \
          {ca TIDE_##family##_##pass(TIDE_VALUE, real)});                                                    \
  }

TIDE_ENTRY_POINTS(TIDE_DEFINE, cpu)
#ifdef UNDERTOW_HAS_CUDA
TIDE_ENTRY_POINTS(TIDE_DEFINE, cuda)
#endif

extern "C" char const* undertow_capabilities() {
  static std::string const json = capabilities_json();
  return json.c_str();
}

extern "C" char const* tide_cuda_arches() { return UNDERTOW_CUDA_ARCHES; }

}  // namespace undertow::c_api
