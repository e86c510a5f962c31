#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <simdjson.h>

#include <streamload/core/error.hpp>
#include <streamload/format/json/keys.hpp>
#include <streamload/format/json/tokens.hpp>
#include <streamload/table/cells.hpp>

namespace streamload::detail {

inline constexpr std::size_t max_json_depth = 1024;

/// One value of a record.
struct json_leaf {
  enum kind : std::uint8_t { null = 0, string = 1, number = 2, boolean = 4, nested = 8 };
  static constexpr std::uint32_t as_written = ~0U;

  json_key* key;
  cell place;               ///< A string's is inside its quotes.
  std::uint32_t rewritten;  ///< The size of its text without escapes or spaces, if that is in the shadow.
  kind what;
};

/// Checks all of a record, and says where its values are. It converts none of them.
class json_walker {
 public:
  /// Where a record lies. Rewritten text goes into `shadow`, at the offset that it has in `text`.
  struct memory {
    const char* text;
    char* shadow;
  };

  explicit json_walker(bool flattens) : flattens_(flattens) {}

  /// Gives the reason if the record is bad. Otherwise its `leaves()` are good until the next call.
  std::string walk(const memory& in, cell record) {
    in_ = in;
    ++record_;
    leaves_.clear();
    if (in.text[record.begin] != '{') return "a record must be a JSON object";
    const simdjson::error_code failure = tokens_.index({in.text + record.begin, record.size()});
    if (failure == simdjson::UTF8_ERROR)
      return "it is not UTF-8; name the file's encoding, as in #encoding=cp1252";
    if (!failure && walk_object(tokens_.begin(), keys_.root(), 1) == tokens_.end()) return {};
    return reason_.empty() ? "it is not valid JSON" : std::exchange(reason_, {});
  }

  [[nodiscard]] std::span<const json_leaf> leaves() const { return leaves_; }

 private:
  // What takes the first token of a value gives the one after its last, or null if it is bad.
  using token = json_tokens::token;

  [[gnu::cold]] token refuse_depth() {
    reason_ = fmt::format("it is nested more than {} deep", max_json_depth);
    return nullptr;
  }

  [[gnu::cold]] token refuse(std::string_view before, std::string_view text, std::string_view after) {
    reason_ = fmt::format("{}{}{}", before, excerpt(text, 60), after);
    return nullptr;
  }

  std::optional<std::string_view> unescaped(token at) {
    const std::optional<std::string_view> text = tokens_.unescaped(at);
    if (!text) reason_ = "a string has an unknown escape, or half of a surrogate pair";
    return text;
  }

  [[nodiscard]] bool is_key(token at) const {
    return tokens_.first_byte(at) == '"' && tokens_.first_byte(at + 1) == ':';
  }

  token walk_object(token at, json_key& parent, std::size_t depth) {
    if (depth > max_json_depth) return refuse_depth();
    if (tokens_.first_byte(++at) == '}') return at + 1;
    for (json_key** expected = &parent.first; is_key(at); ++at) {
      if (*expected == nullptr || !(*expected)->is_at(tokens_.start_of(at) + 1, tokens_.start_of(at + 1)))
          [[unlikely]] {
        *expected = look_up(at, parent);
        if (*expected == nullptr) break;
      }
      json_key& key = **expected;
      if (std::exchange(key.last_record, record_) == record_) [[unlikely]]
        return refuse("it has the key ", key.name, " twice");
      at = walk_member(at + 2, key, depth);
      if (at == nullptr || tokens_.first_byte(at) != ',') return past('}', at);
      expected = &key.next;
    }
    return nullptr;
  }

  [[nodiscard]] token past(char closer, token at) const {
    return at != nullptr && tokens_.first_byte(at) == closer ? at + 1 : nullptr;
  }

