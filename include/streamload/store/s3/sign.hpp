#pragma once

#include <algorithm>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <streamload/core/ascii.hpp>
#include <streamload/http/message.hpp>
#include <streamload/store/digest.hpp>

namespace streamload::detail {

/// AWS Signature Version 4, for one key, region and service.
class sigv4_signer {
 public:
  sigv4_signer(std::string key_id, std::string secret, std::string region, std::string service)
      : key_id_(std::move(key_id)),
        secret_(std::move(secret)),
        region_(std::move(region)),
        service_(std::move(service)) {}

  /// The `Authorization` value that covers the host and all the request's headers.
  [[nodiscard]] std::string authorization(const http::request& request, std::string_view timestamp,
                                          std::string_view payload_hash) const {
    std::string headers;
    std::string names;
    for (const auto& [name, value] : canonical_headers(request)) {
      headers.append(name).append(":").append(value).append("\n");
      names.append(names.empty() ? "" : ";").append(name);
    }
    const std::string canonical = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", request.method, request.path,
                                              canonical_query(request), headers, names, payload_hash);
    const std::string_view day = timestamp.substr(0, 8);
    const std::string scope = fmt::format("{}/{}/{}/aws4_request", day, region_, service_);
    const std::string to_sign =
        fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", timestamp, scope, hex(sha256(canonical)));
    return fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}", key_id_, scope,
                       names, hex(hmac_sha256(key_for(day), to_sign)));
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
    return headers;
  }

  static std::string canonical_query(const http::request& request) {
    std::vector<std::pair<std::string, std::string>> encoded;
    encoded.reserve(request.query.size());
    for (const auto& [name, value] : request.query) {
      encoded.emplace_back(percent_encode(name), percent_encode(value));
    }
    std::ranges::sort(encoded);
    std::string query;
    for (const auto& [name, value] : encoded)
      query += fmt::format("{}{}={}", query.empty() ? "" : "&", name, value);
    return query;
  }

  // Deriving the key costs twice as much as signing with it, and it lasts for the day.
  std::string key_for(std::string_view day) const {
    const std::lock_guard lock(mutex_);
    if (day != key_day_) {
      key_ = hmac_sha256(hmac_sha256(hmac_sha256(hmac_sha256("AWS4" + secret_, day), region_), service_),
                         "aws4_request");
      key_day_ = day;
    }
    return key_;
  }

  std::string key_id_;
  std::string secret_;
  std::string region_;
  std::string service_;
  mutable std::mutex mutex_;
  mutable std::string key_day_;
  mutable std::string key_;
};

}  // namespace streamload::detail
