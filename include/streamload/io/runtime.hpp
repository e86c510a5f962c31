#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <future>
#include <stop_token>
#include <type_traits>
#include <utility>

#include <sched.h>

#include <streamload/core/budget.hpp>
#include <streamload/core/counters.hpp>
#include <streamload/core/error.hpp>
#include <streamload/core/scope.hpp>
#include <streamload/core/task.hpp>
#include <streamload/io/backend.hpp>
#include <streamload/io/worker_pool.hpp>

namespace streamload {

struct runtime_options {
  std::size_t threads = 0;  ///< 0 means one for each core that this process may use.
  std::size_t memory_limit = std::size_t{512} << 20;  ///< For buffers. A database's own memory comes on top.
  io_backend io = io_backend::automatic;
};

struct run_options {
  std::stop_token stop{};        ///< A stop request makes the run throw `error_kind::cancelled`.
  counters* progress = nullptr;  ///< Kept up to date during the run.
};

/// The workers, each with its own ring, and the budget that they share. It must outlive its streams.
class runtime {
 public:
  static constexpr std::size_t max_threads = 1024;
  static constexpr std::size_t min_memory_limit = std::size_t{1} << 20;

  explicit runtime(const runtime_options& options = {})
      : workers_(checked_threads(options), options.io), memory_(options.memory_limit, workers_.threads()) {}

  /// Runs `work` to its end, blocking the caller, and gives its result or throws its error.
  /// Several threads may each be in a run at once.
  template <class T>
  T run(task<T> work, const run_options& options = {}) {
    if (io::worker::here() != nullptr) {
      throw error(error_kind::usage, "runtime::run would block a worker; co_await the task instead");
    }
    counters own_progress;
    std::promise<T> result;
    scope root({&workers_, &memory_, options.progress != nullptr ? options.progress : &own_progress});
    const std::stop_callback on_stop(options.stop, [&root] { root.cancel(); });
    auto outcome = result.get_future();
    root.spawn(deliver(std::move(work), result));
    return outcome.get();
  }

  [[nodiscard]] std::size_t threads() const noexcept { return workers_.threads(); }
  [[nodiscard]] const budget& memory() const noexcept { return memory_; }

 private:
  static std::size_t checked_threads(const runtime_options& options) {
    if (options.threads > max_threads) {
      throw error(error_kind::usage, fmt::format("threads must be at most {}", max_threads));
    }
    if (options.memory_limit < min_memory_limit) {
      throw error(error_kind::usage, "memory_limit must be at least 1 MiB");
    }
    if (options.threads != 0) return options.threads;
    cpu_set_t cores{};
    ::sched_getaffinity(0, sizeof cores, &cores);
    return static_cast<std::size_t>(std::max(CPU_COUNT(&cores), 1));
  }

  template <class T>
  static task<> deliver(task<T> work, std::promise<T>& result) {
    try {
      if constexpr (std::is_void_v<T>) {
        co_await std::move(work);
        result.set_value();
      } else {
        T value = co_await std::move(work);
        result.set_value(std::move(value));
      }
    } catch (...) {
      result.set_exception(std::current_exception());
    }
  }

  io::worker_pool workers_;
  budget memory_;
};

}  // namespace streamload
