#pragma once

#include <chrono>
#include <condition_variable>
#include <coroutine>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <type_traits>
#include <utility>

#include <streamload/core/strand.hpp>
#include <streamload/core/task.hpp>

namespace streamload {
namespace io {

/// Threads for calls that block. It grows on demand, since one call may be waiting for another.
class blocking_pool {
 public:
  /// Never destroyed, since its threads are detached.
  static blocking_pool& shared() {
    static auto* const pool = new blocking_pool;
    return *pool;
  }

  void submit(std::function<void()> call) {
    const std::lock_guard lock(mutex_);
    if (calls_.size() >= idle_) {
      std::thread([this] { work(); }).detach();
      ++idle_;
    }
    calls_.push_back(std::move(call));
    submitted_.notify_one();
  }

 private:
  void work() {
    std::unique_lock lock(mutex_);
    while (submitted_.wait_for(lock, std::chrono::seconds(10), [this] { return !calls_.empty(); })) {
      const std::function<void()> call = std::move(calls_.front());
      calls_.pop_front();
      --idle_;
      lock.unlock();
      call();
      lock.lock();
      ++idle_;
    }
    --idle_;
  }

  std::mutex mutex_;
  std::condition_variable submitted_;
  std::deque<std::function<void()>> calls_;
  std::size_t idle_ = 0;
};

template <class Call>
struct call_elsewhere : std::suspend_always {
  explicit call_elsewhere(Call& function) : call(&function) {}

  void await_suspend(std::coroutine_handle<> self) const {
    strand& waiter = strand::current();
    blocking_pool::shared().submit([function = call, &waiter] {
      (*function)();
      waiter.wake();
    });
    waiter.sleep(self);
  }

  Call* call;
};

}  // namespace io

/// Runs `call` on a thread that may block, and gives its result. It runs to its end even if the run is
/// cancelled, so it also serves for cleaning up.
template <class Call>
task<std::invoke_result_t<Call&>> blocking(Call call) {
  std::packaged_task<std::invoke_result_t<Call&>()> packaged(std::move(call));
  co_await io::call_elsewhere(packaged);
  co_return packaged.get_future().get();
}

}  // namespace streamload
