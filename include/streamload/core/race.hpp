#pragma once

#include <exception>
#include <mutex>
#include <optional>
#include <utility>

#include <streamload/core/scope.hpp>
#include <streamload/core/strand.hpp>
#include <streamload/core/task.hpp>

namespace streamload {

namespace detail {

template <class T>
struct race_track {
  task<> run(task<T> runner) {
    try {
      T result = co_await runner;
      const std::lock_guard lock(mutex);
      if (!winner) winner.emplace(std::move(result));
      runners.cancel();
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (!failure) failure = std::current_exception();
    }
  }

  std::mutex mutex;
  std::optional<T> winner;
  std::exception_ptr failure;
  scope runners{this_run()};
};

}  // namespace detail

/// The result of whichever task succeeds first. The other is cancelled. If both fail, throws the first error.
template <class T>
task<T> race(task<T> one, task<T> other) {
  detail::race_track<T> track;
  track.runners.spawn(track.run(std::move(one)));
  track.runners.spawn(track.run(std::move(other)));
  co_await track.runners.join();
  if (!track.winner) std::rethrow_exception(track.failure);
  co_return std::move(*track.winner);
}

}  // namespace streamload
