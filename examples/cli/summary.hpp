#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <streamload/app/discover.hpp>
#include <streamload/sink/report.hpp>
#include <streamload/table/value_text.hpp>

#include "units.hpp"

// What the commands print when they are done. Each result ends in a line break.

namespace cli {

inline std::string objects_of(const streamload::notice& news) {
  const std::string first = streamload::printable(news.object);
  return news.objects == 1 ? first : fmt::format("{} and {} more", first, news.objects - 1);
}

inline std::string notice_lines(const std::vector<streamload::notice>& notices) {
  std::string lines;
  for (const streamload::notice& each : notices) {
    if (!each.is_routine) lines += fmt::format("streamload: note: {}: {}\n", objects_of(each), each.text);
  }
  return lines;
}

inline std::string as_json(const streamload::report& done) {
  return fmt::format(R"({{"objects_listed":{},"objects_loaded":{},"objects_skipped":{},"rows_loaded":{},)"
                     R"("rows_rejected":{},"bytes_fetched":{},"seconds":{:.3f}}}{})",
                     done.objects_listed, done.objects_loaded, done.objects_skipped, done.rows_loaded,
                     done.rows_rejected, done.bytes_fetched, done.seconds, '\n');
}

inline std::string as_text(const streamload::report& done, bool keeps_rejects) {
  std::string text = fmt::format("Loaded {} from {} ({}) in {:.2f} s.", counted(done.rows_loaded, "row"),
                                 counted(done.objects_loaded, "object"),
                                 in_bytes(static_cast<double>(done.bytes_fetched)), done.seconds);
  if (done.rows_rejected != 0) {
    text += fmt::format(" Rejected {}{}.", counted(done.rows_rejected, "row"),
                        keeps_rejects ? "; see _streamload.rejects" : "");
  }
  if (done.objects_skipped != 0)
    text += fmt::format(" Passed over {}.", counted(done.objects_skipped, "object"));
  if (done.blank_rows != 0)
    text += fmt::format(" Passed over {}.", counted(done.blank_rows, "blank or comment row"));
  return text + '\n';
}

/// A column with no value so far is stored as text.
inline std::string type_name(const streamload::data_type& type) {
  return type.id == streamload::type_id::null ? "text" : to_string(type);
}

inline std::string as_json(const streamload::discovery& found) {
  using streamload::json_string;
  std::vector<std::string> dialects;
  for (const streamload::notice& each : found.read.notices) {
    if (each.is_routine) dialects.push_back(json_string(each.text));
  }
  std::vector<std::string> columns;
  for (const streamload::field& each : found.columns) {
    columns.push_back(
        fmt::format(R"({{"name":{},"type":{}}})", json_string(each.name), json_string(type_name(each.type))));
  }
  return fmt::format(R"({{"objects":{},"rows":{},"rows_rejected":{},"dialects":[{}],"columns":[{}]}}{})",
                     found.read.objects_loaded, found.read.rows_loaded, found.read.rows_rejected,
                     fmt::join(dialects, ","), fmt::join(columns, ","), '\n');
}

inline std::string as_text(const streamload::discovery& found) {
  std::string text;
  for (const streamload::notice& each : found.read.notices) {
    if (each.is_routine) text += fmt::format("{}: {}\n", objects_of(each), each.text);
  }
  text += fmt::format("{} in {}", counted(found.read.rows_loaded, "row"),
                      counted(found.read.objects_loaded, "object"));
  text += found.read.rows_rejected == 0
              ? "\n\n"
              : fmt::format(", and {}\n\n", counted(found.read.rows_rejected, "bad row"));
  std::size_t width = 0;
  for (const streamload::field& each : found.columns)
    width = std::clamp(each.name.size(), width, std::size_t{40});
  for (const streamload::field& each : found.columns) {
    text += fmt::format("{:<{}}  {}\n", streamload::printable(each.name), width, type_name(each.type));
  }
  return text;
}

}  // namespace cli
