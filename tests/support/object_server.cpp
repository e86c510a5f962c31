#include <algorithm>
#include <stdexcept>
#include <utility>

#include <pugixml.hpp>

#include "support/object_server.hpp"
#include "support/percent.hpp"
#include "support/temp_dir.hpp"

namespace support {

std::string object_server::make_bucket(std::string name) {
  name = name_or_new(std::move(name));
  send("PUT", name);
  return name;
}

void object_server::put(const std::string& bucket, std::string_view key, std::string_view bytes) const {
  send("PUT", object_target(bucket, key), bytes);
}

void object_server::remove(const std::string& bucket, std::string_view key) const {
  send("DELETE", object_target(bucket, key));
}

std::optional<std::string> object_server::get(const std::string& bucket, std::string_view key) const {
  auto command = curl_command();
  command.insert(command.end(),
                 {"--write-out", "%{http_code}", endpoint_url + '/' + object_target(bucket, key)});
  auto output = output_of(std::move(command));
  if (output.ends_with("404")) return std::nullopt;
  if (!output.ends_with("200")) throw std::runtime_error("cannot get " + std::string(key) + ":\n" + output);
  output.resize(output.size() - 3);
  return output;
}

void object_server::put_folder(const std::string& bucket, const std::string& prefix,
                               const std::filesystem::path& dir) const {
  const temp_dir scratch;
  std::string transfers;
  int count = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(dir)) {
    if (!file.is_regular_file()) continue;
    const auto link = scratch.path() / std::to_string(++count);  // A name that needs no quoting.
    std::filesystem::create_symlink(std::filesystem::absolute(file), link);
    const auto key = prefix / file.path().lexically_relative(dir);
    transfers += "upload-file = " + link.string() + '\n';
    transfers += "url = " + endpoint_url + '/' + object_target(bucket, key.string()) + '\n';
  }
  if (count == 0) return;
  auto command = curl_command();
  command.insert(command.end(), {"--fail", "--fail-early", "--parallel", "--parallel-max", "8", "--config",
                                 scratch.write("transfers", transfers)});
  output_of(std::move(command));
}

std::vector<std::string> object_server::keys(const std::string& bucket) const {
  std::vector<std::string> found;
  const auto listing = bucket + "?encoding-type=url&list-type=2&max-keys=1000";
  for (auto target = listing;;) {
    const auto page = send("GET", target);
    for (const auto& key : xml_texts(page, "/*/Contents/Key")) found.push_back(percent_decoded(key));
    const auto token = xml_texts(page, "/*/NextContinuationToken[text()]");
    if (token.empty()) break;
    // OSS has encoded its token already.
    target = listing + "&continuation-token=" + (dialect() == "oss" ? token[0] : percent_encoded(token[0]));
  }
  std::ranges::sort(found);
  return found;
}

std::vector<std::string> object_server::unfinished_uploads(const std::string& bucket) const {
  auto found = xml_texts(send("GET", bucket + "?uploads="), "/*/Upload/Key");
  std::ranges::sort(found);
  return found;
}

std::string object_server::send(const std::string& method, const std::string& target, std::string_view body,
                                const std::vector<std::string>& headers) const {
  const temp_dir scratch;
  auto command = curl_command();
  command.insert(command.end(), {"--fail-with-body", "--request", method, endpoint_url + '/' + target});
  if (method == "PUT" || method == "POST") {
    command.insert(command.end(), {"--header", "Content-Type: application/octet-stream", "--data-binary",
                                   '@' + scratch.write("body", body).string()});
  }
  for (const auto& header : headers) command.insert(command.end(), {"--header", header});
  return output_of(std::move(command));
}

std::vector<std::string> object_server::curl_command() const {
  std::vector<std::string> command{"curl", "--disable", "--no-progress-meter", "--globoff"};
  // A test may have set a proxy for the client that it is testing.
  command.insert(command.end(), {"--noproxy", "*", "--cacert", ca_file});
  command.insert(command.end(), owner_options_.begin(), owner_options_.end());
  return command;
}

std::string object_server::name_or_new(std::string name) {
  return name.empty() ? "bucket-" + std::to_string(++buckets_) : std::move(name);
}

std::string object_server::object_target(const std::string& bucket, std::string_view key) {
  return bucket + '/' + percent_encoded(key, "/");
}

std::vector<std::string> object_server::xml_texts(const std::string& xml, const char* xpath) {
  pugi::xml_document document;
  if (!document.load_buffer(xml.data(), xml.size())) throw std::runtime_error("not XML:\n" + xml);
  std::vector<std::string> texts;
  for (const auto& match : document.select_nodes(xpath)) texts.emplace_back(match.node().child_value());
  return texts;
}

}  // namespace support
