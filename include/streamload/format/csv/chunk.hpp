#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <streamload/core/block.hpp>
#include <streamload/format/csv/rows.hpp>
#include <streamload/format/csv/segment.hpp>
#include <streamload/table/column_builder.hpp>
#include <streamload/table/infer.hpp>

namespace streamload::detail {

/// The rows that become one batch, checked, and offered column by column in tiles.
class csv_chunk final : public tiled_text {
 public:
  csv_chunk(std::vector<csv_segment> segments, std::span<const std::string> names, char quote)
      : segments_(std::move(segments)), quote_(quote) {
    std::vector<block> blocks;
    for (csv_segment& segment : segments_) {
      const auto block_index = static_cast<std::uint32_t>(blocks.size());
      blocks.push_back(segment.text);
      char* shadow = nullptr;
      if (segment.index.has_doubled_quotes) {
        buffer space(segment.text.size());
        shadow = space.data();
        blocks.push_back(std::move(space).freeze(segment.text.size()));
      }
      std::span<const std::uint32_t> rows = take_rows(segment, names);
      rows_ += rows.size();
      blank_rows_ += segment.rows() - rows.size();
      for (; !rows.empty(); rows = rows.subspan(tiles_.back().rows.size())) {
        tiles_.push_back({&segment, rows.first(std::min(rows.size(), cells::max_rows)), block_index, shadow});
      }
    }
    blocks_ = std::make_shared<const std::vector<block>>(std::move(blocks));
  }

  [[nodiscard]] std::size_t blank_rows() const noexcept { return blank_rows_; }
  [[nodiscard]] std::size_t bytes_copied() const noexcept { return bytes_copied_; }

  [[nodiscard]] std::size_t rows() const override { return rows_; }
  [[nodiscard]] std::size_t tiles() const override { return tiles_.size(); }
  [[nodiscard]] text_blocks blocks() const override { return blocks_; }

  [[nodiscard]] std::uint64_t line_of(std::size_t tile_index, std::size_t row,
                                      std::size_t column) const override {
    const tile& part = tiles_[tile_index];
    return part.segment->line_at(part.segment->after(part.rows[row] + static_cast<std::uint32_t>(column)));
  }

  cells read(std::size_t tile_index, std::size_t column) override {
    const tile& part = tiles_[tile_index];
    const std::span<const std::uint32_t> rows = part.rows;
    const char* const text = part.segment->text.data();
    const std::uint32_t* const separators = part.segment->index.separators.data() + column;
    // Two separators in a row are a cell, but for one being added to the first.
#pragma GCC unroll 4
    for (std::size_t i = 0; i < rows.size(); ++i) {
      places_[i] = std::bit_cast<cell>(load_unaligned<std::uint64_t>(separators + rows[i]) + 1);
    }
    std::fill_n(&places_[rows.size()], cells::padding, cell{});
    const std::span<cell> places(places_.data(), rows.size());
    if (column == 0 && part.segment->index.has_returns) {
      // No row starts with an LF, unless that is the rest of a CRLF.
      for (cell& each : places) each.begin += each.size() != 0 && text[each.begin] == '\n' ? 1U : 0U;
    }
    cells values{text, part.block_index, places};
    if (part.segment->index.has_quotes) unquote(part, places, values);
    return values;
  }

 private:
  struct tile {
    const csv_segment* segment;
    std::span<const std::uint32_t> rows;
    std::uint32_t block_index;
    char* shadow;  // The block for unescaped texts, if the segment has any.
  };

  // An empty field's first byte is the separator after it, and so no quote.
  void unquote(const tile& part, std::span<cell> places, cells& values) {
    const char* const text = values.text;
    const char quote = quote_;
    const bool may_have_escapes = part.shadow != nullptr;
    std::size_t empty_texts = 0;
    std::size_t unescaped = 0;
    for (std::uint32_t row = 0; row < places.size(); ++row) {
      const std::uint32_t quoted = text[places[row].begin] == quote ? 1 : 0;
      const cell inside{places[row].begin + quoted, places[row].end - quoted};
      places[row] = inside;
      if (inside.size() < quoted) [[unlikely]]
        empty_texts_[empty_texts++] = row;
      if (!may_have_escapes || quoted == 0 || values[row].find(quote) == std::string_view::npos) continue;
      char* const copy = part.shadow + inside.begin;
      const auto size = static_cast<std::uint32_t>(unescape(values[row], quote, copy) - copy);
      unescaped_[unescaped++] = {row, size};
      bytes_copied_ += size;
    }
    values.empty_texts = std::span(empty_texts_).first(empty_texts);
    values.unescaped = std::span(unescaped_).first(unescaped);
  }

  std::vector<csv_segment> segments_;
  char quote_;
  std::vector<tile> tiles_;
  text_blocks blocks_;
  std::size_t rows_ = 0;
  std::size_t blank_rows_ = 0;
  std::size_t bytes_copied_ = 0;
  std::array<cell, cells::max_rows + cells::padding> places_;
  std::array<std::uint32_t, cells::max_rows> empty_texts_;
  std::array<unescaped_cell, cells::max_rows> unescaped_;
};

}  // namespace streamload::detail
