#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include <streamload/core/block.hpp>
#include <streamload/table/column.hpp>
#include <streamload/table/number.hpp>
#include <streamload/table/profile.hpp>

namespace streamload::detail {

/// Makes views of texts that lie in one of two neighbouring blocks. Short and long texts mix at random in
/// real columns, so it picks between the two layouts with masks and not with a branch.
class text_reader {
 public:
  using value_type = text_view;

  text_reader(const std::vector<block>& blocks, std::uint32_t index)
      : index_(index),
        first_(address(blocks[index].data())),
        first_size_(blocks[index].size()),
        second_(index + 1 < blocks.size() ? address(blocks[index + 1].data()) : 0) {}

  [[gnu::always_inline]] bool read(std::string_view text, text_view& view) const {
    std::uint64_t location = (address(text.data()) - first_) << 32 | index_;
    if (address(text.data()) - first_ > first_size_) [[unlikely]] {
      location = (address(text.data()) - second_) << 32 | (index_ + 1);
    }
    const layout& keep = layouts[std::min(text.size(), text_view::max_inline + 1)];
    const std::uint64_t head = (load_unaligned<std::uint64_t>(text.data() - 4) & keep.head) | text.size();
    const std::uint64_t tail =
        (load_unaligned<std::uint64_t>(text.data() + 4) & keep.tail) | (location & keep.location);
    std::memcpy(&view, &head, sizeof head);
    std::memcpy(&view.block_index, &tail, sizeof tail);
    return true;
  }

  [[nodiscard]] static profile seen() { return {}; }

 private:
  // Which bits of a view come from the text's first 4 bytes, from its next 8, and from its location.
  struct alignas(32) layout {
    std::uint64_t head, tail, location;
  };

  static constexpr auto layouts = [] {
    const auto low_bytes = [](std::size_t count) { return count >= 8 ? ~0ULL : (1ULL << (8 * count)) - 1; };
    std::array<layout, text_view::max_inline + 2> all{};
    for (std::size_t size = 0; size <= text_view::max_inline; ++size) {
      all[size] = {low_bytes(size) << 32, size > 4 ? low_bytes(size - 4) : 0, 0};
    }
    all.back() = {~0ULL << 32, 0, ~0ULL};
    return all;
  }();

  static std::uintptr_t address(const char* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

  std::uint32_t index_;
  std::uintptr_t first_;
  std::size_t first_size_;
  std::uintptr_t second_;
};

}  // namespace streamload::detail
