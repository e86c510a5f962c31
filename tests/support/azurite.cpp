#include <algorithm>
#include <iterator>
#include <utility>

#include "support/azurite.hpp"
#include "support/percent.hpp"

namespace support {

azurite_server::azurite_server() : object_server("azurite.py") {
  script_.read_facts({&endpoint_url, &ca_file, &account_name, &account_key});
  owner_options_ = {"--oauth2-bearer", bearer_token(std::chrono::days(1)),
                    "--header",        "x-ms-version: 2021-12-02",
                    "--header",        "x-ms-blob-type: BlockBlob"};
}

std::string azurite_server::connection_string() const {
  return "AccountName=" + account_name + ";AccountKey=" + account_key + ";BlobEndpoint=" + endpoint_url;
}

std::string azurite_server::sas_token(std::chrono::seconds lifetime, const std::string& permissions) const {
  const auto seconds = std::to_string(lifetime.count());
  return output_of(
      python_command("azure_tokens.py", {"sas", seconds, account_name, account_key, permissions}));
}

std::string azurite_server::bearer_token(std::chrono::seconds lifetime) {
  return output_of(python_command("azure_tokens.py", {"bearer", std::to_string(lifetime.count())}));
}

void azurite_server::put_directory(const std::string& bucket, std::string_view key) const {
  send("PUT", object_target(bucket, key), "", {"x-ms-meta-hdi_isfolder: true"});
}

void azurite_server::put_archived(const std::string& bucket, std::string_view key,
                                  std::string_view bytes) const {
  send("PUT", object_target(bucket, key), bytes, {"x-ms-access-tier: Archive"});
}

std::string azurite_server::make_public_bucket() {
  auto name = name_or_new("");
  send("PUT", name + "?restype=container", "", {"x-ms-blob-public-access: container"});
  return name;
}

std::string azurite_server::make_bucket(std::string name) {
  name = name_or_new(std::move(name));
  send("PUT", name + "?restype=container");
  return name;
}

std::vector<std::string> azurite_server::keys(const std::string& bucket) const {
  return blob_names(bucket + "?restype=container&comp=list");
}

std::vector<std::string> azurite_server::unfinished_uploads(const std::string& bucket) const {
  const auto all = blob_names(bucket + "?restype=container&comp=list&include=uncommittedblobs");
  std::vector<std::string> unfinished;
  std::ranges::set_difference(all, keys(bucket), std::back_inserter(unfinished));
  return unfinished;
}

std::vector<std::string> azurite_server::blob_names(const std::string& listing) const {
  std::vector<std::string> names;
  for (auto target = listing;;) {
    const auto page = send("GET", target);
    std::ranges::move(xml_texts(page, "/*/Blobs/Blob/Name"), std::back_inserter(names));
    const auto marker = xml_texts(page, "/*/NextMarker[text()]");
    if (marker.empty()) break;
    target = listing + "&marker=" + percent_encoded(marker[0]);
  }
  std::ranges::sort(names);
  return names;
}

azurite_server& azurite() {
  static azurite_server server;
  return server;
}

}  // namespace support
