#include <string>

#include <catch2/catch_test_macros.hpp>

#include <streamload/core/error.hpp>

#include "support/pipeline.hpp"

namespace error_test {

TEST_CASE("an error names its place") {
  const sl::error failure(sl::error_kind::bad_data, "too short", {.line = 7, .column = "id"});
  CHECK(std::string(failure.in_object("s3://b/k").what()) == R"(s3://b/k, line 7, column "id": too short)");
}

TEST_CASE("text from outside cannot drive a terminal") {
  CHECK(sl::printable(R"(数据 "a"\b.csv)") == R"(数据 "a"\b.csv)");
  CHECK(sl::printable("a\r\n\x1b[2J\xff") == R"("a\r\n\x1b[2J\xff")");
  CHECK(sl::excerpt("abcdef", 3) == R"("abc"...)");
}

}  // namespace error_test
