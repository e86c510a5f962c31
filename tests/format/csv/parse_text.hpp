#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <streamload/format/csv/csv.hpp>
#include <streamload/io/runtime.hpp>
#include <streamload/ops/fetch.hpp>
#include <streamload/ops/parse.hpp>

#include "support/pipeline.hpp"

namespace support {

struct parse_setup {
  std::size_t block_size = sl::preferred_block_bytes;
  sl::csv format{};
  sl::parse_options options{};
};

inline std::vector<sl::batch> parse_text(sl::runtime& runtime, const std::string& text,
                                         const parse_setup& setup = {}) {
  return runtime.run(sl::collect(memory_objects({text}, setup.block_size) | sl::fetch() |
                                 sl::parse(setup.format, setup.options)));
}

}  // namespace support
