#include <algorithm>
#include <cctype>
#include <exception>
#include <iostream>
#include <sstream>

#include "support/minio.hpp"
#include "support/temp_dir.hpp"

namespace support {
namespace {

std::string object_path(const std::string& bucket, std::string_view key) {
  constexpr std::string_view hex = "0123456789ABCDEF";
  constexpr std::string_view plain = "/-_.~";
  std::string path = bucket + '/';
  for (const char c : key) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte < 0x80 && std::isalnum(byte) != 0) || plain.find(c) != std::string_view::npos) {
      path += c;
    } else {
      path += {'%', hex[byte / 16], hex[byte % 16]};
    }
  }
  return path;
}

}  // namespace

minio_server::minio_server() : script_({"python3", STREAMLOAD_SOURCE_DIR "/tests/support/minio.py"}) {
  script_.wait_until([this] { return std::ranges::count(script_.out(), '\n') >= 4; });
  std::istringstream lines(script_.out());
  for (auto* fact : {&endpoint_url, &ca_file, &access_key_id, &secret_access_key}) std::getline(lines, *fact);
}

minio_server::~minio_server() {
  try {
    script_.wait();  // Lets the script remove its files, which killing it would not.
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
}

variables minio_server::environment() const {
  return {{"AWS_ACCESS_KEY_ID", access_key_id},
          {"AWS_SECRET_ACCESS_KEY", secret_access_key},
          {"AWS_REGION", "us-east-1"},
          {"AWS_CA_BUNDLE", ca_file}};
}

std::string minio_server::make_bucket(std::string name) {
  if (name.empty()) name = "bucket-" + std::to_string(++buckets_);
  send("PUT", name);
  return name;
}

void minio_server::put(const std::string& bucket, std::string_view key, std::string_view bytes) const {
  send("PUT", object_path(bucket, key), bytes);
}

void minio_server::remove(const std::string& bucket, std::string_view key) const {
  send("DELETE", object_path(bucket, key));
}

void minio_server::put_folder(const std::string& bucket, const std::string& prefix,
                              const std::filesystem::path& dir) const {
  auto target = "s3://" + bucket + '/' + prefix;
  if (!target.ends_with('/')) target += '/';
  output_of({"s5cmd", "--endpoint-url", endpoint_url, "cp", dir / "", target}, environment());
}

void minio_server::send(const std::string& method, const std::string& path, std::string_view body) const {
  const temp_dir scratch;
  // clang-format off
  output_of({"curl", "--disable", "--silent", "--show-error", "--fail-with-body",
             "--cacert", ca_file,
             "--aws-sigv4", "aws:amz:us-east-1:s3",
             "--user", access_key_id + ':' + secret_access_key,
             "--request", method,
             "--header", "Content-Type: application/octet-stream",
             "--data-binary", '@' + scratch.write("body", body).string(),
             endpoint_url + '/' + path});
  // clang-format on
}

minio_server& minio() {
  static minio_server server;
  return server;
}

}  // namespace support
