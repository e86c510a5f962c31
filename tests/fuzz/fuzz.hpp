// What the fuzz targets share. Each is one file that defines `fuzz::test`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <source_location>
#include <string_view>

#include <fmt/format.h>

namespace streamload {}
namespace sl = streamload;

namespace fuzz {

void test(std::string_view input);

inline void require(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  fmt::print(stderr, "{}:{}: this does not hold\n", where.file_name(), where.line());
  std::abort();
}

/// Takes a byte off the front, for choosing a setting; zero if there is none.
inline unsigned take_byte(std::string_view& input) {
  if (input.empty()) return 0;
  const auto byte = static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  return byte;
}

/// Takes a line off the front, and gives it without its end.
inline std::string_view take_line(std::string_view& input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  input.remove_prefix(line.size() == input.size() ? line.size() : line.size() + 1);
  return line;
}

}  // namespace fuzz

// NOLINTNEXTLINE(misc-definitions-in-headers, readability-identifier-naming): libFuzzer's entry point.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::test({reinterpret_cast<const char*>(data), size});
  return 0;
}
