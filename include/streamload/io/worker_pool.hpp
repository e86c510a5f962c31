#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include <streamload/core/strand.hpp>
#include <streamload/io/backend.hpp>
#include <streamload/io/worker.hpp>

namespace streamload::io {

/// Runs strands on a fixed number of workers. A strand stays with the worker that woke it, unless another
/// has nothing to do.
class worker_pool final : public scheduler {
 public:
  worker_pool(std::size_t threads, io_backend backend) {
    try {
      while (workers_.size() < threads) add_worker(backend);
    } catch (...) {
      stopping_ = true;
      all_added_.set_value();
      throw;
    }
    all_added_.set_value();
  }

  ~worker_pool() {
    stopping_ = true;
    for (const auto& each : workers_) each->interrupt();
    while (visitors_ != 0) std::this_thread::yield();
  }

  void schedule(strand& ready) override {
    if (worker* const self = own_worker()) {
      self->push(ready);
      if (!std::exchange(self->looking_for_work, false)) wake_one_but(self);
      return;
    }
    // Once pushed, the strand may end its run, and the pool be due to go, before this thread has left.
    ++visitors_;
    workers_.front()->push(ready);
    wake_one_but(nullptr);
    --visitors_;
  }

  // A strand of another group could wait for the very coroutine that is below us on this stack.
  void help_until(const void* group, const std::function<bool()>& done) override {
    worker* const self = own_worker();
    while (!done()) {
      if (self != nullptr) self->poll();
      if (strand* const ready = self != nullptr ? steal(group) : nullptr) {
        ready->run();
      } else {
        std::this_thread::sleep_for(std::chrono::microseconds(20));
      }
    }
  }

  [[nodiscard]] std::size_t threads() const noexcept override { return workers_.size(); }
  [[nodiscard]] duration idle_time() const noexcept override {
    duration total{};
    for (const auto& each : workers_) total += each->idle_time();
    return total;
  }

 private:
  // A ring must be made on the thread that uses it.
  void add_worker(io_backend backend) {
    std::packaged_task make([backend] { return std::make_unique<worker>(make_reactor(backend)); });
    auto made = make.get_future();
    threads_.emplace_back([this, make = std::move(make), index = workers_.size(), go = go_]() mutable {
      make();
      go.wait();
      if (!stopping_) work(*workers_[index]);
    });
    workers_.push_back(made.get());
  }

  void work(worker& self) {
    worker::here() = &self;
    owner_of_this_thread() = this;
    for (std::uint64_t turn = 1; !stopping_; ++turn) {
      self.looking_for_work = true;
      self.poll();
      // Newest first would starve old strands, but for an occasional turn.
      strand* ready = turn % 32 == 0 ? nullptr : self.take_newest();
      if (ready == nullptr) ready = self.take_oldest();
      if (ready == nullptr) ready = steal_or_sleep(self);
      self.looking_for_work = false;
      if (ready != nullptr) ready->run();
    }
  }

  void wake_one_but(const worker* self) {
    for (const auto& other : workers_) {
      if (other.get() != self && other->asleep && other->asleep.exchange(false)) return other->interrupt();
    }
  }

  strand* steal_or_sleep(worker& self) {
    self.asleep = true;  // Before the last look, so that no `schedule` can fall between the two.
    strand* const stolen = steal(nullptr);
    // The last `poll` may have used up the interrupt that told of stopping.
    if (stolen == nullptr && !stopping_) self.sleep();
    self.asleep = false;
    return stolen;
  }

  strand* steal(const void* group) {
    for (const auto& victim : workers_) {
      if (strand* const ready = victim->take_oldest(group)) return ready;
    }
    return nullptr;
  }

  [[nodiscard]] worker* own_worker() const {
    return owner_of_this_thread() == this ? worker::here() : nullptr;
  }

  static const worker_pool*& owner_of_this_thread() {
    thread_local const worker_pool* owner = nullptr;
    return owner;
  }

  std::vector<std::unique_ptr<worker>> workers_;
  std::promise<void> all_added_;
  std::shared_future<void> go_ = all_added_.get_future();
  std::atomic<bool> stopping_ = false;
  std::atomic<std::size_t> visitors_ = 0;  // Threads from outside that are in `schedule`.
  std::vector<std::jthread> threads_;      // Last, so that they are joined first.
};

}  // namespace streamload::io
