#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include <streamload/core/error.hpp>
#include <streamload/core/task.hpp>
#include <streamload/http/client.hpp>
#include <streamload/http/date.hpp>
#include <streamload/http/message.hpp>
#include <streamload/http/redirect.hpp>
#include <streamload/http/retry.hpp>
#include <streamload/http/stragglers.hpp>
#include <streamload/store/any_policy.hpp>
#include <streamload/store/credentials.hpp>
#include <streamload/store/transfer_options.hpp>

namespace streamload::detail {

/// A request that can be made again, for another region if need be.
struct store_request {
  store_action action;
  std::function<http::request(const any_policy&)> make;
  std::uint64_t likely_size = 0;
  http::straggler_watch* watch = nullptr;
};

/// Signs and sends one store's requests, and puts right what a refusal shows to be wrong: the region, the
/// clock or the credentials. Any number of strands may share it.
class requester {
 public:
  requester(std::shared_ptr<const any_policy> policy, const transfer_options& options)
      : first_policy_(policy),
        retry_(options.retry),
        client_(options.ca_file, options.silence),
        credentials_(options.credentials ? options.credentials : policy->identify(), options.ca_file),
        policy_(std::move(policy)) {}

  /// For what does not depend on where the store turns out to be.
  [[nodiscard]] const any_policy& policy() const noexcept { return *first_policy_; }

  [[nodiscard]] http::backoff attempts(io::duration time_limit = io::duration::max()) const {
    return {{retry_.retries, std::min(retry_.time_limit, time_limit), retry_.first_delay}, client_};
  }

  /// One attempt, which gives a 2xx reply or throws.
  task<http::reply> send(const store_request& wanted) {
    credential_cache::lease identity = co_await credentials_.get(now());
    for (unsigned corrections = 0;; ++corrections) {
      const std::shared_ptr<const any_policy> policy = current_policy();
      const clock_offset offset = clock_offset_;
      http::request request = wanted.make(*policy);
      policy->sign(request, *identity, now());
      task<http::reply> sending =
          policy->serves_urls()
              ? http::send_following_redirects(client_, request, wanted.likely_size, wanted.watch)
              : client_.send(request, wanted.likely_size, wanted.watch);
      http::reply reply = co_await sending;
      if (reply.head().status / 100 == 2) co_return std::move(reply);

      std::string body = co_await reply.text(max_refusal_bytes);
      mask(identity->secret, body);
      mask(identity->token, body);
      const refusal refused{wanted.action, &reply.head(), body, identity->empty()};
      const error meaning = policy->explain(refused);
      if (corrections < max_corrections && meaning.kind() != error_kind::unavailable) {
        if (relocate(*policy, refused)) continue;
        if (meaning.kind() == error_kind::denied && !identity->empty()) {
          if (correct_clock(reply.head(), offset)) continue;
          const credential_cache::lease stale = identity;
          identity = co_await credentials_.get(now(), stale);
          if (*identity != *stale) continue;
        }
      }
      throw http::refused(meaning, reply.head());
    }
  }

 private:
  using clock_offset = http::wall_time::duration;

  static constexpr std::size_t max_refusal_bytes = std::size_t{64} << 10;
  static constexpr unsigned max_corrections = 4;

  [[nodiscard]] http::wall_time now() const {
    return std::chrono::system_clock::now() + clock_offset_.load();
  }

  std::shared_ptr<const any_policy> current_policy() {
    const std::lock_guard lock(mutex_);
    return policy_;
  }

  bool relocate(const any_policy& from, const refusal& refused) {
    std::shared_ptr<const any_policy> elsewhere = from.relocated(refused);
    if (!elsewhere) return false;
    const std::lock_guard lock(mutex_);
    policy_ = std::move(elsewhere);
    return true;
  }

  // Stores allow 15 minutes, and each has its own way to say so; all send their time.
  bool correct_clock(const http::reply_head& head, clock_offset used) {
    const auto theirs = http::parse_date(head.header("date"), http::header_date);
    const clock_offset needed = theirs ? *theirs - std::chrono::system_clock::now() : used;
    if (std::chrono::abs(needed - used) < std::chrono::minutes(4)) return false;
    clock_offset_ = needed;
    return true;
  }

  // Some refusals quote the request. A very short secret would only garble them.
  static void mask(std::string_view secret, std::string& text) {
    for (std::size_t at = text.find(secret); secret.size() >= 8 && at != text.npos;
         at = text.find(secret, at))
      text.replace(at, secret.size(), "***");
  }

  std::shared_ptr<const any_policy> first_policy_;
  http::retry_options retry_;
  http::client client_;
  credential_cache credentials_;
  std::atomic<clock_offset> clock_offset_{};
  std::mutex mutex_;
  std::shared_ptr<const any_policy> policy_;
};

}  // namespace streamload::detail
