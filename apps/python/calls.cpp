#include "apps/python/calls.hpp"

#include <cxxabi.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <utility>

#include "core/engine_thread.hpp"
#include "core/error.hpp"

namespace undertow::python {
namespace {

/// Unwinds the work. Python's exception stays with the caller, since ending it takes the interpreter lock.
struct Abandoned {};

/// Python before 3.14 ends a daemon thread by unwinding it, which would abort. It waits for the process to end instead.
[[noreturn]] void park() {
  for (;;) pause();
}

/// What passes between a caller and the engine's thread.
class Call {
 public:
  explicit Call(std::optional<Progress> const& progress) : progress(progress) {}

  std::optional<Progress> const& progress;
  std::exception_ptr raised;

  void ask(std::function<void()> const& python) {
    std::unique_lock lock(mutex_);
    request_ = &python;
    changed_.notify_one();
    changed_.wait(lock, [&] { return request_ == nullptr; });
  }

  void finish() {
    std::scoped_lock const lock(mutex_);
    finished_ = true;
    changed_.notify_one();
  }

  /// Null once the work has ended.
  std::function<void()> const* next_request() {
    Unlocked const unlocked;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return finished_ || request_ != nullptr; });
    return request_;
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
thread_local bool in_callback = false;

std::mutex files;
std::atomic<bool> engine_has_files = false;

// An open call is a daemon thread's, which Python has stopped and which the engine may be waiting for.
void end_runtime() {
  if (open_calls == 0 && EngineThread::instance().is_alive()) EngineThread::instance().run([] { delete runtime; });
}

void start_runtime(int threads, int gpu) {
  runtime = new Runtime(threads, gpu);
  gpu_in_use = gpu;
  std::atexit(end_runtime);  // registered after CUDA has started, so that it runs before CUDA ends
}

void serve(std::function<void()> const& work, std::optional<Progress> const& progress) {
  require(!in_callback, "a callback cannot start more work, since the engine is waiting for it");
  Call call(progress);
  std::packaged_task<void()> task(work);
  std::future<void> const posted = EngineThread::instance().post([&] {
    current_call = &call;
    task();
    call.finish();
  });
  ++open_calls;
  while (std::function<void()> const* const python = call.next_request()) {
    in_callback = true;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      (*python)();
    } catch (std::exception const&) {
      call.raised = std::current_exception();
    } catch (abi::__forced_unwind const&) {
      park();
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

Unlocked::~Unlocked() {
  try {
    PyEval_RestoreThread(state_);
  } catch (abi::__forced_unwind const&) {
    park();
  }
}

void start(int threads, int gpu) {
  auto const work = [&] {
    require(runtime == nullptr, "start() must come before all other work, and only once");
    start_runtime(threads, gpu);
  };
  serve(work, {});
}

int bound_gpu() { return gpu_in_use; }

void compute(std::function<void()> const& work, std::optional<Progress> const& progress) {
  auto const started_work = [&] {
    if (runtime == nullptr) start_runtime(0, 0);
    work();
  };
  serve(started_work, progress);
}

void call_back(std::function<void()> const& python) {
  current_call->ask(python);
  if (current_call->raised) throw Abandoned();
}

void report_progress(double share) {
  std::optional<Progress> const& progress = current_call->progress;
  call_back([&] {
    if (progress) (*progress)(share);
  });
}

void discard(std::function<void()> deletion) {
  if (EngineThread::instance().is_alive()) EngineThread::instance().post(std::move(deletion));
}

FileLock::FileLock() {
  require(!(in_callback && engine_has_files), "an inversion's callback cannot use files, since the inversion does");
  files.lock();
  engine_has_files = EngineThread::is_current();
}

FileLock::~FileLock() {
  engine_has_files = false;
  files.unlock();
}

}  // namespace undertow::python
