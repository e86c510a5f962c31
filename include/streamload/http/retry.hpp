#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <random>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include <streamload/core/ascii.hpp>
#include <streamload/core/error.hpp>
#include <streamload/core/task.hpp>
#include <streamload/http/client.hpp>
#include <streamload/http/date.hpp>
#include <streamload/http/message.hpp>
#include <streamload/io/perform.hpp>
#include <streamload/io/reactor.hpp>

namespace streamload::http {

struct retry_options {
  unsigned retries = 10;                              ///< Of one request, without progress in between.
  io::duration time_limit = std::chrono::minutes(3);  ///< Likewise.
  io::duration first_delay = std::chrono::milliseconds(50);
};

/// How long a reply asks its client to stay away.
inline io::duration requested_pause(const reply_head& head) {
  for (const char* const name : {"retry-after-ms", "x-ms-retry-after-ms"}) {
    if (const auto count = to_integer<std::uint32_t>(head.header(name)))
      return std::chrono::milliseconds(*count);
  }
  const std::string_view after = head.header("retry-after");
  if (const auto count = to_integer<std::uint32_t>(after)) return std::chrono::seconds(*count);
  const auto until = parse_date(after, header_date);
  const auto now = parse_date(head.header("date"), header_date);
  return until && now ? *until - *now : io::duration{};
}

/// An error that a server has answered with.
class refused : public error {
 public:
  refused(const error& meaning, const reply_head& head)
      : error(meaning), status_(head.status), pause_(requested_pause(head)) {}

  [[nodiscard]] int status() const noexcept { return status_; }
  [[nodiscard]] io::duration pause() const noexcept { return pause_; }

 private:
  int status_;
  io::duration pause_;
};

/// Decides, after each failure of one request, whether and when to try again.
class backoff {
 public:
  backoff(const retry_options& options, const client& sender) : options_(options), sender_(&sender) {}

  /// How long to wait before the next attempt. Throws if there is to be none, so call it in the handler.
  io::duration after(const error& failure) {
    if (failure.kind() != error_kind::unavailable) std::rethrow_exception(std::current_exception());
    const auto now = std::chrono::steady_clock::now();
    if (failures_++ == 0) first_failure_ = now;

    const auto* const answer = dynamic_cast<const refused*>(&failure);
    const io::duration pause = answer != nullptr ? std::max(answer->pause(), io::duration{}) : io::duration{};
    // A server that has never been reached is more likely a wrong address than an outage.
    const unsigned retries = sender_->has_connected() ? options_.retries : std::min(options_.retries, 3U);
    if (failures_ > retries || now + pause - first_failure_ >= options_.time_limit) {
      const auto seconds = pause / std::chrono::seconds(1);
      throw error(failure.kind(),
                  fmt::format("{} (tried {} times{})", failure.cause(), failures_,
                              seconds == 0 ? "" : fmt::format("; it asks for a pause of {} s", seconds)),
                  failure.where());
    }
    // Jitter keeps requests that failed together from coming back together.
    const io::duration longest = options_.first_delay * (1U << std::min(failures_ - 1, 7U));
    std::random_device entropy;
    return pause + io::duration(std::uniform_int_distribution(longest.count() / 2, longest.count())(entropy));
  }

  [[nodiscard]] unsigned failures() const noexcept { return failures_; }

  /// Some bytes have arrived, so earlier failures no longer count.
  void note_progress() noexcept { failures_ = 0; }

 private:
  retry_options options_;
  const client* sender_;
  unsigned failures_ = 0;
  std::chrono::steady_clock::time_point first_failure_;
};

/// Makes attempts until one succeeds, or `attempts` gives up.
template <class T>
task<T> with_retries(backoff attempts, std::function<task<T>()> attempt) {
  for (;;) {
    io::duration delay{};
    try {
      co_return co_await attempt();
    } catch (const error& failure) {
      delay = attempts.after(failure);
    }
    co_await sleep_for(delay);
  }
}

}  // namespace streamload::http
