#include <string>
#include <vector>

#include <catch2/catch_test_macros.hpp>

#include <streamload/store/s3/sign.hpp>

#include "support/pipeline.hpp"

namespace sign_test {

constexpr const char* no_payload = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

struct known_answer {
  std::string method, host, path;
  std::vector<sl::http::field> query, headers;
  std::string payload_hash, signature;
};

void check(const sl::credentials& keys, const sl::detail::sigv4_signer& signer, const std::string& timestamp,
           const std::vector<known_answer>& answers) {
  for (const known_answer& each : answers) {
    const sl::http::request request{
        each.method, {.host = each.host}, sl::percent_encode(each.path, "/"), each.query, each.headers};
    const std::string authorization = signer.authorization(request, keys, timestamp, each.payload_hash);
    CAPTURE(each.path);
    CHECK(authorization.substr(authorization.rfind('=') + 1) == each.signature);
  }
}

TEST_CASE("signatures match the examples in the Amazon S3 API Reference") {
  check(
      {"AKIAIOSFODNN7EXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"}, {"us-east-1", "s3"},
      "20130524T000000Z",
      {
          {"GET",
           "examplebucket.s3.amazonaws.com",
           "/test.txt",
           {},
           {{"Range", "bytes=0-9"}, {"x-amz-content-sha256", no_payload}, {"x-amz-date", "20130524T000000Z"}},
           no_payload,
           "f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41"},
          {"PUT",
           "examplebucket.s3.amazonaws.com",
           "/test$file.text",
           {},
           {{"Date", "Fri, 24 May 2013 00:00:00 GMT"},
            {"x-amz-storage-class", "REDUCED_REDUNDANCY"},
            {"x-amz-content-sha256", "44ce7dd67c959e0d3524ffac1771dfbba87d2b6b4b4e99e42034a8b803f8b072"},
            {"x-amz-date", "20130524T000000Z"}},
           "44ce7dd67c959e0d3524ffac1771dfbba87d2b6b4b4e99e42034a8b803f8b072",
           "98ad721746da40c64f1a55b78f14c238d841ea1380cd77a1b5971af0ece108bd"},
          {"GET",
           "examplebucket.s3.amazonaws.com",
           "/",
           {{"lifecycle", ""}},
           {{"x-amz-content-sha256", no_payload}, {"x-amz-date", "20130524T000000Z"}},
           no_payload,
           "fea454ca298b7da1c68078a5d1bdbfbbe0d65c699e0f91ac7a200a0136783543"},
          {"GET",
           "examplebucket.s3.amazonaws.com",
           "/",
           {{"max-keys", "2"}, {"prefix", "J"}},
           {{"x-amz-content-sha256", no_payload}, {"x-amz-date", "20130524T000000Z"}},
           no_payload,
           "34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7"},
          {"PUT",
           "s3.amazonaws.com",
           "/examplebucket/chunkObject.txt",
           {},
           {{"x-amz-storage-class", "REDUCED_REDUNDANCY"},
            {"Content-Encoding", "aws-chunked"},
            {"x-amz-decoded-content-length", "66560"},
            {"Content-Length", "66824"},
            {"x-amz-content-sha256", "STREAMING-AWS4-HMAC-SHA256-PAYLOAD"},
            {"x-amz-date", "20130524T000000Z"}},
           "STREAMING-AWS4-HMAC-SHA256-PAYLOAD",
           "4f232c4386841ef735655705268965c44a0e4690baa4adea153f7db9fa80a0a9"},
      });
}

TEST_CASE("signatures match the answers in AWS's SigV4 test suite") {
  check(
      {"AKIDEXAMPLE", "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY"}, {"us-east-1", "service"},
      "20150830T123600Z",
      {
          {"GET",
           "example.amazonaws.com",
           "/",
           {},
           {{"x-amz-date", "20150830T123600Z"},
            {"x-amz-security-token", "6e86291e8372ff2a2260956d9b8aae1d763fbf315fa00fa31553b73ebf194267"}},
           no_payload,
           "07ec1639c89043aa0e3e2de82b96708f198cceab042d4a97044c66dd9f74e7f8"},
          {"GET",
           "example.amazonaws.com",
           "/ሴ",
           {},
           {{"x-amz-date", "20150830T123600Z"}},
           no_payload,
           "8318018e0b0f223aa2bbf98705b62bb787dc9c0e678f255a891fd03141be5d85"},
          {"GET",
           "example.amazonaws.com",
           "/example space/",
           {},
           {{"x-amz-date", "20150830T123600Z"}},
           no_payload,
           "652487583200325589f1fba4c7e578f72c47cb61beeca81406b39ddec1366741"},
          {"GET",
           "example.amazonaws.com",
           "//example//",
           {},
           {{"x-amz-date", "20150830T123600Z"}},
           no_payload,
           "87cca117541a147f6df867677d98a7d80dff226d2bfca9e4ffa899665623c7e5"},
          {"GET",
           "example.amazonaws.com",
           "/example1/example2/../..",
           {},
           {{"x-amz-date", "20150830T123600Z"}},
           no_payload,
           "dc33e0856fd4baca4d7aa2146c38958283844764f38c74252a333df5e613003b"},
          {"GET",
           "example.amazonaws.com",
           "/-._~0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz",
           {},
           {{"x-amz-date", "20150830T123600Z"}},
           no_payload,
           "07ef7494c76fa4850883e2b006601f940f8a34d404d0cfa977f52a65bbf5f24f"},
          {"GET",
           "example.amazonaws.com",
           "/",
           {},
           {{"My-Header1", " value1"}, {"My-Header2", " \"a   b   c\""}, {"x-amz-date", "20150830T123600Z"}},
           no_payload,
           "acc3ed3afb60bb290fc8d2dd0098b9911fcaa05412b367055dee359757a9c736"},
          {"GET",
           "example.amazonaws.com",
           "/",
           {},
           {{"My-Header1", "value2"},
            {"My-Header1", "value2"},
            {"My-Header1", "value1"},
            {"x-amz-date", "20150830T123600Z"}},
           no_payload,
           "c9d5ea9f3f72853aea855b47ea873832890dbdd183b4468f858259531a5138ea"},
          {"GET",
           "example.amazonaws.com",
           "/",
           {{"Param-3", "Value3"}, {"Param", "Value2"}, {"ሴ", "Value1"}},
           {{"x-amz-date", "20150830T123600Z"}},
           no_payload,
           "371d3713e185cc334048618a97f809c9ffe339c62934c032af5a0e595648fcac"},
      });
}

}  // namespace sign_test
