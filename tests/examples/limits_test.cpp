// The command on input far larger than its memory limit, judged by what the kernel says it held.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/gzip.hpp"
#include "support/pipeline.hpp"
#include "support/process.hpp"
#include "support/temp_dir.hpp"

namespace limits_test {

using Catch::Matchers::ContainsSubstring;
using support::repeated;

support::run_result ingest_within(std::size_t memory_limit, const std::string& source) {
  support::child loader(
      {STREAMLOAD_COMMAND, "ingest", "--source-uri", source, "--dest-uri", "null://", "--threads", "4",
       "--memory-limit", std::to_string(memory_limit)},
      {{"ASAN_OPTIONS", "exitcode=99:quarantine_size_mb=1"}});  // It holds on to what is freed.
  std::size_t peak = 0;
  loader.wait_until(
      [&] {
        peak = std::max(peak, loader.peak_memory());
        return !loader.running();
      },
      std::chrono::minutes(4));
  CHECK(peak != 0);
  CHECK(peak <= memory_limit);
  return loader.wait();
}

TEST_CASE("20 gzip objects that inflate to 500 MB each load inside the memory limit") {
  const std::string megabyte = support::gzip(repeated("1," + std::string(997, 'x') + '\n', 1000));
  const std::string object = support::gzip("a,b\n") + repeated(megabyte, 500);
  const support::temp_dir folder;
  for (int n = 0; n < 20; ++n) folder.write(std::to_string(n) + ".csv.gz", object);
  const support::run_result result = ingest_within(128 << 20, folder.path());
  CHECK(result.exit_code == 0);
  CHECK_THAT(result.out, ContainsSubstring("Loaded 10,000,000 rows from 20 objects"));
}

TEST_CASE("a quote that never closes, in 10 GB, fails at the record limit with its line") {
  const support::temp_dir folder;
  const std::filesystem::path file =
      folder.write("a.csv", "a,b\n1,x\n2,\"open\n" + repeated("3,y\n", 500'000));
  std::filesystem::resize_file(file, std::uintmax_t{10'000'000'000});  // A hole, which takes no disk.
  const support::run_result result = ingest_within(512 << 20, file);
  CHECK(result.exit_code == 1);
  CHECK_THAT(result.err, ContainsSubstring("line 3: the quote") && ContainsSubstring("max_record_bytes"));
}

}  // namespace limits_test
