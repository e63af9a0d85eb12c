#pragma once

#include <sys/types.h>

#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <queue>

namespace undertow {

/// A thread that computes for callers on any thread, one call at a time. Kokkos wants to be called from the thread
/// that started it, and the callers' floating-point mode and OpenMP settings are never touched.
class EngineThread {
 public:
  /// Lives as long as the process.
  static EngineThread& instance();

  /// False in a process that was forked after the thread began.
  [[nodiscard]] bool is_alive() const;
  [[nodiscard]] static bool is_current();

  std::future<void> post(std::function<void()> work);
  void run(std::function<void()> work) { post(std::move(work)).get(); }

 private:
  EngineThread();
  std::packaged_task<void()> next_task();

  pid_t process_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::queue<std::packaged_task<void()>> tasks_;
};

}  // namespace undertow
