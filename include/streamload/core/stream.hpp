#pragma once

#include <coroutine>
#include <optional>
#include <utility>
#include <vector>

#include <streamload/core/strand.hpp>
#include <streamload/core/task.hpp>

namespace streamload {

/// A coroutine that yields `T`s, one for each `co_await next()`, and does nothing until it is asked.
/// Dropping it cancels the work that it has under way and waits for that to end.
template <class T>
class [[nodiscard]] stream {
 public:
  using value_type = T;

  struct promise_type : detail::lazy_promise {
    stream get_return_object() { return stream(*this); }
    back_to_caller yield_value(T value) {
      item.emplace(std::move(value));
      return {{}, caller};
    }
    void return_void() const noexcept {}

    std::optional<T> item;
  };

  /// An empty stream.
  stream() = default;

  /// Awaits the next item; empty at the end. Throws what the stream threw, or if the run is cancelled.
  [[nodiscard]] auto next() noexcept { return next_awaiter{&frame_}; }

 private:
  struct next_awaiter {
    detail::frame<promise_type>* frame;

    [[nodiscard]] bool await_ready() const {
      strand::current().throw_if_cancelled();
      return !*frame;
    }
    void await_suspend(std::coroutine_handle<> caller) const noexcept { frame->enter_from(caller); }
    [[nodiscard]] std::optional<T> await_resume() const {
      if (!*frame) return std::nullopt;
      if (frame->promise().item) return std::exchange(frame->promise().item, std::nullopt);
      const auto ended = std::move(*frame);
      ended.promise().rethrow_if_failed();
      return std::nullopt;
    }
  };

  explicit stream(promise_type& promise) : frame_(promise) {}

  detail::frame<promise_type> frame_;
};

/// Yields each of `items`.
template <class T>
stream<T> stream_of(std::vector<T> items) {
  for (T& item : items) co_yield std::move(item);
}

/// Gathers a whole stream in memory.
template <class T>
task<std::vector<T>> collect(stream<T> items) {
  std::vector<T> all;
  for (;;) {
    auto item = co_await items.next();
    if (!item) co_return std::move(all);
    all.push_back(std::move(*item));
  }
}

}  // namespace streamload
