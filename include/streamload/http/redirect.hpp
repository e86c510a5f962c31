#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <streamload/core/error.hpp>
#include <streamload/core/task.hpp>
#include <streamload/http/client.hpp>
#include <streamload/http/message.hpp>
#include <streamload/http/stragglers.hpp>

namespace streamload::http {

/// The request that `location` leads to. Of the first one it keeps only what says which bytes are wanted.
inline request redirected(const request& from, std::string_view location) {
  const std::string_view path = std::string_view(from.path).substr(0, from.path.find('?'));
  std::string base;
  if (location.starts_with("//")) {
    base = from.origin.tls ? "https:" : "http:";
  } else if (const std::size_t mark = location.find_first_of(":/?");
             mark == location.npos || location[mark] != ':') {
    base = from.origin.url().append(location.starts_with('/')   ? ""
                                    : location.starts_with('?') ? path
                                                                : path.substr(0, path.rfind('/') + 1));
  }
  request to;
  try {
    to = request_for(base.append(location));
  } catch (const error&) {
    throw error(error_kind::store, "the server redirects to something other than an HTTP URL");
  }
  if (from.origin.tls && !to.origin.tls)
    throw error(error_kind::store,
                "the server redirects from HTTPS to " + to.origin.url() + ", which is not safe to follow");
  to.method = from.method;
  for (const field& each : from.headers) {
    if (each.name == "range" || each.name == "if-match") to.headers.push_back(each);
  }
  return to;
}

inline task<reply> send_following_redirects(client& sender, request message, std::uint64_t likely_size,
                                            straggler_watch* watch) {
  for (unsigned hops = 0; hops <= 10; ++hops) {
    reply answer = co_await sender.send(message, likely_size, watch);
    const std::string_view location = answer.head().header("location");
    if (answer.head().status / 100 != 3 || location.empty()) co_return std::move(answer);
    message = redirected(message, location);
  }
  throw error(error_kind::store, "the server redirects more than 10 times");
}

}  // namespace streamload::http
