#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <streamload/core/merge.hpp>
#include <streamload/core/peek.hpp>
#include <streamload/format/csv/chunk.hpp>
#include <streamload/format/csv/rows.hpp>
#include <streamload/format/csv/splitter.hpp>
#include <streamload/format/format.hpp>
#include <streamload/table/infer.hpp>

namespace streamload::detail {

/// The serial half of reading one object: finds its rows and its header, and hands out the rest as jobs.
class csv_reader {
 public:
  csv_reader(csv_dialect dialect, bool has_header, parse_context& context)
      : dialect_(dialect),
        has_header_(has_header),
        context_(&context),
        splitter_(dialect, context.options().max_record_bytes) {}

  stream<job<batch>> jobs(stream<block> content) {
    block head = co_await take_at_least(content, utf8_mark.size());
    if (head.view().starts_with(utf8_mark)) head = head.slice(utf8_mark.size());
    content = prepend(std::move(head), std::move(content));
    std::exception_ptr failure;
    try {
      for (;;) {
        const auto text = co_await content.next();
        if (!text) break;
        for (std::size_t at = 0; at < text->size(); at += splitter_.max_block_bytes()) {
          splitter_.feed(text->slice(at, splitter_.max_block_bytes()), segments_);
          if (has_enough()) co_yield take_job();
        }
      }
      splitter_.finish(segments_);
    } catch (const error&) {
      failure = std::current_exception();
    }
    // The rows before a failure go first, as one of them may be bad too.
    if (has_columns()) co_yield take_job();
    if (failure) std::rethrow_exception(failure);
  }

 private:
  static constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

  // A batch has a cost for each column, which takes rows to repay. Long rows repay it sooner.
  bool has_enough() {
    if (!has_columns()) return false;
    std::size_t bytes = 0;
    for (const csv_segment& each : segments_) bytes += each.text.size();
    const std::size_t worthwhile = std::max(preferred_block_bytes / 2, columns_->knowledge.size() << 11);
    return bytes >= std::min(worthwhile, 8 * preferred_block_bytes) || segments_.size() >= 64;
  }

  // Reads the header, once it has arrived.
  bool has_columns() {
    while (!columns_ && !segments_.empty()) {
      csv_segment& segment = segments_.front();
      if (segment.rows() == 0) {
        segments_.erase(segments_.begin());
        continue;
      }
      const bool is_blank = is_blank_row(segment, 0);
      if (!is_blank) name_columns(segment);
      if (is_blank || has_header_) segment.row_ends = segment.row_ends.subspan(1);
      blank_rows_ += is_blank ? 1 : 0;
    }
    return columns_ != nullptr;
  }

  void name_columns(const csv_segment& segment) {
    if (const std::size_t count = segment.row_ends[1] - segment.row_ends[0]; count > max_columns) {
      throw error(error_kind::limit,
                  fmt::format("the first row has {} fields; the limit is {} columns", count, max_columns));
    }
    std::vector<std::string> written = first_row(segment, dialect_.quote);
    if (!has_header_) std::ranges::fill(written, "");
    columns_ = context_->columns_for(std::move(written));
  }

  job<batch> take_job() {
    this_run().progress->bytes_copied += splitter_.take_bytes_copied();
    return {convert(std::exchange(segments_, {}), columns_, dialect_, std::exchange(blank_rows_, 0)),
            preferred_block_bytes};
  }

  // The parallel half.
  static stream<batch> convert(std::vector<csv_segment> segments,
                               std::shared_ptr<const object_columns> columns, csv_dialect dialect,
                               std::size_t blank_rows) {
    batch rows;
    {
      csv_chunk chunk(std::move(segments), *columns->names, dialect.quote);
      rows = batch(columns->names,
                   infer_columns(chunk, *columns->names, columns->knowledge, dialect.instructions));
      rows.blank_rows = blank_rows + chunk.blank_rows();
      this_run().progress->bytes_copied += chunk.bytes_copied();
    }
    co_yield std::move(rows);
  }

  csv_dialect dialect_;
  bool has_header_;
  parse_context* context_;
  csv_splitter splitter_;
  std::vector<csv_segment> segments_;
  std::shared_ptr<const object_columns> columns_;
  std::size_t blank_rows_ = 0;
};

}  // namespace streamload::detail
