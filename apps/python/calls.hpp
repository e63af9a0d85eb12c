// Work goes to the engine's thread, and Python stays on the caller's: only there does it see Ctrl-C, and the caller's
// own PyTorch stream.
#pragma once

#include <functional>
#include <optional>

#include "apps/python/bindings.hpp"
#include "core/engine_calls.hpp"
#include "core/runtime.hpp"

namespace undertow::python {

/// Gives up the interpreter lock for its lifetime. Unlike nanobind's, it is safe in a daemon thread.
class Unlocked {
 public:
  Unlocked() : state_(PyEval_SaveThread()) {}
  ~Unlocked();
  Unlocked(Unlocked const&) = delete;
  Unlocked& operator=(Unlocked const&) = delete;

 private:
  PyThreadState* state_;
};

/// Starts Kokkos, which the first work would otherwise do with the defaults.
void start(int threads, int gpu);

using engine::bound_gpu;

/// Runs work on the engine's thread and waits for it, without the interpreter lock. The work must not touch Python.
void compute(std::function<void()> const& work, std::optional<Progress> const& progress = {});

/// From such work: runs Python on the caller's thread. If that raises, or Ctrl-C was pressed, the work is unwound
/// and compute() raises the same.
using engine::call_back;
void report_progress(double share);

/// To be held while files are read or written, since HDF5 may be built without locks of its own.
class FileLock {
 public:
  FileLock();
  ~FileLock();
  FileLock(FileLock const&) = delete;
  FileLock& operator=(FileLock const&) = delete;
};

}  // namespace undertow::python