  json_key* look_up(token at, json_key& parent) {
    const std::string_view quoted = tokens_.text_of(at);
    json_key*& hint = keys_.hint_for(parent, quoted.substr(1));
    if (hint != nullptr && hint->parent == &parent &&
        hint->is_at(quoted.data() + 1, tokens_.start_of(at + 1)))
      return hint;
    const auto name = tokens_.has_escapes(at) ? unescaped(at) : quoted.substr(1, quoted.size() - 2);
    if (keys_.size() > 10 * max_columns)
      throw error(error_kind::limit, fmt::format("the input has more than {} columns", max_columns));
    return hint = name ? &keys_.child(parent, *name) : nullptr;
  }

  [[gnu::always_inline]] token walk_member(token at, json_key& key, std::size_t depth) {
    const char first = tokens_.first_byte(at);
    if (first == '{' && flattens_) return walk_object(at, key, depth + 1);
    json_leaf& leaf = leaves_.emplace_back();
    leaf.key = &key;
    leaf.rewritten = json_leaf::as_written;
    if (first == '"') return read_string(at, leaf);
    return first == '{' || first == '[' ? read_nested(at, depth, leaf) : read_literal(at, leaf);
  }

  [[nodiscard]] cell place_of(std::string_view part) const {
    const auto begin = static_cast<std::uint32_t>(part.data() - in_.text);
    return {begin, begin + static_cast<std::uint32_t>(part.size())};
  }

  [[gnu::always_inline]] token read_string(token at, json_leaf& leaf) {
    const cell quoted = place_of(tokens_.text_of(at));
    leaf.what = json_leaf::string;
    leaf.place = {quoted.begin + 1, quoted.end - 1};
    if (!tokens_.has_escapes(at)) [[likely]]
      return at + 1;
    const std::optional<std::string_view> text = unescaped(at);
    if (!text) return nullptr;
    leaf.rewritten = static_cast<std::uint32_t>(text->copy(in_.shadow + leaf.place.begin, text->size()));
    return at + 1;
  }

  [[gnu::always_inline]] token read_literal(token at, json_leaf& leaf) {
    if (at + 1 == tokens_.end()) return nullptr;
    const std::string_view text = tokens_.text_of(at);
    leaf.place = place_of(text);
    leaf.what = text.front() <= '9'   ? json_leaf::number
                : text.front() == 'n' ? json_leaf::null
                                      : json_leaf::boolean;
    const bool is_valid = leaf.what == json_leaf::number ? is_json_number(text) : is_json_word(text);
    return is_valid ? at + 1 : refuse("", text, " is not a JSON value");
  }

  // Keeps it without its spaces, so that pretty-printing makes no difference.
  token read_nested(token at, std::size_t depth, json_leaf& leaf) {
    const token next = check(at, depth + 1);
    if (next == nullptr) return nullptr;
    const std::string_view text(tokens_.start_of(at), tokens_.start_of(next - 1) + 1);
    leaf.place = place_of(text);
    leaf.what = json_leaf::nested;
    ++at;
    while (at != next && !tokens_.follows_space(at)) ++at;
    if (at == next) return next;
    std::size_t size = 0;
    if (simdjson::minify(text.data(), text.size(), in_.shadow + leaf.place.begin, size)) return nullptr;
    leaf.rewritten = static_cast<std::uint32_t>(size);
    return next;
  }

  token check(token at, std::size_t depth) {
    const char first = tokens_.first_byte(at);
    if (first == '"') return !tokens_.has_escapes(at) || unescaped(at) ? at + 1 : nullptr;
    if (json_leaf ignored{}; first != '{' && first != '[') return read_literal(at, ignored);
    if (depth > max_json_depth) return refuse_depth();
    const char closer = first == '{' ? '}' : ']';
    if (tokens_.first_byte(at + 1) == closer) return at + 2;
    do {
      ++at;
      if (first == '{' && (!is_key(at) || check(at, depth) == nullptr)) return nullptr;
      at = check(first == '{' ? at + 2 : at, depth + 1);
    } while (at != nullptr && tokens_.first_byte(at) == ',');
    return past(closer, at);
  }

  bool flattens_;
  json_tokens tokens_;
  json_keys keys_;
  memory in_{};
  std::uint64_t record_ = 0;
  std::vector<json_leaf> leaves_;
  std::string reason_;
};

}  // namespace streamload::detail
