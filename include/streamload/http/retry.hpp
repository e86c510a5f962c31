#pragma once

#include <algorithm>
#include <chrono>
#include <random>

#include <fmt/format.h>

#include <streamload/core/error.hpp>
#include <streamload/io/reactor.hpp>

namespace streamload::http {

struct retry_options {
  unsigned retries = 10;                              ///< Of one request, without progress in between.
  io::duration time_limit = std::chrono::minutes(3);  ///< Likewise.
  io::duration first_delay = std::chrono::milliseconds(50);
};

/// Decides, after each failure of one request, whether and when to try again.
class backoff {
 public:
  explicit backoff(const retry_options& options) : options_(options) {}

  /// How long to wait before the next attempt. Throws `failure` if there is to be none.
  ///
  /// A server that was `never_reached` is more likely a wrong address than an outage, and gets few retries.
  io::duration after(const error& failure, bool never_reached) {
    if (failure.kind() != error_kind::unavailable) throw error(failure);
    const auto now = std::chrono::steady_clock::now();
    if (failures_++ == 0) first_failure_ = now;
    const unsigned retries = never_reached ? std::min(options_.retries, 3U) : options_.retries;
    if (failures_ > retries || now - first_failure_ >= options_.time_limit) {
      throw error(failure.kind(), fmt::format("{} (tried {} times)", failure.cause(), failures_),
                  failure.where());
    }
    // Jitter keeps requests that failed together from coming back together.
    const io::duration longest = options_.first_delay * (1U << std::min(failures_ - 1, 7U));
    std::random_device entropy;
    return io::duration(std::uniform_int_distribution(longest.count() / 2, longest.count())(entropy));
  }

  /// Some bytes have arrived, so earlier failures no longer count.
  void note_progress() noexcept { failures_ = 0; }

 private:
  retry_options options_;
  unsigned failures_ = 0;
  std::chrono::steady_clock::time_point first_failure_;
};

}  // namespace streamload::http
