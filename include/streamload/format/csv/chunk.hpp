#pragma once

#include <algorithm>
#include <array>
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
        tiles_.push_back({&segment, rows.first(std::min(rows.size(), tile_rows)), block_index, shadow});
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
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::size_t start = separators[rows[i]] + 1;
      texts_[i] = {text + start, (separators + 1)[rows[i]] - start};
    }
    const std::span<std::string_view> texts(texts_.data(), rows.size());
    if (column == 0) {
      // A row cannot start with an LF, unless that is the rest of a CRLF.
      for (std::string_view& each : texts) each.remove_prefix(each.starts_with('\n') ? 1 : 0);
    }
    const std::size_t empty_texts = part.segment->index.has_quotes ? unquote(part, texts) : 0;
    return {texts, part.block_index, std::span(empty_texts_).first(empty_texts)};
  }

 private:
  // Few enough that a tile's text and index stay in the first-level cache while its columns are converted.
  static constexpr std::size_t tile_rows = 128;

  struct tile {
    const csv_segment* segment;
    std::span<const std::uint32_t> rows;
    std::uint32_t block_index;
    char* shadow;  // Unescaped fields go here, at the offsets that they have in the segment's text.
  };

  // Gives the count of `""`s. An empty field's first byte is the separator after it, and so no quote.
  std::size_t unquote(const tile& part, std::span<std::string_view> texts) {
    std::size_t empty_texts = 0;
    const char quote = quote_;
    for (std::uint32_t i = 0; i < texts.size(); ++i) {
      const std::size_t quoted = texts[i].data()[0] == quote ? 1 : 0;
      const std::string_view inside(texts[i].data() + quoted, texts[i].size() - 2 * quoted);
      texts[i] = inside;
      if (inside.size() < quoted) [[unlikely]]
        empty_texts_[empty_texts++] = i;
      if (part.shadow != nullptr && quoted != 0 && inside.find(quote) != inside.npos) {
        char* const copy = part.shadow + part.segment->offset_of(inside);
        texts[i] = {copy, unescape(inside, quote, copy)};
        bytes_copied_ += texts[i].size();
      }
    }
    return empty_texts;
  }

  std::vector<csv_segment> segments_;
  char quote_;
  std::vector<tile> tiles_;
  text_blocks blocks_;
  std::size_t rows_ = 0;
  std::size_t blank_rows_ = 0;
  std::size_t bytes_copied_ = 0;
  std::array<std::string_view, tile_rows> texts_;
  std::array<std::uint32_t, tile_rows> empty_texts_{};
};

}  // namespace streamload::detail
