#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <streamload/core/ascii.hpp>
#include <streamload/http/date.hpp>
#include <streamload/http/message.hpp>
#include <streamload/store/credentials.hpp>
#include <streamload/store/v4_signer.hpp>

namespace streamload::detail {

/// OSS's version 4 signature, for one region.
class oss_signer {
 public:
  explicit oss_signer(std::string region, std::string service = "oss")
      : v4_({"OSS4-HMAC-SHA256", "aliyun_v4", "aliyun_v4_request", false}, std::move(region),
            std::move(service)) {}

  /// `resource` is `/BUCKET/KEY`, percent-encoded, however the request is addressed.
  void sign(http::request& request, std::string_view resource, const credentials& keys,
            http::wall_time now) const {
    const std::string timestamp = v4_signer::timestamp(now);
    request.headers.push_back({"x-oss-date", timestamp});
    request.headers.push_back({"x-oss-content-sha256", "UNSIGNED-PAYLOAD"});
    if (!keys.token.empty()) request.headers.push_back({"x-oss-security-token", keys.token});
    request.headers.push_back({"authorization", authorization(request, resource, keys, timestamp)});
  }

  /// The `Authorization` value that covers the headers which OSS always signs, and those named in `also`.
  [[nodiscard]] std::string authorization(const http::request& request, std::string_view resource,
                                          const credentials& keys, std::string_view timestamp,
                                          const std::set<std::string>& also = {}) const {
    std::map<std::string, std::string_view> signed_headers;
    for (const auto& [raw_name, value] : request.headers) {
      const std::string name = lower_case(raw_name);
      if (name.starts_with("x-oss-") || name == "content-type" || name == "content-md5" ||
          also.contains(name))
        signed_headers[name] = trimmed(value);
    }
    std::string headers;
    for (const auto& [name, value] : signed_headers) headers += fmt::format("{}:{}\n", name, value);
    const std::string names = fmt::to_string(fmt::join(also, ";"));
    const std::string canonical = fmt::format("{}\n{}\n{}\n{}\n{}\nUNSIGNED-PAYLOAD", request.method,
                                              resource, v4_.canonical_query(request), headers, names);
    return fmt::format("OSS4-HMAC-SHA256 Credential={}/{}{}{},Signature={}", keys.id, v4_.scope(timestamp),
                       names.empty() ? "" : ",AdditionalHeaders=", names,
                       v4_.signature(keys.secret, timestamp, canonical));
  }

 private:
  v4_signer v4_;
};

}  // namespace streamload::detail
