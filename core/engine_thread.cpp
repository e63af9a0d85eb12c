#include "core/engine_thread.hpp"

#include <unistd.h>

#include <cfenv>
#include <thread>

#include "core/error.hpp"

namespace undertow {
namespace {

thread_local bool on_engine_thread = false;

}  // namespace

EngineThread& EngineThread::instance() {
  static EngineThread& thread = *new EngineThread;
  return thread;
}

EngineThread::EngineThread() : process_(getpid()) {
  std::thread([this] {
    on_engine_thread = true;
    std::fesetenv(FE_DFL_ENV);
    for (;;) next_task()();
  }).detach();
}

bool EngineThread::is_alive() const { return getpid() == process_; }

bool EngineThread::is_current() { return on_engine_thread; }

std::future<void> EngineThread::post(std::function<void()> work) {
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
  return done;
}

std::packaged_task<void()> EngineThread::next_task() {
  std::unique_lock lock(mutex_);
  posted_.wait(lock, [&] { return !tasks_.empty(); });
  std::packaged_task<void()> task = std::move(tasks_.front());
  tasks_.pop();
  return task;
}

}  // namespace undertow
