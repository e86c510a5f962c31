#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include <streamload/core/block.hpp>
#include <streamload/table/column.hpp>
#include <streamload/table/readers.hpp>
#include <streamload/table/text_reader.hpp>

namespace streamload {

/// Some consecutive values of a column, as text.
struct cells {
  std::span<const std::string_view> texts;       ///< An empty one is NULL. All lie in one of two blocks:
  std::uint32_t block_index = 0;                 ///< this one of the builder's, or else the next.
  std::span<const std::uint32_t> empty_texts{};  ///< Which of the empty ones are `""`, and not NULL.
};

/// Converts texts into a column of one type, and keeps their profile.
class column_builder {
 public:
  /// For `rows` values, whose texts will lie in `blocks`.
  column_builder(data_type type, std::size_t rows, text_blocks blocks)
      : type_(type), blocks_(std::move(blocks)), values_(rows * value_bytes(type.id)), present_(rows) {}

  /// Adds the cells and gives their count, or gives the index of the first that the type cannot hold.
  /// After that the builder is of no more use.
  std::size_t append(const cells& input) {
    const std::size_t count = convert(input);
    for (const std::uint32_t index : input.empty_texts) {
      if (type_.id == type_id::text) present_.data()[size_ + index] = 1;
      seen_.traits |= profile::empty_text;
    }
    size_ += count;
    return count;
  }

  [[nodiscard]] data_type type() const noexcept { return type_; }

  /// The profile of what has been added. A text builder looks at no value, and tells only of empty ones.
  [[nodiscard]] const profile& seen() const noexcept { return seen_; }

  [[nodiscard]] column finish() && {
    column made{.type = type_, .seen = seen_, .size = size_};
    made.null_count = size_ - pack_bits(present_);
    if (made.null_count != 0 && type_.id != type_id::null)
      made.validity = std::move(present_).freeze((size_ + 7) / 8);
    if (type_.id == type_id::boolean) pack_bits(values_);
    made.data = std::move(values_).freeze(type_.id == type_id::boolean ? (size_ + 7) / 8
                                                                       : size_ * value_bytes(type_.id));
    if (type_.id == type_id::text) made.texts = std::move(blocks_);
    return made;
  }

 private:
  static constexpr std::size_t value_bytes(type_id id) {
    switch (id) {
      case type_id::null: return 0;
      case type_id::boolean: return 1;
      case type_id::date: return 4;
      case type_id::decimal:
      case type_id::text: return 16;
      default: return 8;
    }
  }

  std::size_t convert(const cells& input) {
    using namespace detail;
    switch (type_.id) {
      case type_id::boolean: return read_all(input, boolean_reader{});
      case type_id::bigint: return read_all(input, bigint_reader{});
      case type_id::decimal: return read_all(input, decimal_reader{{}, type_});
      case type_id::float64: return read_all(input, double_reader{});
      case type_id::date: return read_all(input, date_reader{});
      case type_id::time: return read_all(input, time_reader{});
      case type_id::timestamp: return read_all(input, moment_reader{{}, profile::date | profile::timestamp});
      case type_id::timestamptz: return read_all(input, moment_reader{{}, profile::timestamptz});
      case type_id::text: return read_all(input, text_reader(*blocks_, input.block_index));
      case type_id::null: break;
    }
    std::fill_n(present_.data() + size_, input.texts.size(), 0);
    const auto first_value = std::ranges::find_if_not(input.texts, &std::string_view::empty);
    return static_cast<std::size_t>(first_value - input.texts.begin());
  }

  template <class Reader>
  [[gnu::noinline]] std::size_t read_all(const cells& input, const Reader& prototype) {
    Reader reader = prototype;  // A local whose address nothing takes can live in registers.
    const std::span<const std::string_view> texts = input.texts;
    auto* const values = values_.as<typename Reader::value_type>() + size_;
    auto* const present = present_.as<bool>() + size_;
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const std::string_view text = texts[i];
      present[i] = !text.empty();
      if (!reader.read(text, values[i])) [[unlikely]]
        return i;
    }
    seen_ |= reader.seen();
    return texts.size();
  }

  // Packs one byte for each row into one bit, in place, and counts the bits that are set.
  std::size_t pack_bits(const buffer& flags) const {
    std::size_t ones = 0;
    for (std::size_t row = 0; row < size_; row += 8) {
      auto eight = detail::load_unaligned<std::uint64_t>(flags.data() + row);
      if (size_ - row < 8) eight &= (1ULL << (8 * (size_ - row))) - 1;
      // One product gathers the bytes' low bits in its top byte, and the other their sum.
      flags.data()[row / 8] = static_cast<char>((eight * 0x0102'0408'1020'4080) >> 56);
      ones += (eight * 0x0101'0101'0101'0101) >> 56;
    }
    return ones;
  }

  data_type type_;
  text_blocks blocks_;
  buffer values_;
  buffer present_;
  std::size_t size_ = 0;
  profile seen_;
};

}  // namespace streamload
