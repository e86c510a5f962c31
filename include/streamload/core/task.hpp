#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

#include <streamload/core/strand.hpp>

namespace streamload {
namespace detail {

/// Owns a coroutine's frame.
template <class Promise>
class frame {
 public:
  frame() = default;
  explicit frame(Promise& promise) : handle_(std::coroutine_handle<Promise>::from_promise(promise)) {}
  frame(frame&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  frame& operator=(frame&& other) noexcept {
    const frame dropped(std::move(*this));
    handle_ = std::exchange(other.handle_, nullptr);
    return *this;
  }
  ~frame() {
    if (handle_) handle_.destroy();
  }

  explicit operator bool() const noexcept { return static_cast<bool>(handle_); }
  [[nodiscard]] std::coroutine_handle<> handle() const noexcept { return handle_; }
  [[nodiscard]] Promise& promise() const noexcept { return handle_.promise(); }

  /// Runs the coroutine until it hands control back to `caller`.
  void enter_from(std::coroutine_handle<> caller) const noexcept {
    promise().caller = caller;
    strand::transfer_to(handle_);
  }

 private:
  std::coroutine_handle<Promise> handle_;
};

/// What tasks and streams have in common: a lazy start, and a caller who gets control and errors back.
struct lazy_promise {
  struct back_to_caller : std::suspend_always {
    std::coroutine_handle<> caller;
    void await_suspend(std::coroutine_handle<> /*self*/) const noexcept { strand::transfer_to(caller); }
  };

  [[nodiscard]] std::suspend_always initial_suspend() const noexcept { return {}; }
  [[nodiscard]] back_to_caller final_suspend() const noexcept { return {{}, caller}; }
  void unhandled_exception() noexcept { failure = std::current_exception(); }

  void rethrow_if_failed() const {
    if (failure) std::rethrow_exception(failure);
  }

  std::coroutine_handle<> caller;
  std::exception_ptr failure;
};

template <class T>
struct task_promise : lazy_promise {
  void return_value(T result) { value.emplace(std::move(result)); }
  T take() {
    rethrow_if_failed();
    return std::move(*value);
  }
  std::optional<T> value;
};

template <>
struct task_promise<void> : lazy_promise {
  void return_void() const noexcept {}
  void take() const { rethrow_if_failed(); }
};

}  // namespace detail

/// A coroutine that gives one `T` or throws. It starts when it is awaited, which may be done once.
template <class T = void>
class [[nodiscard]] task {
 public:
  struct promise_type : detail::task_promise<T> {
    task get_return_object() { return task(*this); }
  };

  [[nodiscard]] bool await_ready() const noexcept { return false; }
  void await_suspend(std::coroutine_handle<> caller) const noexcept { frame_.enter_from(caller); }
  T await_resume() { return frame_.promise().take(); }

 private:
  friend class scope;
  explicit task(promise_type& promise) : frame_(promise) {}

  detail::frame<promise_type> frame_;
};

}  // namespace streamload
