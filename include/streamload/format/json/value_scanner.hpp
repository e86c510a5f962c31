#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <streamload/format/simd.hpp>

namespace streamload::detail {

/// Finds where one JSON value ends, though it may come in pieces. It checks nothing.
class json_value_scanner {
 public:
  /// For a value whose first byte is `first`.
  json_value_scanner(char first, isa instructions)
      : instructions_(instructions), is_literal_(first != '{' && first != '[' && first != '"') {}

  /// How much of `text`, which is padded as a block is, belongs to the value; `npos` if the value goes on.
  std::size_t scan(std::string_view text) {
    if (is_literal_) return text.find_first_of(",]} \t\r\n");
    std::size_t size = std::string_view::npos;
    simd::dispatch(instructions_, [&]<class Simd>(Simd /*layer*/) { size = scan_with<Simd>(text); });
    return size;
  }

  /// Whether the end of the input ends the value too.
  [[nodiscard]] bool is_literal() const noexcept { return is_literal_; }

 private:
  template <class Simd>
  std::size_t scan_with(std::string_view text) {
    for (std::size_t offset = 0; offset < text.size(); offset += 64) {
      const char* const bytes = text.data() + offset;
      const auto last_bit = static_cast<unsigned>(std::min<std::size_t>(text.size() - offset, 64) - 1);
      const std::uint64_t valid = ~0ULL >> (63 - last_bit);
      const std::uint64_t escaped =
          simd::escaped_bytes(Simd::equal(bytes, '\\') & valid, last_bit, escaping_);
      const std::uint64_t quotes = Simd::equal(bytes, '"') & valid & ~escaped;
      const std::uint64_t inside = Simd::prefix_xor(quotes) ^ (0 - in_string_);
      in_string_ = (inside >> last_bit) & 1;
      const std::uint64_t opening = (Simd::equal(bytes, '{') | Simd::equal(bytes, '[')) & valid & ~inside;
      const std::uint64_t closing = (Simd::equal(bytes, '}') | Simd::equal(bytes, ']')) & valid & ~inside;

      // A value that is a string has the depth zero throughout.
      const bool is_string = depth_ == 0 && (opening & 1) == 0;
      for (std::uint64_t marks = is_string ? quotes & ~inside : opening | closing; marks != 0;
           marks &= marks - 1) {
        const int bit = std::countr_zero(marks);
        if (!is_string) depth_ += ((opening >> bit) & 1) != 0 ? 1 : -1;
        if (depth_ == 0) return offset + static_cast<std::size_t>(bit) + 1;
      }
    }
    return std::string_view::npos;
  }

  isa instructions_;
  bool is_literal_;
  std::int64_t depth_ = 0;
  std::uint64_t in_string_ = 0;
  std::uint64_t escaping_ = 0;
};

}  // namespace streamload::detail
