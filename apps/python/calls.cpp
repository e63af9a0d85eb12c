#include "apps/python/calls.hpp"

#include <cxxabi.h>
#include <unistd.h>

#include <atomic>

#include "core/engine_thread.hpp"
#include "core/error.hpp"

namespace undertow::python {
namespace {

/// Python before 3.14 ends a daemon thread by unwinding it, which would abort. It waits for the process to end instead.
[[noreturn]] void park() {
  for (;;) pause();
}

class Interpreter final : public engine::Caller {
  void wait(std::function<void()> const& block) const override {
    Unlocked const unlocked;
    block();
  }

  void run(std::function<void()> const& python) const override {
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      python();
    } catch (abi::__forced_unwind const&) {
      park();
    }
  }
};

std::optional<Progress> const* current_progress = nullptr;  // the engine's thread alone uses it

std::mutex files;
std::atomic<bool> engine_has_files = false;

}  // namespace

Unlocked::~Unlocked() {
  try {
    PyEval_RestoreThread(state_);
  } catch (abi::__forced_unwind const&) {
    park();
  }
}

void start(int threads, int gpu) { engine::start(threads, gpu, Interpreter()); }

void compute(std::function<void()> const& work, std::optional<Progress> const& progress) {
  auto const heard_work = [&] {
    current_progress = &progress;
    work();
  };
  engine::compute(heard_work, Interpreter());
}

void report_progress(double share) {
  std::optional<Progress> const& progress = *current_progress;
  call_back([&] {
    if (progress) (*progress)(share);
  });
}

FileLock::FileLock() {
  require(!(engine::is_in_callback() && engine_has_files),
          "an inversion's callback cannot use files, since the inversion does");
  files.lock();
  engine_has_files = EngineThread::is_current();
}

FileLock::~FileLock() {
  engine_has_files = false;
  files.unlock();
}

}  // namespace undertow::python
