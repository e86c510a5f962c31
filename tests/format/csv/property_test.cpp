#include <random>
#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "parse_text.hpp"
#include "reference.hpp"

namespace csv_property_test {

// No piece is a digit, so that every column is text and values can be compared as they were written.
std::string random_field(std::mt19937& random) {
  static const std::vector<std::string> pieces{"a",  "bc", "é",  " ",  "a longer piece of text",
                                               "\"", ",",  "\n", "\r", "\r\n"};
  const bool quoted = random() % 3 == 0;
  std::string text;
  for (auto count = random() % 4 * (random() % 4); count != 0; --count) {
    const std::string& piece = pieces[random() % (quoted ? 10 : text.empty() ? 5 : 6)];
    text += quoted && piece == "\"" ? "\"\"" : piece;
  }
  return quoted ? '"' + text + '"' : text;
}

std::string random_table(std::mt19937& random, std::size_t max_rows) {
  const std::size_t width = 1 + random() % 5;
  std::string text;
  for (auto rows = random() % max_rows; rows != 0; --rows) {
    for (std::size_t c = 0; c < width; ++c) text += (c == 0 ? "" : ",") + random_field(random);
    if (rows == 1 && random() % 2 == 0) break;
    do {
      text += std::array{"\n", "\r\n", "\r"}[random() % 3];
    } while (random() % 10 == 0);
  }
  return text;
}

// The reference knows one dialect, so the sniffer is left nothing to decide.
sl::csv plain_csv(sl::isa instructions) {
  return {.delimiter = ',',
          .quote = '"',
          .escape = '\0',
          .header = true,
          .skip_rows = 0,
          .instructions = instructions};
}

void compare_with_reference(sl::runtime& runtime, const std::string& text,
                            const support::parse_setup& setup) {
  const reference::parsed expected = reference::csv_parser(text).parse();
  reference::parsed actual;
  try {
    actual.rows = support::rows_of(support::parse_text(runtime, text, setup));
  } catch (const sl::error& failure) {
    if (expected.error_line == 0) FAIL(failure.what() << " in " << sl::excerpt(text, 2000));
    actual.error_line = failure.where().line;
  }
  INFO("blocks of " << setup.block_size << " of " << sl::excerpt(text, 2000));
  REQUIRE(actual.error_line == expected.error_line);
  REQUIRE((expected.error_line != 0 || actual.rows == expected.rows));
}

TEST_CASE("well-formed tables give the reference's rows", "[concurrent]") {
  const sl::csv format = plain_csv(GENERATE(from_range(sl::supported_isas())));
  sl::runtime runtime({.threads = GENERATE(1U, 4U)});
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const bool large = round % 100 == 0;
    const std::size_t block_size = large ? 1000 + random() % 300'000 : 1 + random() % 200;
    compare_with_reference(runtime, random_table(random, large ? 20'000 : 40), {block_size, format});
  }
}

TEST_CASE("damaged tables give the reference's rows, or fail on the same line") {
  const sl::csv format = plain_csv(GENERATE(from_range(sl::supported_isas())));
  sl::runtime runtime({.threads = 2});
  std::mt19937 random(2);
  for (int round = 0; round < 3000; ++round) {
    std::string text = random_table(random, 20) + "x";
    for (char& c : text) {
      if ((c & 0x80) == 0 && random() % 150 == 0) c = "\",\n\rx"[random() % 5];
    }
    compare_with_reference(runtime, text, {1 + random() % 300, format});
  }
}

TEST_CASE("numbered rows with quoted line breaks are the same at every block size", "[concurrent]") {
  sl::runtime runtime({.threads = GENERATE(1U, 4U)});
  std::string text = "n,note\n";
  for (int n = 0; n < 200; ++n) text += fmt::format("{0},\"line\n{0},\"\"not a row\"\"\r\n\"\n", n);
  for (std::size_t size = 16; size <= 256; ++size) compare_with_reference(runtime, text, {size});
}

}  // namespace csv_property_test
