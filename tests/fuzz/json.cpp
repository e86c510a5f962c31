// The JSON splitter: its records depend on neither the block size nor the instruction set, and those of a
// valid array are its elements.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <simdjson.h>

#include <streamload/format/json/splitter.hpp>

#include "fuzz/fuzz.hpp"

namespace {

using sl::detail::json_splitter;

struct outcome {
  std::vector<std::string> records;
  std::string failure;

  bool operator==(const outcome&) const = default;
};

outcome split(std::string_view text, json_splitter::shape how, std::size_t block_size, sl::isa instructions) {
  json_splitter splitter(how, 1 << 20, instructions);
  std::vector<sl::detail::json_segment> segments;
  outcome seen;
  try {
    for (std::size_t at = 0; at < text.size(); at += block_size)
      splitter.feed(sl::block::copy_of(text.substr(at, block_size)), segments);
    splitter.finish(segments);
  } catch (const sl::error& failure) {
    seen.failure = failure.what();
  }
  for (const auto& segment : segments) {
    for (const sl::cell record : segment.records)
      seen.records.emplace_back(segment.text.view().substr(record.begin, record.size()));
  }
  return seen;
}

void compare_with_simdjson(std::string_view text, const outcome& seen) {
  static simdjson::dom::parser whole;
  static simdjson::dom::parser part;
  simdjson::dom::array elements;
  // simdjson takes a byte-order mark, which is gone before the splitter sees the text.
  if (text.starts_with('\xEF') || whole.parse(std::string(text)).get(elements) != simdjson::SUCCESS) return;
  fuzz::require(seen.failure.empty() && seen.records.size() == elements.size());
  for (auto record = seen.records.begin(); const simdjson::dom::element expected : elements)
    fuzz::require(simdjson::minify(part.parse(*record++).value()) == simdjson::minify(expected));
}

}  // namespace

void fuzz::test(std::string_view input) {
  const std::size_t block_size = 1 + take_byte(input) % 80;
  const unsigned settings = take_byte(input);
  json_splitter::shape how;
  if ((settings & 1) != 0) how.record_path = (settings & 2) != 0 ? "a.b" : "a";
  how.by_lines = how.record_path.empty() && sl::detail::looks_like_json_lines(input, true, sl::best_isa());

  const outcome whole = split(input, how, input.size(), sl::best_isa());
  const sl::isa other = sl::supported_isas()[(settings >> 2) % sl::supported_isas().size()];
  require(split(input, how, block_size, other) == whole);
  if (how.record_path.empty()) compare_with_simdjson(input, whole);
}
