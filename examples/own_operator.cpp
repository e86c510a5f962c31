// An operator is a plain coroutine from one stream to another. This one picks the server errors out of the
// request logs below the current folder.

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <string>

#include <streamload/streamload.hpp>

namespace sl = streamload;

sl::stream<std::string> server_errors(sl::stream<sl::batch> batches) {
  for (;;) {
    auto batch = co_await batches.next();
    if (!batch) break;
    if (batch->rows() == 0) continue;
    const auto status = batch->column("status").values<std::int64_t>();
    const sl::column& path = batch->column("path");
    for (std::size_t row = 0; row < batch->rows(); ++row) {
      if (status[row] >= 500) co_yield std::to_string(status[row]) + ' ' + sl::printable(path.text(row));
    }
  }
}

int main() try {
  sl::runtime runtime;
  sl::store<sl::local> files;
  // Declared types hold for every batch, so the operator can rely on them.
  const sl::parse_options types{
      .columns = {{"status", {sl::type_id::bigint}}, {"path", {sl::type_id::text}}}};
  auto lines = sl::list(files, "**/*.{csv,csv.gz}") | sl::fetch() | sl::decompress() |
               sl::parse(sl::csv{}, types) | server_errors;
  for (const std::string& line : runtime.run(sl::collect(std::move(lines)))) std::cout << line << '\n';
} catch (const sl::error& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
