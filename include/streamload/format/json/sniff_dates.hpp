#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <streamload/format/json/splitter.hpp>
#include <streamload/format/json/table.hpp>
#include <streamload/format/json/walker.hpp>
#include <streamload/format/parse_context.hpp>
#include <streamload/format/simd.hpp>
#include <streamload/table/spelling_survey.hpp>

namespace streamload::detail {

/// Whether `text` starts as `"31/01/` or `"1.2.` does.
inline bool opens_spelled_date(std::string_view text) {
  if (text.size() < 8 || text[0] != '"' || !is_digit(text[1])) return false;
  const std::size_t first = is_digit(text[2]) ? 3 : 2;
  const std::size_t second = first + (is_digit(text[first + 2]) ? 3 : 2);
  return (text[first] == '/' || text[first] == '.' || text[first] == '-') && text[second] == text[first];
}

/// Few objects have such a string, and this spares the rest a survey.
inline bool may_have_spelled_dates(std::string_view sample, isa instructions) {
  std::size_t at = 0;
  bool found = false;
  simd::dispatch(instructions, [&]<class Simd>(Simd /*layer*/) {
    const auto marks = [](const char* bytes) {
      return Simd::equal(bytes, '/') | Simd::equal(bytes, '.') | Simd::equal(bytes, '-');
    };
    for (; at + 64 + 3 <= sample.size() && !found; at += 64) {
      const char* const bytes = sample.data() + at;
      for (std::uint64_t quotes = Simd::equal(bytes, '"') & (marks(bytes + 2) | marks(bytes + 3));
           quotes != 0; quotes &= quotes - 1)
        found |= opens_spelled_date(sample.substr(at + static_cast<std::size_t>(std::countr_zero(quotes))));
    }
  });
  for (; at < sample.size() && !found; ++at) found = opens_spelled_date(sample.substr(at));
  return found;
}

/// The records that lie whole in a sample, up to any fault, which is for the reading itself to report.
inline std::vector<json_segment> records_in(std::string_view sample, bool is_whole, json_splitter splitter) {
  std::vector<json_segment> segments;
  try {
    splitter.feed(block::copy_of(sample), segments);
    if (is_whole) splitter.finish(segments);
  } catch (const error&) {
    return segments;
  }
  return segments;
}

/// Finds which keys write the day first and which the month, and tells of those that could do either.
inline json_date_orders sniff_dates(const std::vector<json_segment>& sample, bool flattens,
                                    const object_context& context) {
  std::map<std::string, spelling_survey> surveys;
  json_walker walker(flattens);
  for (const json_segment& segment : sample) {
    buffer shadow(segment.text.size());
    for (const cell record : segment.records) {
      if (!walker.walk({segment.text.data(), shadow.data()}, record).empty()) continue;
      for (const json_leaf& leaf : walker.leaves()) {
        if (leaf.what != json_leaf::string) continue;
        spelling_survey& survey =
            surveys.try_emplace(leaf.key->path, context.given_spelling(), true, false).first->second;
        if (survey.is_open()) survey.add(segment.text.view().substr(leaf.place.begin, leaf.place.size()));
      }
    }
  }

  json_date_orders orders;
  for (const auto& [path, survey] : surveys) {
    if (survey.found().dates != date_order::evident) orders[path] = survey.found().dates;
    if (survey.remaining_doubt() == spelling_survey::doubt::none) continue;
    std::string name = path;
    std::ranges::replace(name, name_registry::path_mark, '.');
    context.notify(survey.notice(name));
  }
  return orders;
}

}  // namespace streamload::detail
