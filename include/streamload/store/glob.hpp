#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <streamload/core/error.hpp>
#include <streamload/store/glob_syntax.hpp>
#include <streamload/store/policy.hpp>

namespace streamload {

/// A pattern for keys: `*`, `?`, `[a-z]`, `{a,b}`, and `**/` for any number of folders. A backslash makes the
/// next character plain. All the ways to match are followed at once, so no pattern takes exponential time.
class glob {
 public:
  static constexpr std::size_t max_pattern_bytes = 16 << 10;

  explicit glob(std::string_view pattern) {
    if (pattern.size() > max_pattern_bytes) throw error(error_kind::limit, "the glob is longer than 16 KiB");
    std::vector<std::string> alternatives;
    detail::expand_braces(pattern, alternatives);
    for (const std::string& alternative : alternatives) {
      const std::size_t first = tokens_.size();
      detail::tokenize_glob(alternative, tokens_);
      enter(first, start_);
    }
  }

  /// The pattern that matches `key` and nothing else.
  static std::string escape(std::string_view key) {
    std::string pattern;
    for (const char c : key) {
      if (std::string_view("*?[{,}\\").find(c) != std::string_view::npos) pattern += '\\';
      pattern += c;
    }
    return pattern;
  }

  [[nodiscard]] bool matches(std::string_view key) const { return any(after(key), kind::end); }

  /// The key that the pattern spells, if it has no wildcard.
  [[nodiscard]] std::optional<std::string> plain_key() const {
    const auto is_plain = [](const detail::glob_token& token) { return token.what == kind::literal; };
    if (!std::all_of(tokens_.begin(), tokens_.end() - 1, is_plain)) return std::nullopt;
    return listing_under("")->prefix;
  }

  /// The narrowest listing that leads to every match under `folder`; none if nothing there can match.
  [[nodiscard]] std::optional<listing_query> listing_under(std::string folder) const {
    states now = after(folder);
    if (now.empty()) return std::nullopt;
    for (;;) {
      const detail::glob_token& first = tokens_[now.front()];
      const auto agrees = [&](std::size_t state) {
        return tokens_[state].what == kind::literal && tokens_[state].character == first.character;
      };
      if (!std::ranges::all_of(now, agrees)) break;
      folder += first.character;
      now = step(now, first.character);
    }
    return listing_query{.prefix = std::move(folder), .recursive = any(now, kind::folders)};
  }

 private:
  using kind = detail::glob_token::kind;
  using states = std::vector<std::size_t>;

  // Adds a state, and those that follow from its matching nothing.
  void enter(std::size_t state, states& into) const {
    for (;; state += tokens_[state].what == kind::star ? 1U : 2U) {
      into.push_back(state);
      if (tokens_[state].what != kind::star && tokens_[state].what != kind::folders) break;
    }
  }

  [[nodiscard]] states step(const states& from, std::string_view character) const {
    states next;
    const bool slash = character == "/";
    for (const std::size_t state : from) {
      const detail::glob_token& token = tokens_[state];
      if (token.what == kind::literal && token.character == character) enter(state + 1, next);
      if (token.what == kind::one_of && !slash && token.lists(character)) enter(state + 1, next);
      if (token.what == kind::star && !slash) enter(state, next);
      if (token.what == kind::folders) enter(slash ? state : state + 1, next);
      if (token.what == kind::inside_folder) enter(slash ? state - 1 : state, next);
    }
    std::ranges::sort(next);
    next.erase(std::unique(next.begin(), next.end()), next.end());
    return next;
  }

  [[nodiscard]] states after(std::string_view text) const {
    states now = start_;
    while (!text.empty() && !now.empty()) now = step(now, detail::take_character(text));
    return now;
  }

  [[nodiscard]] bool any(const states& among, kind what) const {
    return std::ranges::any_of(among, [&](std::size_t state) { return tokens_[state].what == what; });
  }

  std::vector<detail::glob_token> tokens_;
  states start_;
};

}  // namespace streamload
