#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <streamload/core/ascii.hpp>
#include <streamload/core/block.hpp>
#include <streamload/core/error.hpp>
#include <streamload/http/url.hpp>

namespace streamload::http {

/// A header or a query parameter, not encoded.
struct field {
  std::string name;
  std::string value;
};

/// The first of `headers` called `name`, in any case; empty if there is none.
inline std::string_view find_header(const std::vector<field>& headers, std::string_view name) {
  const auto found =
      std::ranges::find_if(headers, [&](const field& each) { return equal_ignoring_case(each.name, name); });
  return found == headers.end() ? std::string_view() : found->value;
}

/// `a=1&b=2`, for a query or a form.
inline std::string encode_fields(const std::vector<field>& fields) {
  std::string text;
  for (const auto& [name, value] : fields)
    text += fmt::format("{}{}={}", text.empty() ? "" : "&", percent_encode(name), percent_encode(value));
  return text;
}

struct request {
  std::string method = "GET";
  http::origin origin{};
  std::string path = "/";  ///< Percent-encoded, as it is sent.
  std::vector<field> query{};
  std::vector<field> headers{};  ///< All but `Host`, `User-Agent` and `Content-Length`.
  block body{};
};

/// A GET for a whole URL, whose query is sent as it is written.
inline request request_for(std::string_view url) {
  url = url.substr(0, url.find('#'));
  const std::size_t scheme = url.find("://");
  const std::size_t end = std::min(url.find_first_of("/?", scheme == url.npos ? 0 : scheme + 3), url.size());
  return {.origin = parse_endpoint(url.substr(0, end)).origin,
          .path = (url.substr(end).starts_with('/') ? "" : "/") +
                  percent_encode(url.substr(end), "%/?&=:@!$'()*+,;")};
}

/// A GET for `name` below an endpoint.
inline request request_under(const endpoint& base, std::string_view name) {
  return {.origin = base.origin, .path = base.path + "/" + percent_encode(name, "/")};
}

/// A reply's status and headers.
struct reply_head {
  int status = 0;
  std::vector<field> headers{};

  [[nodiscard]] std::string_view header(std::string_view name) const { return find_header(headers, name); }
};

/// The request as it goes on the wire, up to its body.
inline std::string serialize(const request& message) {
  std::string text = fmt::format("{} {}{}{} HTTP/1.1\r\nHost: {}\r\nUser-Agent: streamload\r\n",
                                 message.method, message.path, message.query.empty() ? "" : "?",
                                 encode_fields(message.query), message.origin.authority());
  if (message.method == "PUT" || message.method == "POST")
    text += fmt::format("Content-Length: {}\r\n", message.body.size());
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
