#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

#include <streamload/core/error.hpp>
#include <streamload/table/name_registry.hpp>
#include <streamload/table/number.hpp>

namespace streamload::detail {

/// A key that has been met, and those met below it. It remembers their order, as records tend to keep it.
struct json_key {
  static constexpr std::uint32_t no_column = ~0U;

  std::string name{};
  std::string path{};            ///< Its name and those above it, as `name_registry` takes them.
  std::string spelled{};         ///< The name and a closing quote; empty if it needs escapes.
  std::array<char, 16> start{};  ///< The first bytes of that.
  const json_key* parent = nullptr;
  json_key* first = nullptr;  ///< The last object under this key began with that one.
  json_key* next = nullptr;   ///< The one that last followed this.
  std::uint64_t last_record = 0;
  std::uint32_t column = no_column;
  std::unordered_map<std::string_view, json_key*> children{};

  /// Whether the text of a key, from after its opening quote, is this one.
  [[nodiscard]] bool is_at(const char* text, const char* colon) const {
    const std::size_t size = spelled.size();
    if (size - 1 >= static_cast<std::size_t>(colon - text)) return false;
    if (size > start.size()) return std::memcmp(text, spelled.data(), size) == 0;
    return (load_unaligned<uint128>(text) ^ load_unaligned<uint128>(start.data()))
               << (8 * (start.size() - size)) ==
           0;
  }
};

class json_keys {
 public:
  [[nodiscard]] json_key& root() { return keys_.front(); }
  [[nodiscard]] std::size_t size() const { return keys_.size(); }

  /// Where the key with this text, from after its opening quote, is likely to be. It need not be.
  json_key*& hint_for(const json_key& parent, std::string_view text) {
    const std::size_t ends = std::min<std::size_t>(text.size(), 8);
    const std::uint64_t head = load_unaligned<std::uint64_t>(text.data()) << (64 - 8 * ends);
    const std::uint64_t tail =
        load_unaligned<std::uint64_t>(text.data() + text.size() - 8) >> (64 - 8 * ends);
    const std::uint64_t mixed = (head ^ std::rotl(tail, 7)) + reinterpret_cast<std::uintptr_t>(&parent);
    return hints_[(mixed ^ mixed >> 29) * 0x9E37'79B9'7F4A'7C15 >> 54];
  }

  json_key& child(json_key& parent, std::string_view name) {
    if (const auto found = parent.children.find(name); found != parent.children.end()) return *found->second;
    // Each path repeats those above it, so together they can be far longer than their text.
    path_bytes_ += parent.path.size() + name.size();
    if (path_bytes_ > max_path_bytes)
      throw error(error_kind::limit, "the column names take more than 16 MiB in all");
    json_key& made = keys_.emplace_back();
    made.name = name;
    made.parent = &parent;
    made.path = &parent == &root() ? made.name : parent.path + name_registry::path_mark + made.name;
    if (name.find_first_of("\"\\") == name.npos) made.spelled = made.name + '"';
    made.spelled.copy(made.start.data(), made.start.size());
    parent.children.emplace(made.name, &made);
    return made;
  }

 private:
  static constexpr std::size_t max_path_bytes = std::size_t{16} << 20;

  std::deque<json_key> keys_{1};
  std::array<json_key*, 1024> hints_{};
  std::size_t path_bytes_ = 0;
};

}  // namespace streamload::detail
