#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <streamload/core/block.hpp>
#include <streamload/format/isa.hpp>
#include <streamload/format/simd.hpp>

namespace streamload::detail {

struct csv_dialect {
  char delimiter;
  char quote;
  isa instructions;
};

constexpr bool is_line_break(char c) { return c == '\n' || c == '\r'; }

/// Where the fields of one block end.
struct csv_index {
  buffer separator_memory;
  buffer row_end_memory;
  std::span<const std::uint32_t>
      separators{};                     ///< The offsets of delimiters and row ends. A CRLF's is its CR's.
  std::span<std::uint32_t> row_ends{};  ///< Which separators end a row.
  std::uint64_t lines = 0;              ///< Line breaks, those inside quotes included.
  std::optional<std::uint32_t> text_after_quote{};  ///< The first byte that wrongly follows a closing quote.
  bool has_quotes = false;
  bool has_doubled_quotes = false;
  bool has_non_ascii = false;
};

/// The first pass: finds separators 64 bytes at a time, with a bit for each byte. Its state carries over
/// from block to block, so the result is exact wherever the input is cut.
///
/// A quote opens a field only at the field's start; anywhere else, as in `12" pipe`, it is text. Rows end
/// in LF, CRLF or CR.
class csv_scanner {
 public:
  explicit csv_scanner(csv_dialect dialect) : dialect_(dialect) {}

  csv_index scan(const block& text) {
    const std::size_t most = (text.size() + 64) * sizeof(std::uint32_t);
    csv_index index{buffer(most), buffer(most)};
    simd::dispatch(dialect_.instructions,
                   [&]<class Simd>(Simd /*layer*/) { scan_with<Simd>(text.view(), index); });
    return index;
  }

  /// Whether the input so far ends inside a quoted field.
  [[nodiscard]] bool in_quotes() const noexcept { return carry_.in_quotes != 0; }

 private:
  // What the byte before a word was. Each is 0 or 1.
  struct carry {
    std::uint64_t in_quotes = 0;
    std::uint64_t closing_quote = 0;
    std::uint64_t boundary = 1;
    std::uint64_t carriage_return = 0;
  };

  struct quoting {
    std::uint64_t inside;  // From each opening quote up to, but not including, its closing one.
    std::uint64_t opening;
    std::uint64_t closing;
  };

  // Parity says which quotes open. One that does so in the middle of a field is stray: it is dropped, which
  // changes the parity of all that follows. A doubled quote is simply a closing one and an opening one.
  template <class Simd>
  static quoting match_quotes(std::uint64_t quotes, std::uint64_t boundaries, const carry& before) {
    for (;;) {
      const std::uint64_t inside = Simd::prefix_xor(quotes) ^ (0 - before.in_quotes);
      const quoting found{inside, quotes & inside, quotes & ~inside};
      const std::uint64_t may_open =
          (boundaries | found.closing) << 1 | before.boundary | before.closing_quote;
      const std::uint64_t stray = found.opening & ~may_open;
      if (stray == 0) [[likely]]
        return found;
      quotes ^= stray & (0 - stray);
    }
  }

  template <class Simd>
  void scan_with(std::string_view text, csv_index& index) {
    const csv_dialect dialect = dialect_;
    auto* const separators = index.separator_memory.as<std::uint32_t>();
    auto* const row_ends = index.row_end_memory.as<std::uint32_t>();
    std::size_t separator_count = 0;
    std::size_t row_count = 0;
    std::uint64_t quoted_lines = 0;
    std::uint64_t non_ascii = 0;
    carry before = carry_;

    const auto scan_word = [&](std::uint32_t base, unsigned last_bit) {
      const char* const bytes = text.data() + base;
      const std::uint64_t valid = ~0ULL >> (63 - last_bit);
      const std::uint64_t returns = Simd::equal(bytes, '\r') & valid;
      const std::uint64_t feeds = Simd::equal(bytes, '\n') & valid;
      const std::uint64_t quotes = Simd::equal(bytes, dialect.quote) & valid;
      std::uint64_t delimiters = Simd::equal(bytes, dialect.delimiter) & valid;
      std::uint64_t breaks = returns | (feeds & ~(returns << 1 | before.carriage_return));
      const std::uint64_t boundaries = delimiters | returns | feeds;
      non_ascii |= Simd::non_ascii(bytes);

      if ((quotes | before.in_quotes | before.closing_quote) != 0) {
        const quoting quoted = match_quotes<Simd>(quotes, boundaries, before);
        const std::uint64_t after_closing = (quoted.closing << 1 | before.closing_quote) & valid;
        const std::uint64_t wrong = after_closing & ~(boundaries | quotes);
        if (wrong != 0 && !index.text_after_quote) index.text_after_quote = base + lowest(wrong);
        index.has_quotes = true;
        index.has_doubled_quotes |= (after_closing & quoted.opening) != 0;
        quoted_lines += count(breaks & quoted.inside);
        delimiters &= ~quoted.inside;
        breaks &= ~quoted.inside;
        before.in_quotes = (quoted.inside >> last_bit) & 1;
        before.closing_quote = (quoted.closing >> last_bit) & 1;
      }
      before.boundary = (boundaries >> last_bit) & 1;
      before.carriage_return = (returns >> last_bit) & 1;

      const std::uint64_t ends = delimiters | breaks;
      if (ends == 0) return;
      Simd::write_positions(separators + separator_count, base, ends);
      // The first entry is written even for a word with no row end, which spares an unpredictable branch.
      do {
        row_ends[row_count] =
            static_cast<std::uint32_t>(separator_count) + count(ends & (breaks - 1) & ~breaks);
        row_count += breaks != 0 ? 1 : 0;
        breaks &= breaks - 1;
      } while (breaks != 0);
      separator_count += count(ends);
    };

    std::uint32_t base = 0;
    for (; base + 64 <= text.size(); base += 64) scan_word(base, 63);
    if (base < text.size()) scan_word(base, static_cast<unsigned>(text.size() - base - 1));

    carry_ = before;
    index.separators = {separators, separator_count};
    index.row_ends = {row_ends, row_count};
    index.lines = row_count + quoted_lines;
    index.has_non_ascii = non_ascii != 0;
  }

  static std::uint32_t count(std::uint64_t bits) { return static_cast<std::uint32_t>(std::popcount(bits)); }
  static std::uint32_t lowest(std::uint64_t bits) {
    return static_cast<std::uint32_t>(std::countr_zero(bits));
  }

  csv_dialect dialect_;
  carry carry_;
};

}  // namespace streamload::detail
