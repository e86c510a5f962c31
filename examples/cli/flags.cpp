#include <algorithm>
#include <iostream>
#include <optional>
#include <string>
#include <string_view>

#include <CLI/CLI.hpp>

#include <streamload/core/printable.hpp>

#include "flags.hpp"

namespace cli {
namespace {

constexpr const char* examples = R"(Examples:
  streamload ingest --source-uri 's3://logs/2026/**/*.csv.gz' --dest-uri duckdb:///logs.duckdb --dest-table raw.requests
  streamload ingest --source-uri 'exports/*.dat#csv&delimiter=|' --dest-uri null://
  streamload ingest --source-uri 'az://exports/*.jsonl?account_name=shop' --dest-uri null://
  streamload ingest --source-uri 'oss://logs/*.csv?endpoint=oss-cn-hangzhou.aliyuncs.com' --dest-uri null://
  streamload discover --source-uri 'cloudtrail/**/*.json.gz#record_path=Records'
  streamload ls 's3://logs/2026/?endpoint_url=https://minio.internal:9000'
  streamload cat s3://logs/2026/01/01.csv.gz | head)";

CLI::Option* add_flag(CLI::App& command, command_line& line, const std::string& name,
                      const std::string& value, const std::string& help) {
  const auto store = [&line, name](const std::string& text) { line.flags[name] = text; };
  return command.add_option_function<std::string>(name, store, help)->type_name(value);
}

void add_shared_flags(CLI::App& command, command_line& line) {
  add_flag(command, line, "--ca-file", "FILE",
           "Trust these certificate authorities (also SSL_CERT_FILE, AWS_CA_BUNDLE)");
  add_flag(command, line, "--threads", "N", "How many workers; one for each core by default")
      ->check(CLI::Range(1, 1024).description(""));
  add_flag(command, line, "--memory-limit", "SIZE", "For buffers; 512MiB by default");
}

void add_reading_flags(CLI::App& command, command_line& line) {
  add_flag(command, line, "--source-uri", "URI",
           "s3|r2|gs|az|oss://BUCKET/GLOB[?parameters][#hints], an https:// URL or a path")
      ->envname("SOURCE_URI")
      ->required();
  add_flag(command, line, "--source-table", "BUCKET/GLOB", "The path, if the URI has none")
      ->envname("SOURCE_TABLE");
  add_shared_flags(command, line);
  // Each is also a hint, with `_` for `-`.
  const auto add_option = [&](const std::string& group, std::string name, const std::string& value,
                              const std::string& help) {
    const auto store = [&line, name](const std::string& text) { line.reading[name] = text; };
    std::ranges::replace(name, '_', '-');
    CLI::Option* const option =
        value.empty() ? command.add_flag_callback(
                            "--" + name, [store] { store("true"); }, help)
                      : command.add_option_function<std::string>("--" + name, store, help)->type_name(value);
    option->group(group);
  };
  const std::string any = "READING (each is also a hint, as in #max_errors=10)";
  add_option(any, "columns", "NAME:TYPE,...", "Types to use in place of inferring them");
  add_option(any, "schema_naming", "default|direct", "Column names in snake_case, or as they are written");
  add_option(any, "max_errors", "N|unlimited",
             "Bad rows to set aside in _streamload.rejects; none by default");
  add_option(any, "source_columns", "", "Add _source_key, _source_row and the path's name=value parts");
  add_option(any, "max_record_bytes", "SIZE", "The longest row; 64MiB by default");
  add_option(any, "encoding", "NAME", "Such as cp1252; UTF-8 or what a byte-order mark says by default");
  add_option(any, "date_format", "FORMAT", "The order of a date's parts, such as %d/%m/%Y");
  add_option(any, "decimal_separator", ".|,", "Where the values do not settle it");
  const std::string csv = "CSV (found for each object by default)";
  add_option(csv, "delimiter", "CHAR|tab", "");
  add_option(csv, "quote", "CHAR|none", "");
  add_option(csv, "escape", "CHAR|none", "What comes before a quote inside quotes, besides another");
  add_option(csv, "header", "true|false", "");
  add_option(csv, "skip_rows", "N", "Lines to pass over at the start");
  add_option(csv, "comment", "CHAR", "Pass over rows that start with this");
  add_option(csv, "null_value", "TEXT,...", "Texts that mean NULL, such as NA");
  add_option(csv, "keep_empty_rows", "", "Load blank rows as NULLs");
  add_option("JSON", "record_path", "KEY[.KEY]", "Where a wrapper object keeps its array of records");
  add_option("JSON", "nested", "json|flatten", "Nested objects as JSON columns, or as a column for each key");
}

void add_output_flag(CLI::App& command, command_line& line) {
  add_flag(command, line, "--output", "progress|text|json",
           "progress on a terminal by default, and otherwise text")
      ->check(CLI::IsMember({"progress", "text", "json"}).description(""));
}

void add_ingest(CLI::App& app, command_line& line) {
  CLI::App& ingest =
      *app.add_subcommand("ingest", "Load CSV, JSON or Parquet objects into a table, all or nothing");
  add_reading_flags(ingest, line);
  add_flag(ingest, line, "--dest-uri", "URI",
           "duckdb:///relative.duckdb, duckdb:////absolute.duckdb or null://")
      ->envname("DESTINATION_URI")
      ->required();
  add_flag(ingest, line, "--dest-table", "[SCHEMA.]TABLE", "The table to load into")
      ->envname("DESTINATION_TABLE");
  add_flag(ingest, line, "--incremental-strategy", "append|replace",
           "What to do if the table already has rows");
  add_output_flag(ingest, line);
}

void add_discover(CLI::App& app, command_line& line) {
  CLI::App& discover =
      *app.add_subcommand("discover", "Read a source and show its dialect and columns; store nothing");
  add_reading_flags(discover, line);
  add_output_flag(discover, line);
}

void add_reader(CLI::App& app, command_line& line, const std::string& name, const std::string& help) {
  CLI::App& command = *app.add_subcommand(name, help);
  add_flag(command, line, "URI", "", "s3|r2|gs|az|oss://BUCKET/GLOB[?parameters], an https:// URL or a path")
      ->required();
  add_shared_flags(command, line);
}

// A stray argument may be a URI with a secret in it, so only one that looks like a flag is shown.
std::string describe_extras(const CLI::App& app) {
  for (const std::string& extra : app.remaining(true)) {
    if (extra.starts_with("--"))
      return "unknown flag " + streamload::excerpt(extra.substr(0, extra.find('=')));
  }
  return "unexpected argument; put quotes around a URI that has a glob or a space in it";
}

}  // namespace

std::optional<command_line> read_command_line(int argc, char** argv) {
  command_line line;
  CLI::App app("Loads files from object stores into tables.", "streamload");
  app.set_version_flag("--version", "streamload " STREAMLOAD_VERSION);
  app.footer(examples);
  app.get_formatter()->enable_footer_formatting(false);
  app.require_subcommand(1);
  add_ingest(app, line);
  add_discover(app, line);
  add_reader(app, line, "ls", "List the objects that a URI matches: modification time, size and name");
  add_reader(app, line, "cat", "Write the objects' decompressed bytes to standard output");

  std::string complaint;
  try {
    app.parse(argc, argv);
    line.command = app.get_subcommands().front()->get_name();
    return line;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return command_line{};
  } catch (const CLI::ExtrasError&) {
    complaint = describe_extras(app);
  } catch (const CLI::ParseError& failure) {
    const std::string_view words = failure.what();
    complaint = streamload::printable(
        words.find("://") == words.npos ? words : "a flag that takes no URI was given one");
    if (app.get_subcommands().empty()) complaint = "name a command: ingest, discover, ls or cat";
  }
  std::cerr << "streamload: " << complaint << "\nRun 'streamload --help' for usage.\n";
  return std::nullopt;
}

}  // namespace cli
