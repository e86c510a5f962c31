#pragma once

#include <algorithm>
#include <string_view>

#include <streamload/core/ascii.hpp>
#include <streamload/core/error.hpp>

namespace streamload::detail {

/// Whether `text` can go into a host name or a path as it is.
inline bool is_plain_name(std::string_view text, std::string_view punctuation = "-") {
  return !text.empty() && is_alphanumeric(text.front()) && std::ranges::all_of(text, [&](char c) {
    return is_alphanumeric(c) || punctuation.find(c) != punctuation.npos;
  });
}

inline void check_bucket_and_region(std::string_view bucket, std::string_view region) {
  if (!is_plain_name(bucket, "-._")) {
    throw error(error_kind::usage,
                "the bucket's name is missing, or has more than letters, digits, '-', '.' and '_'");
  }
  if (!is_plain_name(region, "-_")) throw error(error_kind::usage, "region must be a name such as eu-west-1");
}

}  // namespace streamload::detail
