#pragma once

#include <cstdint>
#include <string>

#include <streamload/core/environment.hpp>
#include <streamload/core/error.hpp>
#include <streamload/core/printable.hpp>
#include <streamload/store/names.hpp>
#include <streamload/store/s3/profile.hpp>

namespace streamload {

enum class s3_service : std::uint8_t {
  s3,  ///< Amazon's, or any other at `endpoint_url`.
  r2,  ///< Cloudflare's.
  gs,  ///< Google's, with HMAC keys.
};

/// What is left empty comes from the `AWS_*` environment variables, and then from the profile.
struct s3_options {
  std::string bucket;
  std::string endpoint_url{};  ///< For a store other than AWS, which is then addressed in path style.
  std::string region{};        ///< A wrong one costs a request: the store's reply names the right one.
  std::string access_key_id{};
  std::string secret_access_key{};
  std::string session_token{};
  bool anonymous = false;  ///< Sends no credentials, even if there are some.
  std::string profile{};   ///< Goes before the environment's keys.
  s3_service service = s3_service::s3;
};

namespace detail {

inline void complete_s3_keys(s3_options& options) {
  // A key from one place never goes with a secret or token from another.
  if (options.access_key_id.empty() && options.secret_access_key.empty() && options.profile.empty()) {
    fill_from_environment(options.access_key_id, {"AWS_ACCESS_KEY_ID"});
    fill_from_environment(options.secret_access_key, {"AWS_SECRET_ACCESS_KEY"});
    if (!options.access_key_id.empty() && options.service == s3_service::s3)
      fill_from_environment(options.session_token, {"AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN"});
  }
  if (options.access_key_id.empty() != options.secret_access_key.empty()) {
    throw error(error_kind::usage, "access_key_id and secret_access_key must be given together");
  }
  if (options.access_key_id.empty() && !options.session_token.empty()) {
    throw error(error_kind::usage,
                "session_token cannot sign alone; add its access_key_id and secret_access_key");
  }
}

/// `options`, completed and checked.
inline s3_options completed(s3_options options) {
  if (!options.anonymous) complete_s3_keys(options);
  const bool needs_profile =
      !options.profile.empty() || (!options.anonymous && options.access_key_id.empty());
  fill_from_environment(options.profile, {"AWS_PROFILE"});
  const settings profile = read_aws_profile(options.profile.empty() ? "default" : options.profile);
  if (profile.empty() && !options.profile.empty()) {
    if (needs_profile)
      throw error(error_kind::usage, "there is no such AWS profile; check profile or AWS_PROFILE");
    options.profile.clear();
  }

  if (options.service != s3_service::s3 && options.region.empty()) options.region = "auto";
  if (options.service == s3_service::gs && options.endpoint_url.empty())
    options.endpoint_url = "storage.googleapis.com";
  fill_from_environment(options.endpoint_url, {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  fill_from_environment(options.region, {"AWS_REGION", "AWS_DEFAULT_REGION"});
  if (options.endpoint_url.empty()) options.endpoint_url = profile("s3.endpoint_url");
  if (options.endpoint_url.empty()) options.endpoint_url = profile("endpoint_url");
  if (options.region.empty()) options.region = profile("region");
  if (options.region.empty()) options.region = "us-east-1";

  if (options.service == s3_service::r2 && options.endpoint_url.empty()) {
    throw error(error_kind::usage, "R2 needs endpoint_url=https://ACCOUNT.r2.cloudflarestorage.com");
  }
  check_bucket_and_region(options.bucket, options.region);
  return options;
}

}  // namespace detail

}  // namespace streamload
