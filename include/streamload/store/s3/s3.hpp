#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <streamload/http/message.hpp>
#include <streamload/http/url.hpp>
#include <streamload/store/policy.hpp>
#include <streamload/store/s3/explain.hpp>
#include <streamload/store/s3/listing.hpp>
#include <streamload/store/s3/options.hpp>
#include <streamload/store/s3/sign.hpp>

namespace streamload {

/// The policy for Amazon S3 and the stores that speak its protocol.
class s3 {
 public:
  using options = s3_options;

  explicit s3(options where)
      : options_(detail::completed(std::move(where))),
        bucket_(address(options_)),
        signer_(options_.access_key_id, options_.secret_access_key, options_.region, "s3") {}

  [[nodiscard]] std::string uri(std::string_view key) const {
    return fmt::format("s3://{}/{}", options_.bucket, key);
  }

  [[nodiscard]] http::request object_request(std::string_view key) const {
    return {.origin = bucket_.origin, .path = bucket_.path + "/" + percent_encode(key, "/")};
  }

  [[nodiscard]] http::request list_request(const listing_query& query) const {
    http::request request = object_request("");
    // MinIO refuses a prefix that ends in the name `.`, as that of `dir/.*` does.
    const std::string prefix = query.prefix.substr(0, query.prefix.find_last_not_of('.') + 1);
    request.query = {{"list-type", "2"}, {"encoding-type", "url"}, {"prefix", prefix}};
    if (!query.recursive) request.query.push_back({"delimiter", "/"});
    if (!query.token.empty()) request.query.push_back({"continuation-token", query.token});
    return request;
  }

  static listing_page read_listing(std::string_view xml) { return detail::read_s3_listing(xml); }

  void sign(http::request& request, std::chrono::system_clock::time_point now) const {
    if (options_.anonymous) return;
    static const std::string no_payload = hex(sha256(""));
    const std::string timestamp =
        fmt::format("{:%Y%m%dT%H%M%SZ}", fmt::gmtime(std::chrono::system_clock::to_time_t(now)));
    request.headers.push_back({"x-amz-date", timestamp});
    request.headers.push_back({"x-amz-content-sha256", no_payload});
    if (!options_.session_token.empty())
      request.headers.push_back({"x-amz-security-token", options_.session_token});
    request.headers.push_back({"authorization", signer_.authorization(request, timestamp, no_payload)});
  }

  [[nodiscard]] error explain(const refusal& refused) const {
    return detail::explain_s3_refusal(refused, options_.region, !options_.anonymous);
  }

 private:
  static http::endpoint address(const options& where) {
    const std::string aws_host =
        fmt::format("s3.{}.amazonaws.com{}", where.region, where.region.starts_with("cn-") ? ".cn" : "");
    // A name with a dot would not match the service's wildcard certificate.
    const bool fits_in_host =
        std::ranges::all_of(where.bucket, [](char c) { return is_lower(c) || is_digit(c) || c == '-'; });
    if (where.endpoint_url.empty() && fits_in_host)
      return http::parse_endpoint(where.bucket + "." + aws_host);
    http::endpoint service = http::parse_endpoint(where.endpoint_url.empty() ? aws_host : where.endpoint_url);
    service.path += "/" + where.bucket;
    return service;
  }

  options options_;
  http::endpoint bucket_;
  detail::sigv4_signer signer_;
};

}  // namespace streamload
