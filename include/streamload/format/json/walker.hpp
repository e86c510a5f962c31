#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <simdjson.h>

#include <streamload/format/json/keys.hpp>
#include <streamload/format/json/splitter.hpp>
#include <streamload/table/cells.hpp>

namespace streamload::detail {

inline constexpr std::size_t max_json_depth = 1024;

/// Whether `text`, which something other than a digit follows, is a number as JSON allows it.
inline bool is_json_number(std::string_view text) {
  const char* at = text.data();
  const auto digits = [&at] {
    const char* const start = at;
    while (is_digit(*at)) ++at;
    return at != start;
  };
  at += *at == '-' ? 1 : 0;
  if (*at == '0') {
    ++at;
  } else if (!digits()) {
    return false;
  }
  if (*at == '.') {
    ++at;
    if (!digits()) return false;
  }
  if (to_lower(*at) == 'e') {
    at += at[1] == '+' || at[1] == '-' ? 2 : 1;
    if (!digits()) return false;
  }
  return at == text.data() + text.size();
}

/// One value of a record.
struct json_leaf {
  enum kind : std::uint8_t { null = 0, string = 1, number = 2, boolean = 4, nested = 8 };
  static constexpr std::uint32_t as_written = ~0U;

  json_key* key;
  cell place;               ///< A string's is inside its quotes.
  std::uint32_t rewritten;  ///< The size of its text without escapes or spaces, if that is in the shadow.
  kind what;
};

/// Checks all of a record with simdjson, and says where its values are. It converts none of them.
class json_walker {
 public:
  /// Where a record lies. Rewritten text goes into `shadow`, at the offset that it has in `text`.
  struct memory {
    const char* text;
    char* shadow;
    bool has_backslash;
  };

  explicit json_walker(bool flattens) : flattens_(flattens) {}

  /// Gives the reason if the record is bad. Otherwise its `leaves()` are good until the next call.
  std::string walk(const memory& in, cell record) {
    in_ = in;
    end_ = in.text + record.end;
    ++record_;
    leaves_.clear();
    reason_.clear();
    if (in.text[record.begin] != '{') return "a record must be a JSON object";
    if (record.size() > parser_.capacity() &&
        parser_.allocate(2 * std::size_t{record.size()}, max_json_depth + 8) != simdjson::SUCCESS)
      throw std::bad_alloc();

    simdjson::ondemand::object fields;
    status failure =
        parser_.iterate(in.text + record.begin, record.size(), record.size() + block::padding).get(document_);
    if (!failure) failure = document_.get_object().get(fields);
    if (!failure) failure = walk_object(fields, keys_.root(), 1);
    if (!failure && document_.current_location().error() == simdjson::SUCCESS)
      failure = simdjson::TRAILING_CONTENT;
    if (!failure || !reason_.empty()) return reason_;
    if (failure == simdjson::UTF8_ERROR)
      return "it is not UTF-8; name the file's encoding, as in #encoding=cp1252";
    if (failure == simdjson::DEPTH_ERROR)
      return fmt::format("it is nested more than {} deep", max_json_depth);
    if (failure == simdjson::STRING_ERROR)
      return "a string has an unknown escape, or half of a surrogate pair";
    return "it is not valid JSON";
  }

  [[nodiscard]] std::span<const json_leaf> leaves() const { return leaves_; }

 private:
  using status = simdjson::error_code;
  using value = simdjson::ondemand::value;

  status refuse(std::string reason) {
    reason_ = std::move(reason);
    return simdjson::TAPE_ERROR;
  }

  status walk_object(simdjson::ondemand::object fields, json_key& parent, std::size_t depth) {
    if (depth > max_json_depth) return simdjson::DEPTH_ERROR;
    json_key** expected = &parent.first;
    for (auto result : fields) {
      simdjson::ondemand::field member;
      if (const status failure = std::move(result).get(member)) return failure;
      if (*expected == nullptr || !(*expected)->is_at(member.key().raw(), end_)) [[unlikely]] {
        if (const status failure = look_up(member, parent, *expected)) return failure;
      }
      json_key& key = **expected;
      if (std::exchange(key.last_record, record_) == record_) [[unlikely]]
        return refuse("it has the key " + excerpt(key.name) + " twice");
      if (const status failure = walk_member(member.value(), key, depth)) return failure;
      expected = &key.next;
    }
    return simdjson::SUCCESS;
  }

  status look_up(simdjson::ondemand::field& member, json_key& parent, json_key*& found) {
    std::string_view name;
    if (const status failure = member.unescaped_key().get(name)) return failure;
    found = &keys_.child(parent, name);
    if (keys_.size() <= 10 * max_columns) return simdjson::SUCCESS;
    throw error(error_kind::limit, fmt::format("the input has more than {} columns", max_columns));
  }

