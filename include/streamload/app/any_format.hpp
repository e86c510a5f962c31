#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <streamload/app/uri.hpp>
#include <streamload/format/csv/csv.hpp>
#include <streamload/format/format.hpp>

namespace streamload {

/// The format that hints name, or else that each object's extension does.
class any_format {
 public:
  /// Takes the hints that are about the format.
  explicit any_format(parameters& hints) {
    const bool is_csv = hints.take("csv").has_value();
    const bool is_tsv = hints.take("tsv").has_value();
    const bool is_headless = hints.take("csv_headless").has_value();
    if (is_tsv) csv_.delimiter = '\t';
    if (is_headless) csv_.header = false;
    const auto delimiter = hints.take("delimiter");
    if (delimiter) read_value("delimiter", *delimiter, csv_.delimiter);
    hints.take("quote", csv_.quote);
    hints.take("header", csv_.header);
    is_named_ = is_csv || is_tsv || is_headless || delimiter;
    tsv_ = csv_;
    if (!is_named_) tsv_.delimiter = '\t';
  }

  stream<batch> read(body input, parse_context& context) const {
    const std::string extension = is_named_ ? "" : extension_of(input.object.key);
    if (extension == "json" || extension == "jsonl" || extension == "ndjson" || extension == "parquet") {
      throw error(error_kind::bad_data, "only CSV and TSV can be read; narrow the glob, or add the hint #csv",
                  {input.object.uri()});
    }
    return (extension == "tsv" || extension == "tab" ? tsv_ : csv_).read(std::move(input), context);
  }

 private:
  static std::string extension_of(std::string_view key) {
    std::string name = lower_case(key);
    if (name.ends_with(".gz")) name.resize(name.size() - 3);
    return name.substr(name.rfind('.') + 1);
  }

  csv csv_;
  csv tsv_;
  bool is_named_ = false;
};

}  // namespace streamload
