#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include <streamload/core/ascii.hpp>
#include <streamload/http/date.hpp>
#include <streamload/http/message.hpp>
#include <streamload/store/credentials.hpp>
#include <streamload/store/digest.hpp>
#include <streamload/store/v4_signer.hpp>

namespace streamload::detail {

/// AWS Signature Version 4, for one region and service.
class sigv4_signer {
 public:
  sigv4_signer(std::string region, std::string service)
      : v4_({"AWS4-HMAC-SHA256", "AWS4", "aws4_request", true}, std::move(region), std::move(service)) {}

  void sign(http::request& request, const credentials& keys, http::wall_time now,
            const std::string& payload_hash) const {
    const std::string timestamp = v4_signer::timestamp(now);
    request.headers.push_back({"x-amz-date", timestamp});
    request.headers.push_back({"x-amz-content-sha256", payload_hash});
    if (!keys.token.empty()) request.headers.push_back({"x-amz-security-token", keys.token});
    request.headers.push_back({"authorization", authorization(request, keys, timestamp, payload_hash)});
  }

  /// The `Authorization` value that covers the host and the request's headers.
  [[nodiscard]] std::string authorization(const http::request& request, const credentials& keys,
                                          std::string_view timestamp, std::string_view payload_hash) const {
    std::string headers;
    std::string names;
    for (const auto& [name, value] : canonical_headers(request)) {
      headers.append(name).append(":").append(value).append("\n");
      names.append(names.empty() ? "" : ";").append(name);
    }
    const std::string canonical = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", request.method, request.path,
                                              v4_.canonical_query(request), headers, names, payload_hash);
    return fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}", keys.id,
                       v4_.scope(timestamp), names, v4_.signature(keys.secret, timestamp, canonical));
  }

 private:
  static std::map<std::string, std::string> canonical_headers(const http::request& request) {
    std::map<std::string, std::string> headers{{"host", request.origin.authority()}};
    for (const auto& [name, raw] : request.headers) {
      std::string value(trimmed(raw));
      const auto both_spaces = [](char a, char b) { return a == ' ' && b == ' '; };
      value.erase(std::unique(value.begin(), value.end(), both_spaces), value.end());
      const auto [entry, added] = headers.try_emplace(lower_case(name), value);
      if (!added) entry->second.append(",").append(value);
    }
    headers.erase("accept-encoding");  // Google's front end rewrites it.
    return headers;
  }

  v4_signer v4_;
};

}  // namespace streamload::detail
