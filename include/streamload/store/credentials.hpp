#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include <streamload/core/async_mutex.hpp>
#include <streamload/core/error.hpp>
#include <streamload/core/task.hpp>
#include <streamload/http/date.hpp>
#include <streamload/store/token_client.hpp>

namespace streamload {

/// What a policy signs with. With nothing in it, requests are anonymous.
struct credentials {
  std::string id{};
  std::string secret{};
  std::string token{};
  http::wall_time expires = http::wall_time::max();

  [[nodiscard]] bool empty() const noexcept { return id.empty() && secret.empty() && token.empty(); }
  bool operator==(const credentials&) const = default;
};

/// Finds credentials. It is asked again when they are about to expire, or have been refused.
using credential_source = std::function<task<credentials>(token_client&)>;

inline credential_source fixed_credentials(credentials always) {
  return [always = std::move(always)](token_client& /*client*/) {
    return [](credentials copy) -> task<credentials> { co_return copy; }(always);
  };
}

namespace detail {

/// Keeps one store's credentials fresh. However many requests need new ones, their source is asked once.
class credential_cache {
 public:
  using lease = std::shared_ptr<const credentials>;

  credential_cache(credential_source source, const std::string& ca_file)
      : source_(std::move(source)), client_(ca_file) {}

  /// Gives others than those that were `refused`, if the source has any.
  task<lease> get(http::wall_time now, lease refused = nullptr) {
    if (lease known = usable(now, refused)) co_return known;
    const async_mutex::guard renewing = co_await renewal_.lock();
    if (lease known = usable(now, refused)) co_return known;
    try {
      credentials fresh = co_await source_(client_);
      // A source that has failed for a moment can look like one that was never there.
      if (fresh.empty() && current_ && !current_->empty())
        throw error(error_kind::unavailable, "the credentials cannot be renewed: their source has gone");
      co_return keep(std::make_shared<const credentials>(std::move(fresh)), now);
    } catch (const error& failure) {
      if (failure.kind() == error_kind::cancelled || !current_ || current_ == refused ||
          current_->expires <= now)
        throw;
    }
    co_return keep(current_, now);
  }

 private:
  lease usable(http::wall_time now, const lease& refused) {
    const std::lock_guard lock(mutex_);
    return current_ != refused && now < renew_at_ ? current_ : nullptr;
  }

  // Renewal is due five minutes before the end, or halfway if that is later. Until the end, it may fail.
  lease keep(lease fresh, http::wall_time now) {
    using duration = http::wall_time::duration;
    const duration left = std::max(fresh->expires, now) - now;
    const std::lock_guard lock(mutex_);
    renew_at_ = now + std::max<duration>({left - std::chrono::minutes(5), left / 2, std::chrono::seconds(1)});
    return current_ = std::move(fresh);
  }

  credential_source source_;
  token_client client_;
  async_mutex renewal_;
  std::mutex mutex_;
  lease current_;  // Changed only under both locks.
  http::wall_time renew_at_;
};

}  // namespace detail

}  // namespace streamload
