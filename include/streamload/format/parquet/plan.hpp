#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <parquet/arrow/schema.h>
#include <parquet/metadata.h>
#include <parquet/properties.h>

#include <fmt/format.h>

#include <streamload/core/object.hpp>
#include <streamload/format/parquet/footer.hpp>
#include <streamload/format/parquet/types.hpp>
#include <streamload/format/parse_context.hpp>
#include <streamload/table/name_registry.hpp>

namespace streamload::detail::pq {

struct wanted_column {
  int index;  ///< Among the file's top-level fields.
  node shape;
};

/// What reading one row group takes.
struct group_plan {
  int index = 0;
  std::uint64_t rows_before = 0;
  std::uint64_t rows = 0;
  std::vector<byte_range> ranges{};  ///< In order and apart.
  std::uint64_t page_bytes = 0;      ///< Of the wanted columns' pages, decompressed;
  std::uint64_t text_bytes = 0;      ///< and of those among them whose values have any length.
  std::uint64_t decoded_bytes = 0;   ///< An estimate for all its batches.
};

/// What to read of one file.
struct file_plan {
  std::shared_ptr<::parquet::FileMetaData> metadata;
  std::uint64_t size = 0;
  std::vector<wanted_column> columns{};
  std::shared_ptr<const named_columns> named{};
  std::vector<group_plan> groups{};  ///< Those that have rows.
};

/// The settings that both the types and the decoding follow from.
inline ::parquet::ArrowReaderProperties arrow_settings() {
  ::parquet::ArrowReaderProperties settings(/*use_threads=*/false);
  settings.set_pre_buffer(false);
  settings.set_arrow_extensions_enabled(false);
  settings.set_binary_type(::arrow::Type::LARGE_BINARY);  // So that a slice is always one array.
  return settings;
}

/// The indexes of the `headings` that `select` names.
inline std::vector<std::size_t> selected(const std::vector<std::string>& headings,
                                         const std::vector<std::string>& select, schema_naming naming) {
  std::vector<std::size_t> chosen(select.empty() ? headings.size() : 0);
  std::iota(chosen.begin(), chosen.end(), 0);
  if (select.empty()) return chosen;
  // A registry of its own, since columns that are not read must not claim names in the load's.
  name_registry::object_names object;
  const std::vector<std::string> names = name_registry().name(headings, naming, object);
  std::vector<bool> is_chosen(headings.size());
  for (const std::string& wanted : select) {
    const std::vector<std::string>& among = std::ranges::count(headings, wanted) != 0 ? headings : names;
    if (std::ranges::count(among, wanted) == 0) {
      throw error(error_kind::usage,
                  fmt::format("select names {}, but the file has no such column", excerpt(wanted)));
    }
    for (std::size_t i = 0; i < among.size(); ++i) {
      if (among[i] != wanted || is_chosen[i]) continue;
      is_chosen[i] = true;
      chosen.push_back(i);
    }
  }
  return chosen;
}

/// Sorts `ranges`, and joins those between which there is less than another request is worth.
inline std::vector<byte_range> coalesced(std::vector<byte_range> ranges) {
  constexpr std::uint64_t max_gap = 64 << 10;
  std::ranges::sort(ranges, {}, &byte_range::offset);
  std::vector<byte_range> joined;
  for (const byte_range& next : ranges) {
    if (joined.empty() || next.offset > joined.back().offset + joined.back().size + max_gap)
      joined.push_back(next);
    joined.back().size = std::max(joined.back().size, next.offset + next.size - joined.back().offset);
  }
  return joined;
}

/// The bytes that libparquet will ask for.
inline byte_range range_of(const ::parquet::ColumnChunkMetaData& chunk, std::uint64_t file_size) {
  // Early writers left the dictionary page's header out of the size, so libparquet may read on this far.
  constexpr std::uint64_t overrun = 100;
  if (!chunk.file_path().empty()) {
    throw error(error_kind::bad_data, "its rows are in another file, " + excerpt(chunk.file_path()));
  }
  std::int64_t first_page = chunk.data_page_offset();
  if (chunk.has_dictionary_page() && chunk.dictionary_page_offset() > 0) {
    first_page = std::min(first_page, chunk.dictionary_page_offset());
  }
  const auto start = static_cast<std::uint64_t>(first_page);
  const auto size = static_cast<std::uint64_t>(chunk.total_compressed_size());
  if (start > file_size || size > file_size - start) throw corrupt("a column chunk lies outside the file");
  return {start, std::min(size + overrun, file_size - start)};
}

/// Refuses huge values by the footer alone, where decoding them would take gigabytes and many seconds.
inline void check_mean_size(const ::parquet::ColumnChunkMetaData& chunk, std::size_t max_value_bytes) {
  constexpr std::int64_t worth_foreseeing = 512 << 20;
  const std::int64_t pages = chunk.total_uncompressed_size();
  if (pages < worth_foreseeing || chunk.num_values() <= 0) return;
  const auto mean = static_cast<std::uint64_t>(pages / chunk.num_values());
  if (mean <= 2 * max_value_bytes) return;  // The pages hold more than values.
  throw error(error_kind::limit,
              fmt::format("values of about {} bytes are over max_record_bytes ({})", mean, max_value_bytes),
              {.column = chunk.path_in_schema()->ToDotString()});
}

inline group_plan plan_group(const ::parquet::RowGroupMetaData& group, const std::vector<int>& leaves,
                             std::uint64_t file_size, std::size_t max_value_bytes) {
  // Sizes are only estimates, and within this bound their sums cannot overflow.
  const auto bounded = [](std::int64_t size) {
    return static_cast<std::uint64_t>(std::clamp<std::int64_t>(size, 0, std::int64_t{1} << 40));
  };
  group_plan plan{.rows = static_cast<std::uint64_t>(group.num_rows())};
  for (const int leaf : leaves) {
    const auto chunk = group.ColumnChunk(leaf);
    const std::uint64_t pages = bounded(chunk->total_uncompressed_size());
    const bool is_text = chunk->type() == ::parquet::Type::BYTE_ARRAY;
    if (is_text) check_mean_size(*chunk, max_value_bytes);
    plan.ranges.push_back(range_of(*chunk, file_size));
    plan.page_bytes += pages;
    plan.text_bytes += is_text ? pages : 0;
    plan.decoded_bytes += is_text ? pages + bounded(chunk->num_values()) * sizeof(text_view)
                                  : std::max(pages, bounded(chunk->num_values()) * sizeof(std::int64_t));
  }
  plan.ranges = coalesced(std::move(plan.ranges));
  return plan;
}

// The footer's own count of rows is wrong in some files, so it is never used.
inline std::vector<group_plan> plan_groups(const file_plan& file, const std::vector<int>& leaves,
                                           std::size_t max_value_bytes) {
  std::vector<group_plan> groups;
  std::uint64_t rows = 0;
  for (int index = 0; index < file.metadata->num_row_groups(); ++index) {
    const auto group = file.metadata->RowGroup(index);
    if (group->num_rows() < 0) throw corrupt("a row group has a negative count of rows");
    if (group->num_rows() == 0) continue;
    group_plan& added = groups.emplace_back(plan_group(*group, leaves, file.size, max_value_bytes));
    added.index = index;
    added.rows_before = std::exchange(rows, rows + added.rows);
  }
  return groups;
}

/// Blocks.
inline file_plan plan_file(std::string_view stored_footer, std::uint64_t file_size,
                           const std::vector<std::string>& select, object_context& context) {
  const footer parsed = footer_editor::parse(stored_footer);
  ::parquet::arrow::SchemaManifest manifest;
  check(::parquet::arrow::SchemaManifest::Make(parsed.metadata->schema(), nullptr, arrow_settings(),
                                               &manifest));
  std::vector<std::string> headings;
  for (const auto& each : manifest.schema_fields) {
    const std::string& name = each.field->name();
    headings.push_back(trimmed(name).empty() ? fmt::format("column_{}", headings.size() + 1) : name);
  }

  file_plan plan{parsed.metadata, file_size};
  type_mapper types(parsed);
  std::vector<std::string> wanted;
  for (const std::size_t index : selected(headings, select, context.options().schema_naming)) {
    plan.columns.push_back({static_cast<int>(index), types.map(manifest.schema_fields[index])});
    wanted.push_back(headings[index]);
  }
  plan.named = context.columns_for_headings(std::move(wanted));
  plan.groups = plan_groups(plan, types.leaves(), context.options().max_record_bytes);
  return plan;
}

}  // namespace streamload::detail::pq
