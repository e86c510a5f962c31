#include <chrono>
#include <cstddef>
#include <map>
#include <string>
#include <thread>
#include <utility>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/chrono.h>
#include <fmt/format.h>

#include "support/environment.hpp"
#include "support/scripted_server.hpp"
#include "support/stores.hpp"
#include "support/temp_dir.hpp"

namespace s3_credentials_test {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using support::reply;
using support::request;
using support::response;
using support::scoped_env;

sl::credentials found(sl::s3::options where = {.bucket = "b"}) {
  return support::credentials_of(sl::s3(std::move(where)));
}

std::string keys_json(const std::string& token, std::chrono::seconds lifetime = 1h) {
  return fmt::format(
      R"({{"AccessKeyId":"id","SecretAccessKey":"secret","Token":"{}","Expiration":"{:%FT%TZ}"}})", token,
      sl::http::utc(std::chrono::system_clock::now() + lifetime));
}

reply sts_answer(const request& /*asked*/) {
  return {response(200,
                   "<Response><Result><Credentials><AccessKeyId>assumed</AccessKeyId><SecretAccessKey>s</"
                   "SecretAccessKey><SessionToken>t</SessionToken><Expiration>2100-01-01T00:00:00Z</"
                   "Expiration></Credentials></Result></Response>")};
}

TEST_CASE("AWS keys come from the options, then the environment, then the profile") {
  const support::temp_dir home;
  const scoped_env keys(
      "AWS_SHARED_CREDENTIALS_FILE",
      home.write("credentials", "[default]\r\naws_access_key_id = stored\r\naws_secret_access_key=a+/=\r\n"));
  const scoped_env config(
      "AWS_CONFIG_FILE",
      home.write(
          "config",
          "[profile work]\nregion = eu-west-3 # Paris\naws_access_key_id=work\naws_secret_access_key=s\n"));
  CHECK(found() == sl::credentials{"stored", "a+/="});

  const scoped_env id("AWS_ACCESS_KEY_ID", "ambient");
  const scoped_env secret("AWS_SECRET_ACCESS_KEY", "s");
  CHECK(found().id == "ambient");
  CHECK(found({.bucket = "b", .profile = "work"}).id == "work");
  CHECK(found({.bucket = "b", .access_key_id = "given", .secret_access_key = "s"}).id == "given");
  CHECK(found({.bucket = "b", .anonymous = true}).empty());
  CHECK(sl::s3({.bucket = "b", .profile = "work"}).object_request("").origin.host ==
        "b.s3.eu-west-3.amazonaws.com");
  CHECK_THROWS_WITH(found({.bucket = "b", .profile = "play"}), ContainsSubstring("no such AWS profile"));
}

TEST_CASE("an AWS profile's services section gives the endpoint") {
  const support::temp_dir home;
  const scoped_env config("AWS_CONFIG_FILE",
                          home.write("config",
                                     "[profile \"my own\"]\nservices = own\n[services own]\nsts =\n  "
                                     "endpoint_url = a\ns3 =\n  endpoint_url = b\n"));
  CHECK(sl::s3({.bucket = "x", .profile = "my own"}).object_request("").origin.host == "b");
}

TEST_CASE("an AWS profile can assume a role or run a process") {
  const support::scripted_server sts(sts_answer);
  const support::temp_dir home;
  const scoped_env endpoint("AWS_ENDPOINT_URL_STS", sts.url());
  const scoped_env config("AWS_CONFIG_FILE", home.write("config", R"([profile base]
credential_process = echo '{"Version":1,"AccessKeyId":"printed","SecretAccessKey":"s"}'
[profile role]
role_arn = arn:aws:iam::1:role/r
source_profile = base
[profile circle]
role_arn = arn:aws:iam::1:role/r
source_profile = circle
[profile sso]
sso_session = work
)"));
  CHECK(found({.bucket = "b", .profile = "role"}).id == "assumed");
  CHECK_THAT(sts.requests().at(0).header("authorization"),
             ContainsSubstring("Credential=printed/") && ContainsSubstring("/sts/"));
  CHECK_THROWS_WITH(found({.bucket = "b", .profile = "circle"}),
                    ContainsSubstring("circle of source_profile"));
  CHECK_THROWS_WITH(found({.bucket = "b", .profile = "sso"}), ContainsSubstring("SSO"));
}

TEST_CASE("a web identity is exchanged for keys, and is not shown when it is refused") {
  const support::scripted_server sts([](const request& asked) {
    return asked.index == 0 ? sts_answer(asked)
                            : reply{response(400, "<Error><Code>InvalidIdentityToken</Code><Message>" +
                                                      asked.body + "</Message></Error>")};
  });
  const support::temp_dir home;
  const scoped_env endpoint("AWS_ENDPOINT_URL_STS", sts.url());
  const scoped_env file("AWS_WEB_IDENTITY_TOKEN_FILE", home.write("token", "hunter2\n"));
  const scoped_env role("AWS_ROLE_ARN", "arn:aws:iam::1:role/r");
  CHECK(found().id == "assumed");
  CHECK_THAT(sts.requests().at(0).body, ContainsSubstring("Action=AssumeRoleWithWebIdentity") &&
                                            Catch::Matchers::EndsWith("WebIdentityToken=hunter2"));
  CHECK_THROWS_WITH(found(), ContainsSubstring("InvalidIdentityToken") && !ContainsSubstring("hunter2"));
}

TEST_CASE("the instance's role is asked for with IMDSv2, unless that is switched off") {
  const support::scripted_server instance([](const request& asked) -> reply {
    if (asked.method == "PUT") return {response(200, "pass")};
    if (asked.header("x-aws-ec2-metadata-token") != "pass") return {response(401)};
    return {
        response(200, asked.target.ends_with("/security-credentials/loader") ? keys_json("t") : "loader")};
  });
  const scoped_env endpoint("AWS_EC2_METADATA_SERVICE_ENDPOINT", instance.url());
  CHECK(found().empty());
  CHECK(instance.connections() == 0);
  const scoped_env enabled("AWS_EC2_METADATA_DISABLED", "false");
  CHECK(found().token == "t");
}

TEST_CASE("with no metadata service to answer, requests are anonymous") {
  const support::scripted_server silent([](const request&) { return reply{"", support::then::stall}; });
  const scoped_env endpoint("AWS_EC2_METADATA_SERVICE_ENDPOINT", silent.url());
  const scoped_env enabled("AWS_EC2_METADATA_DISABLED", "false");
  CHECK(found().empty());
  CHECK(silent.connections() == 1);
}

/// A container's credentials service, and a store that takes a token for only so many requests.
struct expiring_tokens {
  expiring_tokens(std::chrono::seconds lifetime, std::size_t uses)
      : agent([lifetime](const request& asked) {
          return reply{asked.header("authorization") == "pass"
                           ? response(200, keys_json(fmt::format("token-number-{}", asked.index), lifetime))
                           : response(401)};
        }),
        bucket([this, uses](const request& asked) -> reply {
          if (++used[asked.header("x-amz-security-token")] > uses)
            return {response(400, "<Error><Code>ExpiredToken</Code></Error>")};
          if (asked.header("range").empty())
            return {response(
                200,
                "<ListBucketResult><Contents><Key>k</Key><Size>26</Size></Contents></ListBucketResult>")};
          const int at = std::stoi(asked.header("range").substr(6));
          return {response(206, std::string(1, static_cast<char>('a' + at)),
                           {{"Content-Range", fmt::format("bytes {0}-{0}/26", at)}})};
        }) {}

  std::map<std::string, std::size_t> used;
  support::scripted_server agent;
  support::scripted_server bucket;
  scoped_env uri{"AWS_CONTAINER_CREDENTIALS_FULL_URI", agent.url() + "/keys"};
  scoped_env pass{"AWS_CONTAINER_AUTHORIZATION_TOKEN", "pass"};
  sl::store<sl::s3> store{{.bucket = "b", .endpoint_url = bucket.url()}, {.block_size = 1}};
};

TEST_CASE("a token that expires part-way is renewed once for all requests, and the read goes on",
          "[concurrent]") {
  const expiring_tokens tokens(1h, 14);
  CHECK(support::read_all(tokens.store, "*") == "abcdefghijklmnopqrstuvwxyz");
  CHECK(tokens.agent.requests().size() == 2);
}

TEST_CASE("a token is renewed before it is refused") {
  const expiring_tokens tokens(2s, 1000);
  support::keys_in(tokens.store, "*");
  std::this_thread::sleep_for(1100ms);
  support::keys_in(tokens.store, "*");
  CHECK(tokens.bucket.requests().back().header("x-amz-security-token") == "token-number-1");
}

}  // namespace s3_credentials_test
