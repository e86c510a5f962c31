#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <streamload/core/ascii.hpp>
#include <streamload/core/error.hpp>
#include <streamload/http/url.hpp>

namespace streamload::http {

/// A header or a query parameter, not encoded.
struct field {
  std::string name;
  std::string value;
};

/// A request without a body.
struct request {
  std::string method = "GET";
  http::origin origin{};
  std::string path = "/";  ///< Percent-encoded, as it is sent.
  std::vector<field> query{};
  std::vector<field> headers{};  ///< All but `Host`, which comes from `origin`.
};

/// A reply's status and headers.
struct reply_head {
  int status = 0;
  std::vector<field> headers{};

  /// The first header called `name`, in any case; empty if there is none.
  [[nodiscard]] std::string_view header(std::string_view name) const {
    const auto found = std::ranges::find_if(
        headers, [&](const field& each) { return equal_ignoring_case(each.name, name); });
    return found == headers.end() ? std::string_view() : found->value;
  }
};

/// The request as it goes on the wire.
inline std::string serialize(const request& message) {
  std::string text = fmt::format("{} {}", message.method, message.path);
  char separator = '?';
  for (const auto& [name, value] : message.query) {
    text += fmt::format("{}{}={}", separator, percent_encode(name), percent_encode(value));
    separator = '&';
  }
  text += fmt::format(" HTTP/1.1\r\nHost: {}\r\n", message.origin.authority());
  for (const auto& [name, value] : message.headers) {
    if (std::ranges::any_of(value, [](char c) { return c == '\r' || c == '\n' || c == '\0'; })) {
      throw error(error_kind::usage, fmt::format("the value for the header {} holds a line break or NUL; "
                                                 "check the credentials and the region",
                                                 name));
    }
    text += fmt::format("{}: {}\r\n", name, value);
  }
  return text + "\r\n";
}

}  // namespace streamload::http
