#include <iostream>
#include <optional>
#include <string>

#include <CLI/CLI.hpp>

#include <streamload/core/printable.hpp>

#include "flags.hpp"

namespace cli {
namespace {

constexpr const char* examples = R"(Examples:
  streamload ingest --source-uri 's3://logs/2026/**/*.csv.gz' --dest-uri duckdb:///logs.duckdb --dest-table raw.requests
  streamload ingest --source-uri 'exports/*.dat#csv&delimiter=|' --dest-uri null://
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

void add_ingest(CLI::App& app, command_line& line) {
  CLI::App& ingest = *app.add_subcommand("ingest", "Load CSV objects into a table, all or nothing");
  add_flag(ingest, line, "--source-uri", "URI",
           "s3://BUCKET/GLOB[?parameters][#hints], file://PATH or a path")
      ->envname("SOURCE_URI")
      ->required();
  add_flag(ingest, line, "--source-table", "BUCKET/GLOB", "The path, if the URI has none")
      ->envname("SOURCE_TABLE");
  add_flag(ingest, line, "--dest-uri", "URI",
           "duckdb:///relative.duckdb, duckdb:////absolute.duckdb or null://")
      ->envname("DESTINATION_URI")
      ->required();
  add_flag(ingest, line, "--dest-table", "[SCHEMA.]TABLE", "The table to load into")
      ->envname("DESTINATION_TABLE");
  add_flag(ingest, line, "--incremental-strategy", "append|replace",
           "What to do if the table already has rows");
  add_flag(ingest, line, "--columns", "NAME:TYPE,...", "Types to use in place of inferring them");
  add_flag(ingest, line, "--schema-naming", "default|direct",
           "Column names in snake_case, or as they are written");
  add_flag(ingest, line, "--max-record-bytes", "SIZE", "The longest row; 64MiB by default");
  add_flag(ingest, line, "--output", "progress|text|json",
           "progress on a terminal by default, and otherwise text")
      ->check(CLI::IsMember({"progress", "text", "json"}).description(""));
  add_shared_flags(ingest, line);
}

void add_reader(CLI::App& app, command_line& line, const std::string& name, const std::string& help) {
  CLI::App& command = *app.add_subcommand(name, help);
  add_flag(command, line, "URI", "", "s3://BUCKET/GLOB[?parameters], file://PATH or a path")->required();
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
    complaint = app.get_subcommands().empty() ? "name a command: ingest, ls or cat"
                                              : streamload::printable(failure.what());
  }
  std::cerr << "streamload: " << complaint << "\nRun 'streamload --help' for usage.\n";
  return std::nullopt;
}

}  // namespace cli