  [[gnu::always_inline]] status walk_member(value member, json_key& key, std::size_t depth) {
    const std::string_view token = token_of(member);
    json_leaf leaf{&key, place_of(token), json_leaf::as_written, json_leaf::null};
    status failure = simdjson::SUCCESS;
    if (token.front() == '"') {
      failure = read_string(member, token, leaf);
    } else if (token.front() == '{' && flattens_) {
      simdjson::ondemand::object fields;
      failure = member.get_object().get(fields);
      return failure ? failure : walk_object(fields, key, depth + 1);
    } else if (token.front() == '{' || token.front() == '[') {
      failure = read_nested(member, depth, leaf);
    } else {
      failure = read_literal(token, leaf.what);
    }
    leaves_.push_back(leaf);
    return failure;
  }

  static std::string_view token_of(value& member) {
    std::string_view token = member.raw_json_token();
    while (token.size() > 1 && token.back() <= ' ' && is_json_space(token.back())) token.remove_suffix(1);
    return token;
  }

  [[nodiscard]] cell place_of(std::string_view part) const {
    const auto begin = static_cast<std::uint32_t>(part.data() - in_.text);
    return {begin, begin + static_cast<std::uint32_t>(part.size())};
  }

  [[gnu::always_inline]] status read_string(value member, std::string_view token, json_leaf& leaf) const {
    leaf.what = json_leaf::string;
    leaf.place = {leaf.place.begin + 1, leaf.place.end - 1};
    if (!in_.has_backslash || token.find('\\') == token.npos) return member.get_raw_json_string().error();
    std::string_view text;
    if (const status failure = member.get_string().get(text)) return failure;
    leaf.rewritten = static_cast<std::uint32_t>(text.copy(in_.shadow + leaf.place.begin, text.size()));
    return simdjson::SUCCESS;
  }

  [[gnu::always_inline]] status read_literal(std::string_view token, json_leaf::kind& what) {
    if (token == "null") return simdjson::SUCCESS;
    what = token == "true" || token == "false" ? json_leaf::boolean : json_leaf::number;
    return what == json_leaf::boolean || is_json_number(token) ? simdjson::SUCCESS : refuse_literal(token);
  }

  [[gnu::noinline]] status refuse_literal(std::string_view token) {
    return refuse(excerpt(token, 40) + " is not a JSON value");
  }

  // Keeps it without its spaces, so that pretty-printing makes no difference.
  status read_nested(value member, std::size_t depth, json_leaf& leaf) {
    const char* next = nullptr;
    if (const status failure = check(member, depth + 1)) return failure;
    if (const status failure = document_.current_location().get(next)) return failure;
    const std::string_view text = without_json_space({in_.text + leaf.place.begin, next});
    leaf.place = place_of(text);
    leaf.what = json_leaf::nested;
    if (std::ranges::none_of(text, is_json_space)) return simdjson::SUCCESS;
    std::size_t size = 0;
    const status failure = simdjson::minify(text.data(), text.size(), in_.shadow + leaf.place.begin, size);
    if (size != text.size()) leaf.rewritten = static_cast<std::uint32_t>(size);
    return failure;
  }

  // simdjson checks only what it is asked to read.
  status check(value member, std::size_t depth) {
    const std::string_view token = token_of(member);
    json_leaf::kind ignored{};
    if (token.front() == '"')
      return in_.has_backslash ? member.get_string().error() : member.get_raw_json_string().error();
    if (token.front() != '{' && token.front() != '[') return read_literal(token, ignored);
    if (depth > max_json_depth) return simdjson::DEPTH_ERROR;
    return token.front() == '{' ? check_object(member, depth) : check_array(member, depth);
  }

  status check_object(value member, std::size_t depth) {
    simdjson::ondemand::object fields;
    if (const status failure = member.get_object().get(fields)) return failure;
    for (auto result : fields) {
      simdjson::ondemand::field each;
      status failure = std::move(result).get(each);
      if (!failure && in_.has_backslash) failure = each.unescaped_key().error();
      if (!failure) failure = check(each.value(), depth + 1);
      if (failure) return failure;
    }
    return simdjson::SUCCESS;
  }

  status check_array(value member, std::size_t depth) {
    simdjson::ondemand::array items;
    if (const status failure = member.get_array().get(items)) return failure;
    for (auto result : items) {
      value each;
      status failure = result.get(each);
      if (!failure) failure = check(each, depth + 1);
      if (failure) return failure;
    }
    return simdjson::SUCCESS;
  }

  bool flattens_;
  simdjson::ondemand::parser parser_;
  simdjson::ondemand::document document_;
  json_keys keys_;
  memory in_{};
  const char* end_ = nullptr;
  std::uint64_t record_ = 0;
  std::vector<json_leaf> leaves_;
  std::string reason_;
};

}  // namespace streamload::detail
