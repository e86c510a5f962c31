#pragma once

#include <string>
#include <string_view>

#include <fmt/format.h>
#include <pugixml.hpp>

#include <streamload/core/error.hpp>
#include <streamload/store/policy.hpp>

namespace streamload::detail {

/// What an S3 error reply means, and what to do about it.
inline error explain_s3_refusal(const refusal& refused, std::string_view region, bool signed_request) {
  pugi::xml_document document;
  document.load_buffer(refused.body.data(), refused.body.size());
  const pugi::xml_node details = document.child("Error");
  const std::string_view code = details.child_value("Code");
  const int status = refused.head->status;
  const auto because = [&](error_kind kind, std::string_view advice) {
    return error(kind, fmt::format("{} (HTTP {}{}{})", advice, status, code.empty() ? "" : " ",
                                   printable(code.substr(0, 100))));
  };

  std::string_view right_region = refused.head->header("x-amz-bucket-region");
  if (right_region.empty()) right_region = details.child_value("Region");

  using enum error_kind;
  if ((status >= 500 && status != 501) || status == 429 || status == 408 || code == "RequestTimeout") {
    return because(unavailable, "the store is failing or busy");
  }
  if (code == "NoSuchBucket")
    return because(not_found, "the bucket does not exist; check its name and the region");
  if (code == "NoSuchKey") return because(not_found, "the object does not exist, or no longer does");
  if (code == "InvalidAccessKeyId") return because(denied, "the store does not know this access_key_id");
  if (code == "SignatureDoesNotMatch")
    return because(denied, "the signature was refused; check secret_access_key");
  if (code == "ExpiredToken" || code == "TokenRefreshRequired" || code.starts_with("InvalidToken")) {
    return because(denied, "the session_token has expired or is not valid");
  }
  if (code == "RequestTimeTooSkewed")
    return because(denied, "this machine's clock is too far from the store's");
  if (code == "InvalidObjectState")
    return because(error_kind::store, "the object is archived; restore it first");
  if (status == 401 || status == 403) {
    const char* const permission = refused.action == store_action::list ? "s3:ListBucket" : "s3:GetObject";
    return because(denied, fmt::format("access denied; this needs the permission {}{}", permission,
                                       signed_request ? ""
                                                      : ", and no credentials were given: set "
                                                        "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"));
  }
  if (status != 404 && !right_region.empty() && right_region != region) {
    return because(error_kind::store,
                   fmt::format("the bucket is in another region; set region={}", printable(right_region)));
  }
  const std::string_view message = details.child_value("Message");
  return because(status == 404 ? not_found : error_kind::store,
                 message.empty() ? "the store refused the request; check the endpoint and the region"
                                 : "the store refused the request: " + excerpt(message));
}

}  // namespace streamload::detail
