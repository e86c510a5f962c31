#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>

#include <arpa/inet.h>

#include <fmt/format.h>

#include <streamload/core/ascii.hpp>
#include <streamload/core/environment.hpp>
#include <streamload/core/error.hpp>
#include <streamload/core/percent.hpp>
#include <streamload/http/base64.hpp>
#include <streamload/http/message.hpp>
#include <streamload/http/url.hpp>

namespace streamload::http {

/// A server that carries TLS connections without seeing into them.
struct proxy {
  http::origin origin;
  std::string authorization;

  [[nodiscard]] request tunnel_to(const http::origin& server) const {
    request connect{.method = "CONNECT",
                    .origin = server,
                    .path = fmt::format("{}:{}", server.bracketed_host(), server.port)};
    if (!authorization.empty()) connect.headers.push_back({"proxy-authorization", authorization});
    return connect;
  }
};

namespace detail {

/// Whether the IP address `host` is in a range such as `10.0.0.0/8`.
inline bool is_in_network(const std::string& host, std::string_view network) {
  const int family = host.find(':') == host.npos ? AF_INET : AF_INET6;
  const std::string first(network.substr(0, network.find('/')));
  const auto bits = to_integer<std::size_t>(network.substr(network.find('/') + 1));
  std::array<unsigned char, 16> own{};
  std::array<unsigned char, 16> base{};
  if (!bits || *bits > 128 || ::inet_pton(family, host.c_str(), own.data()) != 1 ||
      ::inet_pton(family, first.c_str(), base.data()) != 1)
    return false;
  return std::ranges::all_of(std::views::iota(std::size_t{0}, *bits), [&](std::size_t bit) {
    return ((own[bit / 8] ^ base[bit / 8]) & (0x80 >> bit % 8)) == 0;
  });
}

inline bool is_exempt(const origin& server, std::string_view no_proxy) {
  return std::ranges::any_of(no_proxy | std::views::split(','), [&](const auto& part) {
    std::string_view entry = trimmed({part.begin(), part.end()});
    if (entry == "*" || is_in_network(server.host, entry)) return true;
    entry.remove_prefix(std::min(entry.find_first_not_of("*."), entry.size()));
    const std::string domain = '.' + lower_case(entry);
    return ('.' + server.host).ends_with(domain) ||
           fmt::format(".{}:{}", server.host, server.port).ends_with(domain);
  });
}

}  // namespace detail

/// The proxy that `HTTPS_PROXY` names for `server`, unless `NO_PROXY` exempts it. Plain HTTP goes direct.
inline std::optional<proxy> proxy_for(const origin& server) {
  std::string url = environment_variable({"https_proxy", "HTTPS_PROXY"});
  if (!server.tls || url.empty() || detail::is_exempt(server, environment_variable({"no_proxy", "NO_PROXY"})))
    return std::nullopt;

  if (lower_case(url).starts_with("http://")) url.erase(0, url.find("//") + 2);
  const std::size_t at = url.rfind('@');
  try {
    if (url.find("://") == url.npos) {
      return proxy{parse_endpoint("http://" + url.substr(at + 1)).origin,
                   at == url.npos ? "" : "Basic " + base64(percent_decode(url.substr(0, at)))};
    }
  } catch (const error&) {  // NOLINT(bugprone-empty-catch): it would blame the endpoint.
  }
  throw error(error_kind::usage, "HTTPS_PROXY must look like http://[user:password@]host:port");
}

}  // namespace streamload::http
