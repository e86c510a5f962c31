#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include <streamload/core/ascii.hpp>
#include <streamload/core/merge.hpp>
#include <streamload/http/client.hpp>
#include <streamload/http/date.hpp>
#include <streamload/http/retry.hpp>
#include <streamload/io/perform.hpp>
#include <streamload/store/directory.hpp>
#include <streamload/store/policy.hpp>
#include <streamload/store/range_reply.hpp>

namespace streamload {

enum class cache_type : std::uint8_t {
  readahead,
  none,  ///< No request is made ahead of need.
};

/// How to talk to a remote store, whichever it is.
struct transfer_options {
  std::string ca_file{};  ///< The authorities to trust, in place of the environment's or the system's.
  std::size_t block_size = std::size_t{5} << 20;  ///< Bytes per ranged request.
  streamload::cache_type cache_type = cache_type::readahead;
  http::retry_options retry{};
  io::duration silence = std::chrono::seconds(30);  ///< A connection that is silent for longer has failed.
};

namespace detail {

/// Lookups, listings and reads over HTTP, for every policy.
template <store_policy Policy>
class engine final : public directory {
 public:
  engine(typename Policy::options where, transfer_options options)
      : policy_(std::move(where)), options_(std::move(options)), client_(options_.ca_file, options_.silence) {
    if (options_.block_size == 0) throw error(error_kind::usage, "block_size must be at least 1");
  }

  [[nodiscard]] std::string uri(std::string_view key) const override { return policy_.uri(key); }

  task<std::optional<object>> find(std::string key) const override {
    return with_retries(key, [this, key] { return find_once(key); });
  }

  task<listing_page> list(listing_query query) const override {
    return with_retries(query.prefix, [this, query] { return list_once(query); });
  }

  stream<block> read(object what, byte_range range) const override {
    if (range.size <= options_.block_size) return read_part(std::move(what), range);
    const bool ahead = options_.cache_type == cache_type::readahead;
    return merge(parts(std::move(what), range),
                 {.width = 1, .max_width = ahead ? max_parts_at_once : 1, .ordered = true});
  }

 private:
  static constexpr std::size_t max_parts_at_once = 256;
  static constexpr std::size_t max_page_bytes = std::size_t{64} << 20;
  static constexpr std::size_t max_refusal_bytes = std::size_t{64} << 10;

  task<http::client::reply> send(http::request request, std::uint64_t likely_size) const {
    policy_.sign(request, std::chrono::system_clock::now());
    co_return co_await client_.send(request, likely_size);
  }

  task<> throw_if_refused(http::client::reply& reply, store_action action) const {
    if (reply.head().status / 100 == 2) co_return;
    const std::string body = co_await reply.text(max_refusal_bytes);
    throw policy_.explain({action, &reply.head(), body});
  }

  io::duration delay_after(const error& failure, http::backoff& attempts, std::string_view key) const {
    if (failure.kind() == error_kind::cancelled) throw error(failure);
    return attempts.after(failure.in_object(uri(key)), !client_.has_connected());
  }

  template <class Attempt>
  auto with_retries(std::string key, Attempt attempt) const -> decltype(attempt()) {
    for (http::backoff attempts(options_.retry);;) {
      io::duration delay{};
      try {
        co_return co_await attempt();
      } catch (const error& failure) {
        delay = delay_after(failure, attempts, key);
      }
      co_await sleep_for(delay);
    }
  }

  task<std::optional<object>> find_once(std::string key) const {
    http::request request = policy_.object_request(key);
    request.method = "HEAD";
    auto reply = co_await send(request, 0);
    const http::reply_head& head = reply.head();
    if (head.status == 404) co_return std::nullopt;
    if (head.status / 100 != 2) {
      // Only a GET's refusal has a body that says why.
      request.method = "GET";
      auto explained = co_await send(request, 0);
      co_await throw_if_refused(explained, store_action::read);
      co_await throw_if_refused(reply, store_action::read);
    }
    const auto size = to_integer<std::uint64_t>(head.header("content-length"));
    if (!size) throw error(error_kind::store, "the store did not give the object's size");
    co_return object{std::move(key), *size, std::string(head.header("etag")),
                     http::parse_date(head.header("last-modified"), http::header_date)};
  }

  task<listing_page> list_once(listing_query query) const {
    auto reply = co_await send(policy_.list_request(query), preferred_block_bytes);
    co_await throw_if_refused(reply, store_action::list);
    const std::string text = co_await reply.text(max_page_bytes);
    if (text.size() > max_page_bytes) throw error(error_kind::limit, "a page of the listing is over 64 MiB");
    co_return policy_.read_listing(text);
  }

  stream<job<block>> parts(object what, byte_range range) const {
    while (range.size != 0) {
      const byte_range part{range.offset, std::min<std::uint64_t>(range.size, options_.block_size)};
      range = {range.offset + part.size, range.size - part.size};
      job<block> fetching{read_part(what, part), part.size + preferred_block_bytes};
      co_yield std::move(fetching);
    }
  }

  // Each attempt goes on from the byte that the last one reached.
  stream<block> read_part(object what, byte_range rest) const {
    for (http::backoff attempts(options_.retry); rest.size != 0;) {
      io::duration delay{};
      try {
        stream<block> pieces = read_once(what, rest);
        while (rest.size != 0) {
          auto piece = co_await pieces.next();
          if (!piece) throw error(error_kind::unavailable, "the reply ended before the bytes asked for");
          rest = {rest.offset + piece->size(), rest.size - piece->size()};
          attempts.note_progress();
          if (rest.size == 0) pieces = {};  // Frees the connection for others before the consumer's turn.
          co_yield std::move(*piece);
        }
      } catch (const error& failure) {
        delay = delay_after(failure, attempts, what.key);
      }
      if (rest.size != 0) co_await sleep_for(delay);
    }
  }

  stream<block> read_once(const object& what, byte_range range) const {
    const std::uint64_t end = range.offset + range.size;
    http::request request = policy_.object_request(what.key);
    request.headers.push_back({"range", fmt::format("bytes={}-{}", range.offset, end - 1)});
    if (!what.etag.empty()) request.headers.push_back({"if-match", what.etag});
    auto reply = co_await send(std::move(request), range.size);
    if (reply.head().status == 412 || reply.head().status == 416) throw object_changed();
    co_await throw_if_refused(reply, store_action::read);

    for (std::uint64_t at = checked_body_offset(reply.head(), what, range.offset); at < end;) {
      const block piece = co_await reply.read();
      if (piece.empty()) break;
      const std::uint64_t from = std::max(at, range.offset);
      const std::uint64_t start = std::exchange(at, at + piece.size());
      if (from < at) co_yield piece.slice(from - start, end - from);
    }
  }

  Policy policy_;
  transfer_options options_;
  mutable http::client client_;
};

}  // namespace detail
}  // namespace streamload
