#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <catch2/catch_test_macros.hpp>

#include <streamload/table/arrow.hpp>
#include <streamload/table/make_column.hpp>

#include "support/pipeline.hpp"

namespace arrow_test {

sl::batch sample() {
  const auto names = std::make_shared<const std::vector<std::string>>(std::vector<std::string>{"n", "t"});
  return {names,
          {sl::make_column({sl::type_id::bigint}, support::row{"1", std::nullopt, "3"}),
           sl::make_column({sl::type_id::text}, support::row{"twelve bytes", "", "thirteen bytes"})}};
}

TEST_CASE("a batch's schema exports in Arrow's format strings") {
  ArrowSchema schema = sl::to_arrow_schema(sample());
  CHECK(std::string(schema.format) == "+s");
  REQUIRE(schema.n_children == 2);
  CHECK(std::string(schema.children[0]->format) == "l");
  CHECK(std::string(schema.children[1]->format) == "vu");
  CHECK(std::string(schema.children[1]->name) == "t");
  schema.release(&schema);
  CHECK(schema.release == nullptr);
}

TEST_CASE("an exported array has Arrow's layout, and a child outlives its parent") {
  ArrowArray array = sl::to_arrow_array(sample());
  CHECK(array.length == 3);
  CHECK(array.children[0]->null_count == 1);
  CHECK((*static_cast<const std::uint8_t*>(array.children[0]->buffers[0]) & 0b111) == 0b101);
  CHECK(static_cast<const std::int64_t*>(array.children[0]->buffers[1])[2] == 3);

  ArrowArray texts = *array.children[1];
  array.children[1]->release = nullptr;
  array.release(&array);
  REQUIRE(texts.n_buffers == 4);
  const std::string views(static_cast<const char*>(texts.buffers[1]), 48);
  CHECK(views.substr(0, 32) == std::string("\x0c\0\0\0twelve bytes", 16) + std::string(16, '\0'));
  CHECK(views.substr(32) == std::string("\x0e\0\0\0thir\0\0\0\0\x0c\0\0\0", 16));
  CHECK(std::string(static_cast<const char*>(texts.buffers[2]) + 12, 14) == "thirteen bytes");
  CHECK(*static_cast<const std::int64_t*>(texts.buffers[3]) == 26);
  texts.release(&texts);
}

}  // namespace arrow_test
