#include <algorithm>
#include <string>
#include <vector>

#include <catch2/catch_test_macros.hpp>

#include <streamload/store/azure/sign.hpp>

#include "support/pipeline.hpp"

namespace azure_sign_test {

TEST_CASE("Shared Key signatures match the known answers of Microsoft's SDKs") {
  const sl::http::request blob{.path = "/some/blob.dat",
                               .headers = {{"Accept-Charset", "UTF-8"},
                                           {"Content-Type", "application/json"},
                                           {"x-ms-date", "Wed, 23 Sep 2015 16:40:05 GMT"},
                                           {"Content-Length", "0"},
                                           {"x-ms-version", "2015-02-21"},
                                           {"Accept", "application/json;odata=nometadata"}}};
  CHECK(sl::detail::shared_key_authorization(blob, "golangrocksonazure", "bar") ==
        "SharedKey golangrocksonazure:nYRqgbumDOTPs+Vv1FLH+hm0KPjwwt+Fmj/i16W+lO0=");

  const sl::http::request container{.path = "container",
                                    .query = {{"restype", "container"}},
                                    .headers = {{"Content-Type", ""},
                                                {"x-ms-version", "2018-03-28"},
                                                {"x-ms-date", "Fri, 23 Sep 2011 01:37:34 GMT"}}};
  const auto key = sl::http::from_base64(
      "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw==");
  CHECK(sl::detail::shared_key_authorization(container, "devstoreaccount1", key.value()) ==
        "SharedKey devstoreaccount1:oLMszNt2eVud2V8sP9MlxQFMIX6R3ofUaOsyI6DwnJQ=");
}

TEST_CASE("headers are signed in the service's order, which is not that of their bytes") {
  const std::vector<std::string> names{"x-ms-meta-a_", "x-ms-meta-a1", "x-ms-meta-ab", "x-ms-meta-a-b",
                                       "x-ms-meta-a-c"};
  CHECK(std::ranges::is_sorted(names, {}, sl::detail::azure_header_order));
}

}  // namespace azure_sign_test
