#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <streamload/core/error.hpp>

namespace streamload::detail {

/// Takes one UTF-8 character off the front of `text`. Such characters compare in code point order.
inline std::string_view take_character(std::string_view& text) {
  const auto lead = static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(text.front())));
  std::size_t size = 1;
  while (size < std::min(lead, text.size()) && (text[size] & 0xC0) == 0x80) ++size;
  const std::string_view character = text.substr(0, size);
  text.remove_prefix(size);
  return character;
}

/// One state of a glob's automaton.
struct glob_token {
  enum class kind : std::uint8_t {
    literal,
    one_of,         ///< `?` or `[...]`.
    star,           ///< `*`.
    folders,        ///< `**/`, at the start of a name.
    inside_folder,  ///< `**/`, within a name. It follows `folders`.
    end,
  };

  kind what;
  std::string character{};
  std::vector<std::pair<std::string, std::string>> ranges{};
  bool negated = false;

  [[nodiscard]] bool lists(std::string_view c) const {
    return negated !=
           std::ranges::any_of(ranges, [&](const auto& r) { return r.first <= c && c <= r.second; });
  }
};

/// Every pattern that the `{a,b}` groups in `pattern` stand for. Braces without a comma are text.
inline void expand_braces(std::string_view pattern, std::vector<std::string>& expanded) {
  constexpr std::size_t max_alternatives = 10'000;
  std::vector<std::vector<std::size_t>> open;  // For each open group: its brace, then its commas.
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '\\') {
      ++i;
    } else if (pattern[i] == '{') {
      open.push_back({i});
    } else if (pattern[i] == ',' && !open.empty()) {
      open.back().push_back(i);
    } else if (pattern[i] == '}' && !open.empty()) {
      std::vector<std::size_t> marks = std::move(open.back());
      open.pop_back();
      if (marks.size() == 1) continue;
      marks.push_back(i);
      for (std::size_t k = 1; k < marks.size(); ++k) {
        const std::string_view choice = pattern.substr(marks[k - 1] + 1, marks[k] - marks[k - 1] - 1);
        expand_braces(fmt::format("{}{}{}", pattern.substr(0, marks[0]), choice, pattern.substr(i + 1)),
                      expanded);
      }
      return;
    }
  }
  if (expanded.size() == max_alternatives) {
    throw error(error_kind::limit, fmt::format("the glob has more than {} alternatives", max_alternatives));
  }
  expanded.emplace_back(pattern);
}

/// Reads the inside of `[...]`.
inline glob_token read_character_class(std::string_view members) {
  glob_token token{.what = glob_token::kind::one_of};
  token.negated = members.size() > 1 && (members.front() == '!' || members.front() == '^');
  members.remove_prefix(token.negated ? 1 : 0);
  while (!members.empty()) {
    const std::string_view low = take_character(members);
    const bool is_range = members.size() > 1 && members.front() == '-';
    members.remove_prefix(is_range ? 1 : 0);
    token.ranges.emplace_back(low, is_range ? take_character(members) : low);
  }
  return token;
}

/// Appends the tokens of a pattern that has no groups left, and an `end`.
inline void tokenize_glob(std::string_view pattern, std::vector<glob_token>& tokens) {
  using enum glob_token::kind;
  for (bool starts_name = true; !pattern.empty();) {
    if (starts_name && pattern.starts_with("**")) {
      tokens.insert(tokens.end(), {{folders}, {inside_folder}});
      // `**.csv` is taken as `**/*.csv`.
      pattern.remove_prefix(pattern.starts_with("**/") && pattern.size() > 3 ? 3 : 1);
      if (pattern == "*/") pattern.remove_suffix(1);
      continue;
    }
    std::string_view character = take_character(pattern);
    const std::size_t close = character == "[" ? pattern.find(']', 1) : pattern.npos;
    if (character == "*") {
      tokens.push_back({star});
    } else if (character == "?") {
      tokens.push_back({.what = one_of, .negated = true});
    } else if (close != pattern.npos) {
      tokens.push_back(read_character_class(pattern.substr(0, close)));
      pattern.remove_prefix(close + 1);
    } else {
      if (character == "\\" && !pattern.empty()) character = take_character(pattern);
      tokens.push_back({literal, std::string(character)});
    }
    starts_name = character == "/";
  }
  tokens.push_back({end});
}

}  // namespace streamload::detail
