#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include <pugixml.hpp>

#include <streamload/core/ascii.hpp>
#include <streamload/core/error.hpp>
#include <streamload/core/percent.hpp>
#include <streamload/http/date.hpp>
#include <streamload/http/message.hpp>
#include <streamload/store/policy.hpp>

namespace streamload::detail {

/// Makes a request for a bucket into ListObjectsV2, which OSS has too.
inline http::request bucket_listing_request(http::request bucket, const listing_query& query) {
  // MinIO refuses a prefix that ends in the name `.`, as that of `dir/.*` does.
  const std::string prefix = query.prefix.substr(0, query.prefix.find_last_not_of('.') + 1);
  bucket.query = {{"list-type", "2"}, {"encoding-type", "url"}, {"max-keys", "1000"}, {"prefix", prefix}};
  if (!query.recursive) bucket.query.push_back({"delimiter", "/"});
  if (!query.token.empty()) bucket.query.push_back({"continuation-token", query.token});
  return bucket;
}

/// Reads its reply. OSS encodes the token as it does the keys, and S3 does not.
inline listing_page read_bucket_listing(std::string_view xml, bool encodes_token) {
  pugi::xml_document document;
  const bool parsed =
      document.load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
  const pugi::xml_node root = document.child("ListBucketResult");
  if (!parsed || root.empty()) throw garbled_listing();

  const bool encoded = std::string_view(root.child_value("EncodingType")) == "url";
  const auto decoded = [&](std::string name) {
    if (name.empty()) throw garbled_listing();
    if (!encoded) return name;
    std::ranges::replace(name, '+', ' ');
    return percent_decode(name);
  };

  listing_page page{.next_token = root.child_value("NextContinuationToken")};
  if (encoded && encodes_token) page.next_token = percent_decode(page.next_token);
  for (const pugi::xml_node entry : root.children("Contents")) {
    const auto size = to_integer<std::uint64_t>(entry.child_value("Size"));
    if (!size) throw garbled_listing();
    page.objects.push_back(
        {decoded(entry.child_value("Key")), *size, entry.child_value("ETag"),
         http::parse_date(entry.child_value("LastModified"), http::iso_date).value_or(http::wall_time{})});
    if (std::string_view(entry.child_value("Type")) == "Symlink")
      page.aliases.push_back(page.objects.back().key);
  }
  for (const pugi::xml_node entry : root.children("CommonPrefixes"))
    page.folders.push_back(decoded(entry.child_value("Prefix")));
  if (root.child("IsTruncated").text().as_bool() && page.next_token.empty()) {
    throw error(error_kind::store,
                "the listing is cut short with no token for the rest; the store must support ListObjectsV2");
  }
  return page;
}

}  // namespace streamload::detail
