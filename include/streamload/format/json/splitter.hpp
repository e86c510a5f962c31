#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <streamload/core/block.hpp>
#include <streamload/format/json/outline.hpp>
#include <streamload/format/json/value_scanner.hpp>
#include <streamload/table/cells.hpp>

namespace streamload::detail {

/// Records that lie in one block.
struct json_segment {
  block text;
  std::uint64_t first_line;
  std::vector<cell> records{};
};

inline std::string_view without_json_space(std::string_view text) {
  while (!text.empty() && is_json_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_json_space(text.back())) text.remove_suffix(1);
  return text;
}

/// Whether most lines of a sample are each one whole object. Then every line is taken for a record, so that
/// a broken one costs no others.
inline bool looks_like_json_lines(std::string_view sample, bool is_whole, isa instructions) {
  const block padded = block::copy_of(sample.substr(0, is_whole ? sample.size() : sample.rfind('\n') + 1));
  int lead = 0;
  bool is_first = true;
  for (std::string_view rest = padded.view(); !rest.empty() && lead < 10;) {
    const std::string_view line = without_json_space(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    if (line.empty()) continue;
    if (std::exchange(is_first, false) && (line.front() == '[' || line == "{")) return false;
    lead += line.front() == '{' && json_value_scanner('{', instructions).scan(line) == line.size() ? 1 : -1;
  }
  return lead >= 0 && !is_first;
}

/// Cuts an object's blocks into records, without I/O. Only one that straddles blocks is copied.
class json_splitter {
 public:
  struct shape {
    bool by_lines = false;
    std::string_view record_path{};
  };

  json_splitter(shape how, std::size_t max_record_bytes, isa instructions)
      : by_lines_(how.by_lines),
        max_record_bytes_(max_record_bytes),
        instructions_(instructions),
        outline_(how.record_path) {}

  /// Adds the records that `text`, which is no longer than a record may be, completes.
  void feed(const block& text, std::vector<json_segment>& segments) {
    json_segment own{text, line_};
    std::string_view rest = text.view();
    try {
      while (!rest.empty()) by_lines_ ? take_line(rest, own, segments) : take_token(rest, own, segments);
    } catch (const error& failure) {
      if (!own.records.empty()) segments.push_back(std::move(own));
      throw error(failure.kind(), failure.cause(),
                  {.line = failure.kind() == error_kind::limit ? tail_line_ : line_});
    }
    if (!own.records.empty()) segments.push_back(std::move(own));
  }

  /// Adds the last record, if nothing marks its end.
  void finish(std::vector<json_segment>& segments) {
    if (!by_lines_ && (!outline_.may_end() || (value_ && !value_->is_literal()))) {
      throw error(error_kind::bad_data,
                  "the JSON is cut short: what starts here, or an array around it, is never closed",
                  {.line = tail_line_});
    }
    add_tail(segments);
  }

  /// How much has been copied since the last call.
  std::size_t take_bytes_copied() { return std::exchange(bytes_copied_, 0); }

 private:
  using token = json_outline::token;

  void take_line(std::string_view& rest, json_segment& own, std::vector<json_segment>& segments) {
    if (tail_.empty()) tail_line_ = line_;
    const std::size_t size = rest.find('\n');
    take_record(rest, size, own, segments);
    if (size == rest.npos) return;
    rest.remove_prefix(1);
    ++line_;
  }

  void take_token(std::string_view& rest, json_segment& own, std::vector<json_segment>& segments) {
    if (!value_) {
      const char first = rest.front();
      line_ += first == '\n' ? 1 : 0;
      kind_ = is_json_space(first) ? token::punctuation : outline_.next(first);
      if (kind_ == token::punctuation) return rest.remove_prefix(1);
      value_.emplace(first, instructions_);
      tail_line_ = line_;
    }
    const std::size_t size = value_->scan(rest);
    const std::string_view part = rest.substr(0, size);
    for (std::size_t at = part.find('\n'); at != part.npos; at = part.find('\n', at + 1)) ++line_;
    if (size != rest.npos) value_.reset();
    if (kind_ == token::record) return take_record(rest, size, own, segments);
    rest.remove_prefix(part.size());
    if (kind_ != token::key) return;
    extend_tail(part);
    if (!value_) outline_.set_key(std::exchange(tail_, {}));
  }

  // Takes the end of a record, or with `npos` all that there is of one.
  void take_record(std::string_view& rest, std::size_t size, json_segment& own,
                   std::vector<json_segment>& segments) {
    const std::string_view part = rest.substr(0, size);
    rest.remove_prefix(part.size());
    if (size != rest.npos && tail_.empty()) return add(own, part);
    extend_tail(part);
    if (size != rest.npos) add_tail(segments);
  }

  static void add(json_segment& to, std::string_view record) {
    record = without_json_space(record);
    const auto begin = static_cast<std::uint32_t>(record.data() - to.text.data());
    if (!record.empty()) to.records.push_back({begin, begin + static_cast<std::uint32_t>(record.size())});
  }

  void add_tail(std::vector<json_segment>& segments) {
    json_segment seam{block::copy_of(std::exchange(tail_, {})), tail_line_};
    bytes_copied_ += seam.text.size();
    add(seam, seam.text.view());
    if (!seam.records.empty()) segments.push_back(std::move(seam));
  }

  void extend_tail(std::string_view more) {
    if (tail_.size() + more.size() > max_record_bytes_) {
      throw error(error_kind::limit,
                  fmt::format("this record is longer than max_record_bytes ({}); if it wraps an array "
                              "of records, set record_path",
                              max_record_bytes_));
    }
    tail_ += more;
  }

  bool by_lines_;
  std::size_t max_record_bytes_;
  isa instructions_;
  json_outline outline_;
  std::optional<json_value_scanner> value_;  // While inside one.
  token kind_ = token::punctuation;
  std::uint64_t line_ = 1;
  std::string tail_;  // The start of a record or key that goes on in the next block.
  std::uint64_t tail_line_ = 1;
  std::size_t bytes_copied_ = 0;
};

}  // namespace streamload::detail
