#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <boost/beast/http/parser.hpp>

#include <streamload/core/block.hpp>
#include <streamload/core/error.hpp>
#include <streamload/http/message.hpp>

namespace streamload::http {

/// Reads one HTTP/1.1 reply from blocks, without I/O. The body comes back as slices of those blocks.
class reply_parser {
 public:
  static constexpr std::uint32_t max_head_bytes = 64 << 10;

  /// A reply to a HEAD has no body, whatever its headers say.
  explicit reply_parser(bool to_head) : to_head_(to_head) { start(); }

  /// Reads what it can. The next input must begin with `unread()`.
  void feed(const block& input) {
    std::string_view rest = input.view();
    boost::beast::error_code failure;
    while (!rest.empty() && !done() && !failure) {
      parser_->get().body().input = input;
      rest.remove_prefix(parser_->put(boost::asio::const_buffer(rest.data(), rest.size()), failure));
      // Such as `103 Early Hints`, which comes before the reply itself.
      if (done() && parser_->get().result_int() / 100 == 1 && ++interim_replies_ <= 16) start();
    }
    unread_ = rest;
    parser_->get().body().input = {};
    if (failure == boost::beast::http::error::header_limit || (!done() && unread_.size() > max_head_bytes)) {
      throw error(error_kind::limit, "the reply's headers are longer than 64 KiB");
    }
    if (failure && failure != boost::beast::http::error::need_more) {
      throw error(error_kind::unavailable, "the reply is not valid HTTP: " + failure.message());
    }
  }

  /// The connection has ended, which ends only a body of no stated length.
  void feed_end() {
    if (!has_head() || !parser_->need_eof()) {
      throw error(error_kind::unavailable, "the server closed the connection before its reply was complete");
    }
    boost::beast::error_code ignored;
    parser_->put_eof(ignored);
  }

  /// The end of the last input: a header or chunk size that is not complete yet.
  [[nodiscard]] const std::string& unread() const noexcept { return unread_; }

  [[nodiscard]] bool has_head() const { return parser_->is_header_done(); }
  [[nodiscard]] bool done() const { return parser_->is_done(); }

  /// Whether the connection can carry another request.
  [[nodiscard]] bool keeps_alive() const { return done() && parser_->keep_alive() && unread_.empty(); }

  [[nodiscard]] reply_head head() const {
    reply_head result{.status = static_cast<int>(parser_->get().result_int())};
    for (const auto& each : parser_->get()) {
      result.headers.push_back({std::string(each.name_string()), std::string(each.value())});
    }
    return result;
  }

  /// How much of the body is still to be fed, where the headers tell.
  [[nodiscard]] std::optional<std::uint64_t> body_remaining() const {
    if (!has_head() || !parser_->content_length_remaining()) return std::nullopt;
    return *parser_->content_length_remaining();
  }

  /// The next piece of the body; empty if there is none for now.
  [[nodiscard]] block take_body() {
    auto& pieces = parser_->get().body().pieces;
    if (pieces.empty()) return {};
    block piece = std::move(pieces.front());
    pieces.pop_front();
    return piece;
  }

 private:
  void start() {
    parser_.emplace();
    parser_->skip(to_head_);
    parser_->eager(true);
    parser_->header_limit(max_head_bytes);
    parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
  }

  // A Beast body that remembers where the bytes are and does not copy them.
  struct sliced_body {
    struct value_type {
      block input;
      std::deque<block> pieces;
    };

    struct reader {
      template <bool IsRequest, class Fields>
      reader(boost::beast::http::header<IsRequest, Fields>& /*head*/, value_type& value) : body(&value) {}

      void init(const boost::optional<std::uint64_t>& /*length*/, boost::beast::error_code& failure) const {
        failure = {};
      }
      std::size_t put(boost::asio::const_buffer bytes, boost::beast::error_code& failure) const {
        const auto offset = static_cast<const char*>(bytes.data()) - body->input.data();
        if (bytes.size() != 0) {
          body->pieces.push_back(body->input.slice(static_cast<std::size_t>(offset), bytes.size()));
        }
        failure = {};
        return bytes.size();
      }
      void finish(boost::beast::error_code& failure) const { failure = {}; }

      value_type* body;
    };
  };

  bool to_head_;
  unsigned interim_replies_ = 0;
  std::optional<boost::beast::http::response_parser<sliced_body>> parser_;
  std::string unread_;
};

}  // namespace streamload::http
