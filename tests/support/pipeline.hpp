// Small tools for testing pipelines. Unlike the rest of support/, these use the library.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <streamload/core/body.hpp>
#include <streamload/core/error.hpp>
#include <streamload/core/object.hpp>
#include <streamload/core/stream.hpp>
#include <streamload/table/batch.hpp>
#include <streamload/table/value_text.hpp>

namespace sl = streamload;

namespace support {

inline sl::stream<sl::block> blocks_of(std::string bytes, std::size_t block_size) {
  for (std::size_t at = 0; at < bytes.size(); at += block_size) {
    co_yield sl::block::copy_of(std::string_view(bytes).substr(at, block_size));
  }
}

inline sl::task<std::string> joined(sl::stream<sl::block> blocks) {
  std::string all;
  for (const sl::block& each : co_await sl::collect(std::move(blocks))) all += each.view();
  co_return all;
}

/// An object whose bytes come from memory, `block_size` at a time.
inline sl::object memory_object(std::string key, std::string bytes,
                                std::size_t block_size = sl::preferred_block_bytes) {
  struct source : sl::object_source {
    source(std::string all, std::size_t size) : content(std::move(all)), step(size) {}
    std::string uri(std::string_view name) const override { return std::string(name); }
    sl::stream<sl::block> read(sl::object /*what*/, sl::byte_range range) const override {
      return blocks_of(content.substr(range.offset, range.size), step);
    }
    std::string content;
    std::size_t step;
  };
  const std::size_t size = bytes.size();
  return {
      .key = std::move(key), .size = size, .source = std::make_shared<source>(std::move(bytes), block_size)};
}

/// The objects `0.csv`, `1.csv` and so on.
inline sl::stream<sl::object> memory_objects(const std::vector<std::string>& contents,
                                             std::size_t block_size = sl::preferred_block_bytes) {
  std::vector<sl::object> objects;
  for (const std::string& each : contents) {
    objects.push_back(memory_object(std::to_string(objects.size()) + ".csv", each, block_size));
  }
  return sl::stream_of(std::move(objects));
}

using row = std::vector<std::optional<std::string>>;
using rows = std::vector<row>;

inline rows rows_of(const std::vector<sl::batch>& batches) {
  rows all;
  for (const sl::batch& batch : batches) {
    for (std::size_t r = 0; r < batch.rows(); ++r) {
      row& values = all.emplace_back();
      for (const sl::column& column : batch.columns()) {
        values.push_back(column.is_null(r) ? std::nullopt : std::optional(sl::value_text(column, r)));
      }
    }
  }
  return all;
}

/// The error that `action` throws. Throws if there is none.
sl::error error_from(const auto& action) {
  try {
    action();
  } catch (const sl::error& failure) {
    return failure;
  }
  throw std::logic_error("no error was thrown");
}

inline std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  while (count-- != 0) all += text;
  return all;
}

}  // namespace support
