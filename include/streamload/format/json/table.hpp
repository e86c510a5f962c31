#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <streamload/format/json/walker.hpp>
#include <streamload/table/infer.hpp>

namespace streamload::detail {

/// By a key's path, for those whose values settle it.
using json_date_orders = std::map<std::string, date_order>;

/// The values of some records, sorted into columns and offered in tiles.
class json_table final : public tiled_text {
 public:
  struct misfit {
    std::size_t record;
    std::size_t column;
    std::string reason;
  };

  /// A segment's text is at the even indices of `blocks`, and its shadow follows it.
  json_table(text_blocks blocks, const spelling& spelled, const json_date_orders& orders)
      : blocks_(std::move(blocks)), spelled_(spelled), orders_(&orders) {}
  json_table(const json_table&) = delete;
  json_table& operator=(const json_table&) = delete;
  ~json_table() {
    for (const json_column& each : columns_) each.key->column = json_key::no_column;
  }

  /// Adds a row. `record` is how `misfits` will name it.
  void add(std::span<const json_leaf> leaves, std::uint32_t block_index, std::size_t record) {
    if (tiles_.empty() || tiles_.back().rows == cells::max_rows || tiles_.back().block_index != block_index) {
      tiles_.push_back({block_index, records_.size()});
      tiles_.back().columns.resize(columns_.size());
    }
    tile& last = tiles_.back();
    const auto row = static_cast<std::uint32_t>(last.rows++);
    records_.push_back(record);
    for (const json_leaf& leaf : leaves) {
      if (leaf.key->column == json_key::no_column) [[unlikely]]
        add_column(*leaf.key);
      if (leaf.what == json_leaf::null) continue;
      tile_column& part = last.columns[leaf.key->column];
      part.places[row] = leaf.place;
      columns_[leaf.key->column].kinds |= leaf.what;
      if (leaf.rewritten != json_leaf::as_written) {
        part.unescaped.reserve(cells::max_rows);
        part.unescaped.push_back({row, leaf.rewritten});
      }
      if (leaf.place.size() == 0) [[unlikely]] {
        part.empty_texts.push_back(row);
        columns_[leaf.key->column].has_empty_text = true;
      }
    }
  }

  /// Keys that few records have would otherwise make memory grow with their product.
  [[nodiscard]] bool is_full() const {
    return tiles_.size() * columns_.size() * cells::max_rows >= std::size_t{1} << 20 &&
           tiles_.back().rows == cells::max_rows;
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all(columns_.size());
    std::ranges::transform(columns_, all.begin(), [](const json_column& each) { return each.key->path; });
    return all;
  }

  /// Has a column give its strings as they are written, in quotes.
  void keep_as_json(std::size_t column) { columns_[column].keeps_quotes = true; }

  [[nodiscard]] std::size_t rows() const override { return records_.size(); }
  [[nodiscard]] std::size_t tiles() const override { return tiles_.size(); }
  [[nodiscard]] text_blocks blocks() const override { return blocks_; }

  // A string is never a number, an empty one is a value like any other, and a mix of kinds is text.
  [[nodiscard]] column_hint hint(std::size_t column) const override {
    const unsigned kinds = columns_[column].kinds;
    if (kinds == json_leaf::nested) return {.implied = profile::nested};
    if (columns_[column].has_empty_text || (kinds & (kinds - 1)) != 0) return {.implied = profile::text};
    return {.allowed = kinds == json_leaf::string ? profile::moments : ~0U};
  }

  cells read(std::size_t tile_index, std::size_t column) override {
    tile& part = tiles_[tile_index];
    const tile_column& values = column < part.columns.size() ? part.columns[column] : nothing_;
    const json_column& whole = columns_[column];
    cells found{(*blocks_)[part.block_index].data(),
                part.block_index,
                std::span(values.places).first(part.rows),
                values.empty_texts,
                values.unescaped,
                (*blocks_)[part.block_index + 1].data(),
                whole.spelled,
                whole.keeps_quotes || whole.kinds == json_leaf::nested};
    // What the options say about decimal commas is for strings alone.
    if (whole.kinds != json_leaf::string) found.spelled = {};
    return whole.keeps_quotes ? with_quotes(found) : found;
  }

  void reject(std::size_t tile_index, std::size_t row, std::size_t column, std::string reason) override {
    misfits.push_back({records_[tiles_[tile_index].first_row + row], column, std::move(reason)});
  }

  std::vector<misfit> misfits;

 private:
  struct tile_column {
    std::array<cell, cells::max_rows + cells::padding> places{};
    std::vector<std::uint32_t> empty_texts;
    std::vector<unescaped_cell> unescaped;
  };

  struct tile {
    std::uint32_t block_index;
    std::size_t first_row;
    std::size_t rows = 0;
    std::vector<tile_column> columns{};  // Those that had appeared by its end.
  };

  struct json_column {
    json_key* key;
    spelling spelled;
    unsigned kinds = 0;
    bool has_empty_text = false;
    bool keeps_quotes = false;
  };

  void add_column(json_key& key) {
    if (columns_.size() == max_columns)
      throw error(error_kind::limit, fmt::format("the input has more than {} columns", max_columns));
    key.column = static_cast<std::uint32_t>(columns_.size());
    columns_.push_back({&key, spelled_});
    if (const auto order = orders_->find(key.path); order != orders_->end())
      columns_.back().spelled.dates = order->second;
    tiles_.back().columns.emplace_back();
  }

  cells with_quotes(cells values) {
    const auto is_string = [&](std::size_t row) {
      return values.places[row].begin != 0 && values.text[values.places[row].begin - 1] == '"';
    };
    scratch_ = {};
    for (std::size_t row = 0; row < values.size(); ++row) {
      const std::uint32_t quote = is_string(row) ? 1 : 0;
      scratch_.places[row] = {values.places[row].begin - quote, values.places[row].end + quote};
    }
    for (const unescaped_cell each : values.unescaped) {
      if (!is_string(each.row)) scratch_.unescaped.push_back(each);
    }
    values.places = std::span(scratch_.places).first(values.size());
    values.empty_texts = {};
    values.unescaped = scratch_.unescaped;
    return values;
  }

  text_blocks blocks_;
  spelling spelled_;
  const json_date_orders* orders_;
  std::vector<json_column> columns_;
  std::vector<tile> tiles_;
  std::vector<std::size_t> records_;
  const tile_column nothing_{};
  tile_column scratch_;
};

}  // namespace streamload::detail
