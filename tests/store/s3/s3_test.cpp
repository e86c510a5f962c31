#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <streamload/ops/upload.hpp>
#include <streamload/store/s3/s3.hpp>

#include "support/environment.hpp"
#include "support/pipeline.hpp"
#include "support/scripted_server.hpp"
#include "support/stores.hpp"

namespace s3_test {

using Catch::Matchers::ContainsSubstring;

std::string address(const sl::s3::options& where) {
  const sl::http::request request = sl::s3(where).object_request("a b//c");
  return request.origin.authority() + request.path;
}

TEST_CASE("a bucket is addressed by host where the certificate allows, and else by path") {
  CHECK(address({.bucket = "logs"}) == "logs.s3.us-east-1.amazonaws.com/a%20b//c");
  CHECK(address({.bucket = "my.logs", .region = "eu-west-1"}) ==
        "s3.eu-west-1.amazonaws.com/my.logs/a%20b//c");
  CHECK(address({.bucket = "logs", .region = "cn-north-1"}) ==
        "logs.s3.cn-north-1.amazonaws.com.cn/a%20b//c");
  CHECK(address({.bucket = "logs", .endpoint_url = "https://h:9000/base/"}) == "h:9000/base/logs/a%20b//c");
  CHECK_THROWS_AS(address({.bucket = "logs", .region = "elsewhere.example/"}), sl::error);
}

TEST_CASE("the environment's token never goes with another key") {
  const support::scoped_env token("AWS_SESSION_TOKEN", "from-the-environment");
  const sl::s3 policy({.bucket = "b", .access_key_id = "id", .secret_access_key = "secret"});
  sl::http::request request = policy.object_request("k");
  policy.sign(request, support::credentials_of(policy), {});
  CHECK_THAT(serialize(request),
             ContainsSubstring("Credential=id/19700101") && !ContainsSubstring("from-the-environment"));
}

TEST_CASE("a listing's keys are decoded only if it says so, and its token never") {
  const std::string entries =
      "<Contents><Key>a+b%2B&amp;</Key><Size>3</Size></Contents>"
      "<NextContinuationToken>x+%2B/=</NextContinuationToken></ListBucketResult>";
  const auto encoded =
      sl::s3::read_listing({}, "<ListBucketResult><EncodingType>url</EncodingType>" + entries);
  CHECK(encoded.objects.at(0).key == "a b+&");
  CHECK(encoded.next_token == "x+%2B/=");
  CHECK(sl::s3::read_listing({}, "<ListBucketResult>" + entries).objects.at(0).key == "a+b%2B&");
}

TEST_CASE("a listing that may be incomplete is an error") {
  CHECK_THROWS_AS(sl::s3::read_listing({}, "<ListBucketResult><Contents><Key>a</Key>"), sl::error);
  CHECK_THROWS_AS(
      sl::s3::read_listing({}, "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>"),
      sl::error);
}

TEST_CASE("a refusal in the wrong region names the right one") {
  const sl::http::reply_head head{301, {{"X-Amz-Bucket-Region", "eu-north-1"}}};
  CHECK_THAT(sl::s3({.bucket = "b"}).explain({sl::store_action::list, &head, ""}).what(),
             ContainsSubstring("region=eu-north-1"));
}

TEST_CASE("GCS is signed for the region auto, and asked for the bytes as they are stored") {
  const sl::s3 gs({.bucket = "b", .service = sl::s3_service::gs});
  sl::http::request request = gs.object_request("k");
  gs.sign(request, {"id", "secret"}, {});
  CHECK_THAT(serialize(request),
             ContainsSubstring("GET /b/k ") && ContainsSubstring("Host: storage.googleapis.com") &&
                 ContainsSubstring("/auto/s3/") && ContainsSubstring("accept-encoding: gzip") &&
                 ContainsSubstring("SignedHeaders=host;"));
  CHECK(gs.list_request({}).headers.empty());
  CHECK_THROWS_WITH(sl::s3({.bucket = "b", .service = sl::s3_service::r2}),
                    ContainsSubstring("endpoint_url"));
}

TEST_CASE("an AWS session's token goes to no other cloud") {
  const support::scoped_env id("AWS_ACCESS_KEY_ID", "id");
  const support::scoped_env secret("AWS_SECRET_ACCESS_KEY", "secret");
  const support::scoped_env token("AWS_SESSION_TOKEN", "token");
  CHECK(support::credentials_of(sl::s3({.bucket = "b", .service = sl::s3_service::gs})) ==
        sl::credentials{"id", "secret"});
}

TEST_CASE("the region is taken from a refusal, and kept") {
  const std::string refusal =
      GENERATE(support::response(301, "", {{"x-amz-bucket-region", "ap-east-1"}}),
               support::response(
                   400, "<Error><Code>AuthorizationHeaderMalformed</Code><Region>ap-east-1</Region></Error>"),
               support::response(400,
                                 "<Error><Code>IllegalLocationConstraintException</Code><Message>The "
                                 "ap-east-1 location constraint is incompatible</Message></Error>"));
  const support::scripted_server server([&](const support::request& asked) {
    const bool is_right = asked.header("authorization").find("/ap-east-1/") != std::string::npos;
    return support::reply{
        is_right
            ? support::response(
                  200, "<ListBucketResult><Contents><Key>k</Key><Size>1</Size></Contents></ListBucketResult>")
            : refusal};
  });
  const sl::store<sl::s3> store(
      {.bucket = "b", .endpoint_url = server.url(), .access_key_id = "id", .secret_access_key = "secret"});
  CHECK(support::keys_in(store, "*").size() == 1);
  CHECK(support::keys_in(store, "*").size() == 1);
  CHECK(server.requests().size() == 3);
}

TEST_CASE("an upload whose last reply is lost has succeeded only if the object has its mark") {
  const bool is_ours = GENERATE(true, false);
  std::string mark;
  int finishes = 0;
  const support::scripted_server server([&](const support::request& asked) -> support::reply {
    if (asked.method == "PUT") return {support::response(200, "", {{"ETag", "\"1\""}})};
    if (asked.method == "HEAD")
      return {support::response(200, "", {{"x-amz-meta-streamload-upload", is_ours ? mark : "another"}})};
    if (asked.index != 0)
      return finishes++ == 0 ? support::reply{"", support::then::reset}
                             : support::reply{support::response(404)};
    mark = asked.header("x-amz-meta-streamload-upload");
    return {support::response(
        200, "<InitiateMultipartUploadResult><UploadId>u</UploadId></InitiateMultipartUploadResult>")};
  });
  const sl::store<sl::s3> store({.bucket = "b", .endpoint_url = server.url()});
  const auto upload = [&] {
    return sl::runtime().run(support::blocks_of(std::string(5 << 20, 'x'), 1 << 20) |
                             sl::upload(store, "k", {.part_size = 5 << 20}));
  };
  if (is_ours) {
    CHECK(upload() == 5 << 20);
  } else {
    CHECK_THROWS_WITH(upload(), ContainsSubstring("HTTP 404"));
  }
}

TEST_CASE("an archived object is not taken for a lack of permission") {
  const sl::http::reply_head head{403};
  CHECK_THAT(sl::s3({.bucket = "b"})
                 .explain({sl::store_action::read, &head, "<Error><Code>InvalidObjectState</Code></Error>"})
                 .what(),
             ContainsSubstring("archived"));
}

}  // namespace s3_test
