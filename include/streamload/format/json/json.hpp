#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <streamload/codec/encoding.hpp>
#include <streamload/core/lookahead.hpp>
#include <streamload/format/format.hpp>
#include <streamload/format/json/chunk.hpp>
#include <streamload/format/json/sniff_dates.hpp>
#include <streamload/format/json/splitter.hpp>
#include <streamload/format/split_jobs.hpp>

namespace streamload {

enum class nested : std::uint8_t {
  json,     ///< An object or array is one JSON column.
  flatten,  ///< `user.id` is the column `user_id`. Arrays stay JSON.
};

/// JSON objects: on lines, in an array of any size, or one after another.
struct json {
  std::string record_path{};  ///< The keys, joined by dots, that lead to the array in a wrapper object.
  streamload::nested nested = nested::json;
  isa instructions = best_isa();

  stream<batch> read(body input, object_context& context) const;
};

namespace detail {

/// JSON's cutter for `read_in_parallel`.
class json_reader {
 public:
  json_reader(const json& options, bool by_lines, object_context& context)
      : options_(&options),
        context_(&context),
        splitter_({by_lines, options.record_path}, context.options().max_record_bytes, options.instructions) {
  }

  /// Learns from the start of the object how it writes dates.
  void survey(std::string_view sample, bool is_whole) {
    if (context_->given_spelling().dates != date_order::evident ||
        !may_have_spelled_dates(sample, options_->instructions))
      return;
    orders_ =
        sniff_dates(records_in(sample, is_whole, splitter_), options_->nested == nested::flatten, *context_);
  }

  void feed(const block& text) { splitter_.feed(text, segments_); }
  void finish() { splitter_.finish(segments_); }

  [[nodiscard]] bool has_enough() const {
    std::size_t bytes = 0;
    for (const json_segment& each : segments_) bytes += each.text.size();
    return bytes >= preferred_block_bytes / 2 || segments_.size() >= 64;
  }

  stream<batch> take_work() {
    this_run().progress->bytes_copied += splitter_.take_bytes_copied();
    return convert(std::exchange(segments_, {}));
  }

 private:
  stream<batch> convert(std::vector<json_segment> segments) const {
    json_chunk chunk(std::move(segments), options_->nested == nested::flatten, options_->instructions,
                     orders_, *context_);
    while (!chunk.is_done()) co_yield chunk.next_batch();
  }

  const json* options_;
  object_context* context_;
  json_splitter splitter_;
  json_date_orders orders_;
  std::vector<json_segment> segments_;
};

/// The name of a column that holds an array of objects, in the first row.
inline std::string find_wrapped_records(const batch& rows) {
  for (std::size_t c = 0; rows.rows() != 0 && c < rows.columns().size(); ++c) {
    const column& values = rows.columns()[c];
    if (values.type.id == type_id::json && values.text(0).starts_with("[{")) return (*rows.names())[c];
  }
  return "";
}

}  // namespace detail

inline stream<batch> json::read(body input, object_context& context) const {
  constexpr std::size_t sample_size = std::size_t{64} << 10;
  stream<block> text = co_await as_utf8(std::move(input.blocks), context.options().encoding);
  lookahead ahead(std::move(text));
  const std::string_view sample = co_await ahead.peek(sample_size);
  const bool by_lines =
      record_path.empty() && detail::looks_like_json_lines(sample, sample.size() < sample_size, instructions);
  context.describe(by_lines ? "JSON lines" : "JSON");

  detail::json_reader reader(*this, by_lines, context);
  reader.survey(sample, sample.size() < sample_size);
  stream<batch> batches =
      detail::read_in_parallel(std::move(ahead).from(), reader, context.options().max_record_bytes);
  std::size_t count = 0;
  std::string wrapped;
  for (;;) {
    auto rows = co_await batches.next();
    if (!rows) break;
    if (count == 0) wrapped = detail::find_wrapped_records(*rows);
    count += rows->rows();
    co_yield std::move(*rows);
  }
  if (count == 1 && !wrapped.empty() && record_path.empty()) {
    context.notify("this is one row, with an array of objects in " + excerpt(wrapped) +
                   "; record_path, set to its key, loads those as rows");
  }
}

}  // namespace streamload
