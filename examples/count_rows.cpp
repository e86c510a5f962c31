// Cuts the pipeline before the sink, and counts the rows of the CSV files below the current folder.

#include <cstddef>
#include <iostream>

#include <streamload/streamload.hpp>

namespace sl = streamload;

sl::task<> count(sl::stream<sl::batch> batches) {
  std::size_t rows = 0;
  for (;;) {
    auto batch = co_await batches.next();  // Empty at the end.
    if (!batch) break;
    rows += batch->rows();
  }
  std::cout << rows << '\n';
}

int main() try {
  sl::runtime runtime;
  sl::store<sl::local> files;
  runtime.run(
      count(sl::list(files, "**/*.{csv,csv.gz}") | sl::fetch() | sl::decompress() | sl::parse(sl::csv{})));
} catch (const sl::error& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
