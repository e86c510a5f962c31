#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>

#include <streamload/core/ascii.hpp>
#include <streamload/core/environment.hpp>
#include <streamload/core/error.hpp>

namespace streamload {

/// What is left empty comes from the `AWS_*` environment variables.
struct s3_options {
  std::string bucket;
  std::string endpoint_url{};  ///< For a store other than AWS, which is then addressed in path style.
  std::string region{};
  std::string access_key_id{};
  std::string secret_access_key{};
  std::string session_token{};
  bool anonymous = false;  ///< Sends no credentials, even if there are some.
};

namespace detail {

/// `options`, completed from the environment and checked.
inline s3_options completed(s3_options options) {
  const auto fill = [](std::string& value, std::initializer_list<const char*> variables) {
    for (const char* const variable : variables) {
      if (value.empty()) value = environment_variable(variable);
    }
  };
  fill(options.endpoint_url, {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  fill(options.region, {"AWS_REGION", "AWS_DEFAULT_REGION"});
  if (options.region.empty()) options.region = "us-east-1";

  // A key from one place never goes with a secret or token from another.
  if (options.access_key_id.empty() && options.secret_access_key.empty()) {
    fill(options.access_key_id, {"AWS_ACCESS_KEY_ID"});
    fill(options.secret_access_key, {"AWS_SECRET_ACCESS_KEY"});
    fill(options.session_token, {"AWS_SESSION_TOKEN"});
  }
  if (!options.anonymous && options.access_key_id.empty() != options.secret_access_key.empty()) {
    throw error(error_kind::usage, "access_key_id and secret_access_key must be given together");
  }
  options.anonymous = options.anonymous || options.access_key_id.empty();

  // Both become part of a host name.
  const auto is_name = [](const std::string& text) {
    return !text.empty() && is_alphanumeric(text.front()) && std::ranges::all_of(text, [](char c) {
      return is_alphanumeric(c) || c == '-' || c == '.' || c == '_';
    });
  };
  if (!is_name(options.bucket)) {
    throw error(error_kind::usage,
                "the bucket's name is missing, or has more than letters, digits, '-', '.' and '_'");
  }
  if (!is_name(options.region)) throw error(error_kind::usage, "region must be a name such as eu-west-1");
  return options;
}

}  // namespace detail
}  // namespace streamload
