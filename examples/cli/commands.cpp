#include <cerrno>
#include <chrono>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <unistd.h>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <streamload/app/ingest.hpp>
#include <streamload/app/source.hpp>
#include <streamload/app/values.hpp>
#include <streamload/io/runtime.hpp>

#include "commands.hpp"
#include "progress_bar.hpp"
#include "signals.hpp"
#include "units.hpp"

namespace cli {
namespace {

namespace sl = streamload;

void check_output(bool succeeded) {
  if (!succeeded)
    throw sl::error(sl::error_kind::system, "cannot write to standard output: " + sl::errno_text(errno));
}

void print(std::string_view text) {
  check_output(std::fwrite(text.data(), 1, text.size(), stdout) == text.size());
}

// A slow reader, such as a pager, must not hold up a worker and the connections on its ring.
sl::task<> print_blocks(sl::stream<sl::block> blocks) {
  for (;;) {
    const auto bytes = co_await blocks.next();
    if (!bytes) break;
    const auto write = [&bytes] { print(bytes->view()); };
    co_await sl::blocking(write);
  }
}

sl::task<> print_contents(sl::stream<sl::body> bodies) {
  for (;;) {
    auto body = co_await bodies.next();
    if (!body) break;
    co_await print_blocks(std::move(body->blocks));
  }
}

sl::task<> print_names(sl::stream<sl::object> objects) {
  for (;;) {
    const auto object = co_await objects.next();
    if (!object) break;
    const auto modified = fmt::gmtime(std::chrono::system_clock::to_time_t(object->last_modified));
    print(fmt::format("{:%Y-%m-%dT%H:%M:%SZ} {:>12} {}\n", modified, object->size,
                      sl::printable(object->uri())));
  }
}

std::string as_json(const sl::report& done) {
  return fmt::format(R"({{"objects_listed":{},"objects_loaded":{},"objects_skipped":{},"rows_loaded":{},)"
                     R"("rows_rejected":{},"bytes_fetched":{},"seconds":{:.3f}}})",
                     done.objects_listed, done.objects_loaded, done.objects_skipped, done.rows_loaded,
                     done.rows_rejected, done.bytes_fetched, done.seconds);
}

std::string as_text(const sl::report& done) {
  std::string text = fmt::format("Loaded {} from {} ({}) in {:.2f} s.", counted(done.rows_loaded, "row"),
                                 counted(done.objects_loaded, "object"),
                                 in_bytes(static_cast<double>(done.bytes_fetched)), done.seconds);
  if (done.objects_skipped != 0)
    text += fmt::format(" Passed over {}.", counted(done.objects_skipped, "object"));
  if (done.blank_rows != 0) text += fmt::format(" Passed over {}.", counted(done.blank_rows, "blank row"));
  return text;
}

/// Sets `option` if the flag was given.
template <class T>
void read_flag(const command_line& line, const std::string& name, T& option) {
  if (const auto found = line.flags.find(name); found != line.flags.end())
    sl::read_value(name, found->second, option);
}

sl::runtime_options runtime_options(const command_line& line) {
  sl::runtime_options options;
  read_flag(line, "--threads", options.threads);
  read_flag(line, "--memory-limit", options.memory_limit);
  return options;
}

sl::source_options source_options(const command_line& line) {
  sl::source_options options;
  read_flag(line, line.command == "ingest" ? "--source-uri" : "URI", options.source_uri);
  read_flag(line, "--source-table", options.source_table);
  read_flag(line, "--ca-file", options.ca_file);
  return options;
}

void ingest(const command_line& line) {
  sl::ingest_options options{.source = source_options(line)};
  read_flag(line, "--dest-uri", options.dest_uri);
  read_flag(line, "--dest-table", options.dest_table);
  read_flag(line, "--incremental-strategy", options.loading.incremental_strategy);
  read_flag(line, "--columns", options.parsing.columns);
  read_flag(line, "--schema-naming", options.parsing.schema_naming);
  read_flag(line, "--max-record-bytes", options.parsing.max_record_bytes);
  std::string output = ::isatty(STDERR_FILENO) != 0 ? "progress" : "text";
  read_flag(line, "--output", output);

  const std::stop_token stop = stop_on_signal();
  sl::runtime runtime(runtime_options(line));
  sl::counters progress;
  std::optional<progress_bar> bar;
  if (output == "progress") bar.emplace(progress);
  const sl::report done = runtime.run(sl::ingest(std::move(options)), {stop, &progress});
  bar.reset();
  print((output == "json" ? as_json(done) : as_text(done)) + '\n');
}

// These write nothing that a signal could leave half done, so they let it end the process.
void ls_or_cat(const command_line& line) {
  sl::runtime runtime(runtime_options(line));
  const sl::source source = sl::open_source(source_options(line));
  sl::stream<sl::object> objects = sl::list(source.store, source.pattern);
  runtime.run(line.command == "ls" ? std::move(objects) | print_names
                                   : std::move(objects) | sl::fetch() | sl::decompress() | print_contents);
}

}  // namespace

void run(const command_line& line) {
  line.command == "ingest" ? ingest(line) : ls_or_cat(line);
  check_output(std::fflush(stdout) == 0);
}

}  // namespace cli
