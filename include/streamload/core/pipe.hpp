#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <streamload/core/stream.hpp>
#include <streamload/core/task.hpp>

namespace streamload {

/// Anything that can be called with a `stream<T>` and gives another stream, or a task that consumes it.
template <class Operator, class T>
concept operator_on = std::invocable<Operator&, stream<T>>;

namespace detail {

// A coroutine lambda's captures live in the lambda, so the pipeline keeps each operator as long as it runs.
template <class U, class Operator, class T>
stream<U> apply(std::type_identity<stream<U>> /*result*/, Operator op, stream<T> input) {
  stream<U> output = op(std::move(input));
  for (;;) {
    auto item = co_await output.next();
    if (!item) break;
    co_yield std::move(*item);
  }
}

template <class U, class Operator, class T>
task<U> apply(std::type_identity<task<U>> /*result*/, Operator op, stream<T> input) {
  task<U> consuming = op(std::move(input));
  co_return co_await consuming;
}

}  // namespace detail

/// `input | op` is `op(input)`.
template <class T, operator_on<T> Operator>
auto operator|(stream<T> input, Operator op) {
  using result = std::invoke_result_t<Operator&, stream<T>>;
  return detail::apply(std::type_identity<result>{}, std::move(op), std::move(input));
}

/// An operator that also joins with others before there is any input: `fetch() | decompress()`.
template <class Operator>
struct stage : Operator {};

template <class Operator>
stage(Operator) -> stage<Operator>;

namespace detail {

template <class T>
inline constexpr bool is_stage = false;
template <class Operator>
inline constexpr bool is_stage<stage<Operator>> = true;

template <class T>
concept stream_like = requires(T candidate) { candidate.next(); };

}  // namespace detail

/// Joins two operators into one that can be applied any number of times.
template <std::copy_constructible First, std::copy_constructible Second>
  requires(!detail::stream_like<First> && (detail::is_stage<First> || detail::is_stage<Second>))
auto operator|(First first, Second second) {
  return stage{[first = std::move(first), second = std::move(second)]<class T>(stream<T> input)
                 requires operator_on<First, T>
               { return std::move(input) | first | second; }};
}

}  // namespace streamload
