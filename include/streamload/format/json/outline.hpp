#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <streamload/core/error.hpp>

namespace streamload::detail {

constexpr bool is_json_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

/// The grammar around the records: one after another, in an array, or in one that `record_path` leads to.
/// It sees only the first byte of each value.
class json_outline {
 public:
  enum class token : std::uint8_t { punctuation, record, key, other_value };

  explicit json_outline(std::string_view record_path) {
    while (!record_path.empty()) {
      record_path.remove_prefix(std::min(
          path_.emplace_back(record_path.substr(0, record_path.find('.'))).size() + 1, record_path.size()));
    }
  }

  /// Says what the next byte, other than a space, is the start of. Throws if it cannot be there.
  token next(char c) {
    switch (state_) {
      case state::top:
        if (c == (path_.empty() ? '[' : '{'))
          return path_.empty() ? go(state::first_element) : open_wrapper();
        return path_.empty() ? value(c, token::record, state::top)
                             : throw unexpected(c, "the object that holds record_path");
      case state::first_element:
        if (c == ']') return go(depth_ == 0 ? state::top : state::after_member);
        [[fallthrough]];
      case state::element: return value(c, token::record, state::after_element);
      case state::after_element:
        if (c == ']') return go(depth_ == 0 ? state::top : state::after_member);
        return c == ',' ? go(state::element) : throw unexpected(c, "a comma or ]");
      case state::first_key:
        if (c == '}') return close_wrapper();
        [[fallthrough]];
      case state::key: return c == '"' ? value(c, token::key, state::colon) : throw unexpected(c, "a key");
      case state::colon: return c == ':' ? go(state::member) : throw unexpected(c, "a colon");
      case state::member: return member(c);
      case state::after_member:
        if (c == '}') return close_wrapper();
        return c == ',' ? go(state::key) : throw unexpected(c, "a comma or }");
    }
    return token::punctuation;
  }

  /// Takes the text of a `key` token, quotes and all.
  void set_key(std::string_view quoted) {
    is_on_path_ = quoted.substr(1, quoted.size() - 2) == path_[depth_ - 1];
    if (keys_.size() < 8) keys_.push_back(printable(quoted.substr(0, 60)));
  }

  [[nodiscard]] bool may_end() const { return state_ == state::top; }

 private:
  enum class state : std::uint8_t {
    top,
    first_element,
    element,
    after_element,
    first_key,
    key,
    colon,
    member,
    after_member
  };

  static error unexpected(char c, std::string_view wanted) {
    return {error_kind::bad_data,
            fmt::format("this is not valid JSON: {} is where {} should be", excerpt({&c, 1}), wanted)};
  }

  token go(state next) {
    state_ = next;
    return token::punctuation;
  }

  token value(char c, token kind, state after) {
    if (std::string_view(",:]}").find(c) != std::string_view::npos) throw unexpected(c, "a value");
    state_ = after;
    return kind;
  }

  token member(char c) {
    if (is_on_path_ && depth_ < path_.size() && c == '{') return open_wrapper();
    if (!is_on_path_ || depth_ < path_.size()) return value(c, token::other_value, state::after_member);
    has_found_path_ = true;
    if (c == '[') return go(state::first_element);
    return value(c, c == 'n' ? token::other_value : token::record, state::after_member);
  }

  token open_wrapper() {
    ++depth_;
    return go(state::first_key);
  }

  token close_wrapper() {
    if (--depth_ != 0) return go(state::after_member);
    if (!std::exchange(has_found_path_, false)) {
      throw error(error_kind::bad_data,
                  fmt::format("nothing is at record_path; the keys here include {}", fmt::join(keys_, ", ")));
    }
    keys_.clear();
    return go(state::top);
  }

  std::vector<std::string> path_;
  state state_ = state::top;
  std::size_t depth_ = 0;  // Of the objects on the way to the records.
  bool is_on_path_ = false;
  bool has_found_path_ = false;
  std::vector<std::string> keys_;
};

}  // namespace streamload::detail
