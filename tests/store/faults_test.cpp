// Every store behind a proxy that spoils its replies.

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>

#include <streamload/format/csv/csv.hpp>
#include <streamload/ops/parse.hpp>
#include <streamload/ops/upload.hpp>

#include "support/fault_injector.hpp"
#include "support/place.hpp"

namespace faults_test {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using support::fault;

struct faulty_place {
  explicit faulty_place(const support::fault_options& faults)
      : place(GENERATE("s3", "azure", "oss")), injector(place.server(), faults) {
    UNSCOPED_INFO(place.server().dialect());
  }

  [[nodiscard]] sl::any_store open(sl::transfer_options how = {.block_size = 20'000}) const {
    how.ca_file = injector.ca_file;
    how.retry.first_delay = 1ms;
    return place.open(how, injector.endpoint_url);
  }

  support::place place;
  support::fault_injector injector;
};

TEST_CASE("with one request in five failing, every row comes exactly once", "[concurrent]") {
  const faulty_place faulty({.seed = 7, .rate = 0.2, .retry_after = 0s});
  std::vector<int> expected(200'000);
  std::iota(expected.begin(), expected.end(), 0);
  for (std::size_t part = 0; part < 8; ++part) {
    std::string text = "n,note\n";
    for (std::size_t n = part; n < expected.size(); n += 8) text += fmt::format("{},\"a\nb\"\n", n);
    faulty.place.put(fmt::format("d/{}/p.csv", part), text);
  }
  const sl::any_store store = faulty.open({.block_size = 20'000, .silence = 1s});
  const auto batches =
      sl::runtime({.threads = 3})
          .run(sl::collect(sl::list(store, "d/*/*.csv") | sl::fetch() | sl::parse(sl::csv{})));
  std::vector<int> found;
  for (const support::row& row : support::rows_of(batches)) found.push_back(std::stoi(row.at(0).value()));
  std::ranges::sort(found);
  CHECK((found == expected));
  CHECK(faulty.injector.faults() >= 10);
}

TEST_CASE("an upload is whole although replies are lost and requests fail") {
  const faulty_place faulty({.seed = GENERATE(1U, 2U),
                             .rate = 0.5,
                             .kinds = {fault::throttle, fault::reset, fault::lost_reply, fault::cut_body,
                                       fault::error_in_completion}});
  const std::string bytes = support::numbered_bytes(11 << 20);
  sl::runtime().run(support::blocks_of(bytes, 1 << 20) |
                    sl::upload(faulty.open({.retry = {.retries = 30}}), "k", {.part_size = 5 << 20}));
  CHECK((faulty.place.server().get(faulty.place.bucket(), "k") == bytes));
}

TEST_CASE("a store that never recovers gives an error that says so") {
  const faulty_place faulty({.rate = 1, .kinds = {fault::throttle}});
  faulty.place.put("k", "x");
  CHECK_THROWS_WITH(support::read_all(faulty.open(), "k"),
                    ContainsSubstring("failing or busy (HTTP 503") && ContainsSubstring("tried 11 times"));
}

TEST_CASE("a request that is never answered is overtaken by a second", "[concurrent]") {
  const faulty_place faulty({.hold_ranged_get = 3});
  const std::string bytes = support::numbered_bytes(100'000);
  faulty.place.put("k", bytes);
  CHECK((support::read_all(faulty.open({.block_size = 20'000, .retry = {.retries = 0}}), "k") == bytes));
}

}  // namespace faults_test
