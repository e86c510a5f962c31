#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <streamload/core/error.hpp>
#include <streamload/core/object.hpp>
#include <streamload/http/message.hpp>

namespace streamload {

struct listing_query {
  std::string prefix;
  bool recursive = true;  ///< If false, keys are cut at the next `/` and come back as `folders`.
  std::string token{};    ///< The previous page's `next_token`.
};

struct listing_page {
  std::vector<object> objects{};       ///< The engine fills in `source`.
  std::vector<std::string> folders{};  ///< Whole prefixes, each ending in `/`.
  std::string next_token{};            ///< Empty on the last page, and only there.
  std::vector<std::string>
      unfollowed{};  ///< Links that lead nowhere, or to a folder (ending in `/`) under `**`.
};

enum class store_action : std::uint8_t { list, read };

/// A reply whose status is not 2xx. The body is empty for a HEAD.
struct refusal {
  store_action action;
  const http::reply_head* head;
  std::string_view body;
};

/// What is particular to one kind of store. A policy does no I/O, and its members may be called from any
/// thread. The engine adds ranges, ETag pinning, paging and retries.
template <class Policy>
concept store_policy =
    std::constructible_from<Policy, typename Policy::options> &&
    requires(const Policy policy, std::string_view text, const listing_query& query, http::request& request,
             std::chrono::system_clock::time_point now, const refusal& refused) {
      // The name of a key in messages, such as `s3://bucket/key`.
      { policy.uri(text) } -> std::convertible_to<std::string>;
      // An unsigned GET for a key, and one for a page of a listing.
      { policy.object_request(text) } -> std::same_as<http::request>;
      { policy.list_request(query) } -> std::same_as<http::request>;
      // Reads a page. One that is cut or garbled throws `error_kind::unavailable`.
      { policy.read_listing(text) } -> std::same_as<listing_page>;
      // Adds credentials to a finished request. Called afresh for each attempt.
      policy.sign(request, now);
      // Says what went wrong and what to do. `error_kind::unavailable` is retried, and nothing else is.
      { policy.explain(refused) } -> std::same_as<error>;
    };

}  // namespace streamload
