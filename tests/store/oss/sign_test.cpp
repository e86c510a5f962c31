#include <set>
#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <streamload/store/oss/sign.hpp>

#include "support/pipeline.hpp"

namespace oss_sign_test {

struct known_answer {
  std::string region, service, timestamp, token;
  std::set<std::string> also;
  std::string signature;
};

TEST_CASE("OSS signatures match the known answers of Alibaba's Go SDK") {
  const known_answer each = GENERATE(values<known_answer>({
      {"cn-hangzhou",
       "oss",
       "20231216T162057Z",
       "",
       {},
       "e21d18daa82167720f9b1047ae7e7f1ce7cb77a31e8203a7d5f4624fa0284afe"},
      {"cn-hangzhou",
       "oss",
       "20231217T034736Z",
       "token",
       {},
       "b94a3f999cf85bcdc00d332fbd3734ba03e48382c36fa4d5af5df817395bd9ea"},
      {"cn-hangzhou",
       "oss",
       "20231216T172512Z",
       "",
       {"abc", "zabc"},
       "4a4183c187c07c8947db7620deb0a6b38d9fbdd34187b6dbaccb316fa251212f"},
      {"cb-123",
       "oss-cloudbox",
       "20231216T162057Z",
       "",
       {},
       "94ce1f12c17d148ea681030275a94449d3357f5b5b21133996eec80af3e08a43"},

  }));
  sl::http::request request{.method = "PUT",
                            .query = {{"param1", "value1"},
                                      {"+param1", "value3"},
                                      {"|param1", "value4"},
                                      {"+param2", ""},
                                      {"|param2", ""},
                                      {"param2", ""}},
                            .headers = {{"x-oss-head1", "value"},
                                        {"abc", "value"},
                                        {"ZAbc", "value"},
                                        {"XYZ", "value"},
                                        {"content-type", "text/plain"},
                                        {"x-oss-content-sha256", "UNSIGNED-PAYLOAD"},
                                        {"x-oss-date", each.timestamp}}};
  if (!each.token.empty()) request.headers.push_back({"x-oss-security-token", each.token});
  const sl::detail::oss_signer signer(each.region, each.service);
  CHECK_THAT(
      signer.authorization(request, "/bucket/1234%2B-/123/1.txt", {"ak", "sk"}, each.timestamp, each.also),
      Catch::Matchers::EndsWith(",Signature=" + each.signature));
}

}  // namespace oss_sign_test
