// URIs, endpoints and option values: cutting loses nothing, and what is wrong is only ever a usage error.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include <streamload/app/uri.hpp>
#include <streamload/core/percent.hpp>
#include <streamload/http/url.hpp>

#include "fuzz/fuzz.hpp"

namespace {

void allow_refusal(const auto& action) {
  try {
    action();
  } catch (const sl::error& failure) {
    fuzz::require(failure.kind() == sl::error_kind::usage);
    fuzz::require(std::ranges::none_of(std::string_view(failure.what()), [](char c) { return c == '\x1B'; }));
  }
}

std::string rejoined(const sl::uri_parts& parts) {
  return fmt::format("{}{}{}{}{}", parts.path, parts.query.empty() ? "" : "?", parts.query,
                     parts.hints.empty() ? "" : "#", parts.hints);
}

template <class T>
void read_as(std::string_view text) {
  T value{};
  allow_refusal([&] { sl::read_value("option", text, value); });
}

}  // namespace

void fuzz::test(std::string_view input) {
  const sl::uri_parts parts = sl::split_uri(input);
  const std::string rest = rejoined(parts);
  const std::string scheme = sl::lower_case(input.substr(0, input.size() - rest.size()));
  require(input.ends_with(rest) && (scheme.empty() || scheme == parts.scheme + "://"));
  require(sl::percent_decode(sl::percent_encode(input)) == input);

  allow_refusal([&] {
    sl::parameters given;
    given.add(parts.query, true);
    given.add(parts.hints, false);
    given.refuse_rest("parameter");
  });
  allow_refusal([&] {
    const sl::http::endpoint found = sl::http::parse_endpoint(input);
    const std::string url =
        fmt::format("{}://{}{}", found.origin.tls ? "https" : "http", found.origin.authority(), found.path);
    require(url.find_first_of(" \r\n") == std::string::npos);
    require(sl::http::parse_endpoint(url).origin == found.origin);
  });
  read_as<std::size_t>(input);
  read_as<char>(input);
  read_as<sl::schema>(input);
}
