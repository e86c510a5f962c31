#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <streamload/format/json/splitter.hpp>
#include <streamload/format/json/table.hpp>
#include <streamload/format/json/walker.hpp>
#include <streamload/format/parse_context.hpp>

namespace streamload::detail {

/// The parallel half of reading JSON: turns some segments into batches.
class json_chunk {
 public:
  json_chunk(std::vector<json_segment> segments, bool flattens, isa instructions,
             const json_date_orders& orders, object_context& context)
      : segments_(std::move(segments)),
        instructions_(instructions),
        orders_(&orders),
        context_(&context),
        walker_(flattens) {
    std::vector<block> blocks;
    for (const json_segment& segment : segments_) {
      // Pages of the shadow that nothing is written to cost nothing.
      buffer shadow(segment.text.size());
      memory_.push_back({segment.text.data(), shadow.data()});
      blocks.push_back(segment.text);
      blocks.push_back(std::move(shadow).freeze(segment.text.size()));
      for (const cell place : segment.records)
        records_.push_back({static_cast<std::uint32_t>(memory_.size() - 1), place});
    }
    blocks_ = std::make_shared<const std::vector<block>>(std::move(blocks));
  }

  [[nodiscard]] bool is_done() const { return next_ == records_.size(); }

  batch next_batch() {
    std::map<std::size_t, reject> rejects;  // By record.
    for (std::size_t end = records_.size();;) {
      json_table table(blocks_, context_->given_spelling(), *orders_);
      end = fill(table, end, rejects);
      std::optional<batch> made = convert(table, rejects);
      if (!made) continue;
      next_ = end;
      for (auto& [index, bad] : rejects) {
        bad.line = line_of(records_[index]);
        made->rejects.push_back(std::move(bad));
      }
      return std::move(*made);
    }
  }

 private:
  struct record {
    std::uint32_t segment;
    cell place;
  };

  [[nodiscard]] std::string_view text_of(const record& each) const {
    return segments_[each.segment].text.view().substr(each.place.begin, each.place.size());
  }

  // Adds the records before `end` that are not known to be bad, or fewer, and gives where it stopped.
  std::size_t fill(json_table& table, std::size_t& end, std::map<std::size_t, reject>& rejects) {
    const bool is_first_try = rejects.empty();
    for (std::size_t index = next_; index < end; ++index) {
      if (!is_first_try && rejects.contains(index)) continue;
      std::string reason = walker_.walk(memory_[records_[index].segment], records_[index].place);
      if (!reason.empty() && split_line(index, end))
        reason = walker_.walk(memory_[records_[index].segment], records_[index].place);
      if (reason.empty()) {
        table.add(walker_.leaves(), 2 * records_[index].segment, index);
        if (is_first_try && table.is_full()) return index + 1;
      } else {
        const std::string_view text = text_of(records_[index]);
        rejects[index] = {0, "", fmt::format("{}: {}", reason, excerpt(text, 100)), std::string(text)};
      }
    }
    return end;
  }

  // A line may hold several objects. If this one does, they take its place.
  bool split_line(std::size_t index, std::size_t& end) {
    const record whole = records_[index];
    std::vector<record> parts;
    for (std::string_view rest = text_of(whole); !rest.empty();) {
      const std::size_t size =
          rest.front() == '{' ? json_value_scanner('{', instructions_).scan(rest) : rest.npos;
      if (size == rest.npos) return false;
      const auto begin = static_cast<std::uint32_t>(rest.data() - segments_[whole.segment].text.data());
      parts.push_back({whole.segment, {begin, begin + static_cast<std::uint32_t>(size)}});
      rest = without_json_space(rest.substr(size));
    }
    if (parts.size() == 1) return false;
    records_[index] = parts.front();
    records_.insert(records_.begin() + static_cast<std::ptrdiff_t>(index) + 1, parts.begin() + 1,
                    parts.end());
    end += parts.size() - 1;
    return true;
  }

  // Gives nothing if some values did not fit their declared types. Their records are then among `rejects`.
  std::optional<batch> convert(json_table& table, std::map<std::size_t, reject>& rejects) {
    std::vector<std::string> names = table.names();
    if (names.empty()) {
      // A row of no columns could not be counted.
      batch nothing;
      nothing.blank_rows = table.rows();
      return nothing;
    }
    const auto columns = context_->columns_for(names);
    for (std::size_t c = 0; c < names.size(); ++c) {
      if (columns->knowledge[c]->declared() == data_type{type_id::json}) table.keep_as_json(c);
    }
    if (auto made = infer_columns(table, columns->knowledge, instructions_))
      return batch(columns->names, std::move(*made));
    for (json_table::misfit& each : table.misfits) {
      rejects.try_emplace(each.record, reject{0, (*columns->names)[each.column], std::move(each.reason),
                                              std::string(text_of(records_[each.record]))});
    }
    return std::nullopt;
  }

  // For records in order.
  std::uint64_t line_of(const record& each) {
    json_segment& segment = segments_[each.segment];
    if (std::exchange(counted_.segment, each.segment) != each.segment) counted_.place = {};
    const char* const text = segment.text.data();
    segment.first_line +=
        static_cast<std::uint64_t>(std::count(text + counted_.place.begin, text + each.place.begin, '\n'));
    counted_ = each;
    return segment.first_line;
  }

  std::vector<json_segment> segments_;
  isa instructions_;
  const json_date_orders* orders_;
  object_context* context_;
  json_walker walker_;
  std::vector<json_walker::memory> memory_;
  text_blocks blocks_;
  std::vector<record> records_;
  std::size_t next_ = 0;
  record counted_{};  // Its segment's `first_line` has been moved on to here.
};

}  // namespace streamload::detail
