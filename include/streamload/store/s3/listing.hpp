#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include <pugixml.hpp>

#include <streamload/core/ascii.hpp>
#include <streamload/core/error.hpp>
#include <streamload/http/date.hpp>
#include <streamload/http/url.hpp>
#include <streamload/store/policy.hpp>

namespace streamload::detail {

/// Reads a reply to ListObjectsV2.
inline listing_page read_s3_listing(std::string_view xml) {
  // S3 can answer 200 and then fail, so a bad page is worth asking for again.
  const auto garbled = [] {
    return error(error_kind::unavailable, "the reply is not a whole S3 listing; check the endpoint");
  };
  pugi::xml_document document;
  const bool parsed =
      document.load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
  const pugi::xml_node root = document.child("ListBucketResult");
  if (!parsed || root.empty()) throw garbled();

  const bool encoded = std::string_view(root.child_value("EncodingType")) == "url";
  const auto decoded = [&](std::string name) {
    if (name.empty()) throw garbled();
    if (!encoded) return name;
    std::ranges::replace(name, '+', ' ');
    return percent_decode(name);
  };

  listing_page page{.next_token = root.child_value("NextContinuationToken")};
  for (const pugi::xml_node entry : root.children("Contents")) {
    const auto size = to_integer<std::uint64_t>(entry.child_value("Size"));
    if (!size) throw garbled();
    page.objects.push_back({decoded(entry.child_value("Key")), *size, entry.child_value("ETag"),
                            http::parse_date(entry.child_value("LastModified"), http::iso_date)});
  }
  for (const pugi::xml_node entry : root.children("CommonPrefixes")) {
    page.folders.push_back(decoded(entry.child_value("Prefix")));
  }
  if (root.child("IsTruncated").text().as_bool() && page.next_token.empty()) {
    throw error(error_kind::store,
                "the listing is cut short with no token for the rest; "
                "the store must support ListObjectsV2");
  }
  return page;
}

}  // namespace streamload::detail
