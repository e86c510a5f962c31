#pragma once

#include <algorithm>
#include <initializer_list>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <streamload/core/ascii.hpp>
#include <streamload/core/percent.hpp>
#include <streamload/http/date.hpp>
#include <streamload/http/message.hpp>
#include <streamload/store/digest.hpp>

namespace streamload::detail {

/// The steps that AWS's and Alibaba's version 4 signatures share. Any thread may use it.
class v4_signer {
 public:
  struct dialect {
    std::string_view algorithm;
    std::string_view key_prefix;
    std::string_view scope_end;
    bool keeps_equals_sign;  ///< After a query parameter that has no value.
  };

  v4_signer(dialect words, std::string region, std::string service)
      : words_(words), region_(std::move(region)), service_(std::move(service)) {}

  static std::string timestamp(http::wall_time now) {
    return fmt::format("{:%Y%m%dT%H%M%SZ}", http::utc(now));
  }

  [[nodiscard]] std::string canonical_query(const http::request& request) const {
    std::vector<std::pair<std::string, std::string>> encoded;
    encoded.reserve(request.query.size());
    for (const auto& [name, value] : request.query)
      encoded.emplace_back(percent_encode(name), percent_encode(value));
    std::ranges::sort(encoded);
    std::string query;
    for (const auto& [name, value] : encoded) {
      query += fmt::format("{}{}{}{}", query.empty() ? "" : "&", name,
                           value.empty() && !words_.keeps_equals_sign ? "" : "=", value);
    }
    return query;
  }

  [[nodiscard]] std::string scope(std::string_view time) const {
    return fmt::format("{}/{}/{}/{}", day_of(time), region_, service_, words_.scope_end);
  }

  [[nodiscard]] std::string signature(const std::string& secret, std::string_view time,
                                      std::string_view canonical_request) const {
    const std::string to_sign =
        fmt::format("{}\n{}\n{}\n{}", words_.algorithm, time, scope(time), hex(sha256(canonical_request)));
    return hex(hmac_sha256(key_for(secret, day_of(time)), to_sign));
  }

 private:
  static std::string_view day_of(std::string_view time) { return time.substr(0, 8); }

  // Deriving the key costs twice as much as signing with it, and it lasts for the day.
  std::string key_for(const std::string& secret, std::string_view day) const {
    const std::lock_guard lock(mutex_);
    if (day != key_day_ || secret != key_secret_) {
      key_ = std::string(words_.key_prefix) + secret;
      for (const std::string_view part :
           std::initializer_list<std::string_view>{day, region_, service_, words_.scope_end})
        key_ = hmac_sha256(key_, part);
      key_day_ = day;
      key_secret_ = secret;
    }
    return key_;
  }

  dialect words_;
  std::string region_;
  std::string service_;
  mutable std::mutex mutex_;
  mutable std::string key_day_;
  mutable std::string key_secret_;
  mutable std::string key_;
};

}  // namespace streamload::detail
