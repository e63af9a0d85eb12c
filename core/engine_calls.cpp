#include "core/engine_calls.hpp"

#include <atomic>
#include <cstdlib>
#include <utility>

#include "core/engine_thread.hpp"
#include "core/error.hpp"
#include "core/runtime.hpp"

namespace undertow::engine {
namespace {

/// Unwinds the work. The callback's exception stays with the caller, since ending it may take an interpreter's lock.
struct Abandoned {};

/// What passes between a caller and the engine's thread.
class Call {
 public:
  std::exception_ptr raised;

  void ask(std::function<void()> const& callback) {
    std::unique_lock lock(mutex_);
    request_ = &callback;
    changed_.notify_one();
    changed_.wait(lock, [&] { return request_ == nullptr; });
  }

  void finish() {
    std::scoped_lock const lock(mutex_);
    finished_ = true;
    changed_.notify_one();
  }

  /// Null once the work has ended.
  std::function<void()> const* next_request(Caller const& caller) {
    std::function<void()> const* request = nullptr;
    caller.wait([&] {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return finished_ || request_ != nullptr; });
      request = request_;
    });
    return request;
  }

  void answer() {
    std::scoped_lock const lock(mutex_);
    request_ = nullptr;
    changed_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> const* request_ = nullptr;
  bool finished_ = false;
};

// The engine's thread alone uses these two.
Runtime* runtime = nullptr;
Call* current_call = nullptr;

std::atomic<int> gpu_in_use = 0, open_calls = 0;
std::atomic<bool> has_ended = false;
thread_local bool in_callback = false;

// An open call is a daemon thread's, or one whose callback has called exit(). The engine may be waiting for it.
void end_runtime() {
  has_ended = true;
  if (open_calls == 0 && EngineThread::instance().is_alive()) EngineThread::instance().run([] { delete runtime; });
}

void start_runtime(int threads, int gpu) {
  runtime = new Runtime(threads, gpu);
  gpu_in_use = gpu;
  std::atexit(end_runtime);  // registered after CUDA has started, so that it runs before CUDA ends
}

void serve(std::function<void()> const& work, Caller const& caller) {
  require(!in_callback, "a callback cannot start more work, since the engine is waiting for it");
  require(!has_ended, "the process is ending");
  Call call;
  std::packaged_task<void()> task(work);
  std::future<void> const posted = EngineThread::instance().post([&] {
    current_call = &call;
    task();
    call.finish();
  });
  ++open_calls;
  while (std::function<void()> const* const callback = call.next_request(caller)) {
    in_callback = true;
    try {
      caller.run(*callback);
    } catch (...) {
      call.raised = std::current_exception();
    }
    in_callback = false;
    call.answer();
  }
  posted.wait();
  --open_calls;
  if (call.raised) std::rethrow_exception(call.raised);
  task.get_future().get();
}

}  // namespace

void start(int threads, int gpu, Caller const& caller) {
  auto const work = [&] {
    require(runtime == nullptr, "start() must come before all other work, and only once");
    start_runtime(threads, gpu);
  };
  serve(work, caller);
}

int bound_gpu() { return gpu_in_use; }

void compute(std::function<void()> const& work, Caller const& caller) {
  auto const started_work = [&] {
    if (runtime == nullptr) start_runtime(0, 0);
    work();
  };
  serve(started_work, caller);
}

void call_back(std::function<void()> const& callback) {
  current_call->ask(callback);
  if (current_call->raised) throw Abandoned();
}

bool is_in_callback() { return in_callback; }

void discard(std::function<void()> deletion) {
  if (!has_ended && EngineThread::instance().is_alive()) EngineThread::instance().post(std::move(deletion));
}

}  // namespace undertow::engine
