#include "propagators/c_api/call.hpp"

#include <unistd.h>

#include <cfenv>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <future>
#include <mutex>
#include <queue>
#include <thread>
#include <utility>

#include "core/error.hpp"
#include "propagators/c_api/device.hpp"
#include "propagators/c_api/tide_c.h"

namespace undertow::c_api {
namespace {

thread_local bool on_engine_thread = false;

/// Every call is computed on one thread of the library's own, one call at a time. Kokkos wants to be called from
/// the thread that started it, and the caller's floating-point mode and OpenMP settings are never touched.
class EngineThread {
 public:
  /// Lives as long as the process.
  static EngineThread& instance() {
    static EngineThread& thread = *new EngineThread;
    return thread;
  }

  [[nodiscard]] bool is_alive() const { return getpid() == process_; }

  void run(std::function<void()> work) {
    require(is_alive(),
            "the library was in use before this process was forked, and its threads are gone; "
            "start worker processes with `spawn`");
    std::packaged_task<void()> task(std::move(work));
    std::future<void> done = task.get_future();
    {
      std::scoped_lock const lock(mutex_);
      tasks_.push(std::move(task));
    }
    posted_.notify_one();
    done.get();
  }

 private:
  EngineThread() {
    std::thread([this] {
      on_engine_thread = true;
      std::fesetenv(FE_DFL_ENV);
      for (;;) next_task()();
    }).detach();
  }

  std::packaged_task<void()> next_task() {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [&] { return !tasks_.empty(); });
    std::packaged_task<void()> task = std::move(tasks_.front());
    tasks_.pop();
    return task;
  }

  pid_t process_ = getpid();
  std::mutex mutex_;
  std::condition_variable posted_;
  std::queue<std::packaged_task<void()>> tasks_;
};

// Not a string, so that keeping a failure to allocate needs no allocation.
thread_local char last_error[1024];

}  // namespace

// Registered after CUDA has started, so that it runs before CUDA ends.
void shut_down_at_exit() {
  std::atexit([] {
    if (EngineThread::instance().is_alive() && !on_engine_thread) EngineThread::instance().run(shut_down);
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
    EngineThread::instance().run([&] { compute(call); });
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
