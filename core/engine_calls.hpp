// How C and Python reach the engine. Work goes to the engine's thread, and callbacks come back to the caller's.
#pragma once

#include <functional>
#include <memory>

namespace undertow::engine {

/// What the calling thread does while the engine works. An interpreter has its own way.
class Caller {
 public:
  virtual ~Caller() = default;
  virtual void wait(std::function<void()> const& block) const { block(); }
  virtual void run(std::function<void()> const& callback) const { callback(); }
};

/// Starts Kokkos, which the first work would otherwise do with the defaults. It ends with the process.
void start(int threads, int gpu, Caller const& caller = {});

/// The GPU that Kokkos runs on, or would.
int bound_gpu();

/// Runs work on the engine's thread, waits for it, and throws what it throws.
void compute(std::function<void()> const& work, Caller const& caller = {});

/// From such work: runs a callback on the caller's thread. If that throws, the work is unwound and compute() throws
/// the same.
void call_back(std::function<void()> const& callback);

bool is_in_callback();

/// Kokkos's memory is freed on the engine's thread too.
void discard(std::function<void()> deletion);

template <class T>
struct Discard {
  void operator()(T* object) const {
    discard([object] { delete object; });
  }
};

template <class T>
using Owned = std::unique_ptr<T, Discard<T>>;

}  // namespace undertow::engine
