#include "propagators/c_api/call.hpp"

#include <cstdio>
#include <cstdlib>

#include "core/engine_thread.hpp"
#include "propagators/c_api/device.hpp"
#include "propagators/c_api/tide_c.h"

namespace undertow::c_api {
namespace {

// Not a string, so that keeping a failure to allocate needs no allocation.
thread_local char last_error[1024];

}  // namespace

// Registered after CUDA has started, so that it runs before CUDA ends.
void shut_down_at_exit() {
  std::atexit([] {
    if (EngineThread::instance().is_alive() && !EngineThread::is_current()) EngineThread::instance().run(shut_down);
  });
}

void report_failure(char const* entry, char const* reason) noexcept {
  std::snprintf(last_error, sizeof last_error, "%s: %s", entry, reason);
  std::fprintf(stderr, "undertow: %s\n", last_error);
}

bool execute(char const* entry, Call const& call) {
  last_error[0] = '\0';
  try {
    await_caller(call);
    if (EngineThread& thread = EngineThread::instance(); needs_engine_thread(call) || !thread.is_alive()) {
      thread.run([&] { compute(call); });
    } else {
      compute(call);
    }
    return true;
  } catch (std::bad_alloc const&) {
    report_failure(entry, "not enough memory");
  } catch (std::exception const& failure) {
    report_failure(entry, failure.what());
  }
  for (Extent const& extent : outputs_of(call)) fill_with_nan(call, extent);
  return false;
}

extern "C" char const* undertow_last_error() { return last_error[0] == '\0' ? nullptr : last_error; }

}  // namespace undertow::c_api
