#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <pugixml.hpp>

#include <streamload/core/ascii.hpp>
#include <streamload/core/percent.hpp>
#include <streamload/http/date.hpp>
#include <streamload/store/policy.hpp>

namespace streamload::detail {

inline std::string blob_name(pugi::xml_node entry) {
  const pugi::xml_node name = entry.child("Name");
  if (name.text().empty()) throw garbled_listing();
  return name.attribute("Encoded").as_bool() ? percent_decode(name.child_value()) : name.child_value();
}

inline object listed_blob(pugi::xml_node entry) {
  const pugi::xml_node properties = entry.child("Properties");
  // In a hierarchical namespace a folder is a blob. It becomes a marker, as other stores have.
  const auto marks_folder = [](pugi::xml_node item) {
    return equal_ignoring_case(item.name(), "hdi_isfolder") &&
           equal_ignoring_case(item.child_value(), "true");
  };
  if (std::string_view(properties.child_value("ResourceType")) == "directory" ||
      !entry.child("Metadata").find_child(marks_folder).empty()) {
    return {blob_name(entry) + '/'};
  }
  const auto size = to_integer<std::uint64_t>(properties.child_value("Content-Length"));
  if (!size) throw garbled_listing();
  std::string etag = properties.child_value("Etag");
  if (!etag.empty() && !etag.starts_with('"')) etag = '"' + etag + '"';
  return {blob_name(entry), *size, std::move(etag),
          http::parse_date(properties.child_value("Last-Modified"), http::header_date)
              .value_or(http::wall_time{})};
}

/// Reads a reply to List Blobs.
inline listing_page read_blob_listing(std::string_view xml) {
  pugi::xml_document document;
  const bool parsed =
      document.load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
  const pugi::xml_node root = document.child("EnumerationResults");
  if (!parsed || root.empty()) throw garbled_listing();
  listing_page page{.next_token = root.child_value("NextMarker")};
  for (const pugi::xml_node entry : root.child("Blobs").children("Blob"))
    page.objects.push_back(listed_blob(entry));
  for (const pugi::xml_node entry : root.child("Blobs").children("BlobPrefix"))
    page.folders.push_back(blob_name(entry));
  return page;
}

}  // namespace streamload::detail
