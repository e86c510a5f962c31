#include <set>

#include "support/minio.hpp"
#include "support/percent.hpp"

namespace support {

minio_server::minio_server() : object_server("minio.py") {
  script_.read_facts({&endpoint_url, &ca_file, &access_key_id, &secret_access_key});
  owner_options_ = {"--aws-sigv4", "aws:amz:us-east-1:s3", "--user", access_key_id + ':' + secret_access_key};
}

variables minio_server::environment() const {
  return {{"AWS_ACCESS_KEY_ID", access_key_id},
          {"AWS_SECRET_ACCESS_KEY", secret_access_key},
          {"AWS_REGION", "us-east-1"},
          {"AWS_CA_BUNDLE", ca_file}};
}

// With no prefix MinIO lists the uploads of every bucket. With a whole key it keeps to the one named.
std::vector<std::string> minio_server::unfinished_uploads(const std::string& bucket) const {
  const auto anywhere = object_server::unfinished_uploads(bucket);
  std::vector<std::string> found;
  for (const auto& key : std::set(anywhere.begin(), anywhere.end())) {
    const auto listing = send("GET", bucket + "?prefix=" + percent_encoded(key) + "&uploads=");
    found.insert(found.end(), xml_texts(listing, "/*/Upload").size(), key);
  }
  return found;
}

minio_server& minio() {
  static minio_server server;
  return server;
}

}  // namespace support
