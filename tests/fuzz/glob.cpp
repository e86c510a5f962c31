// A pattern and a key, on two lines: no listing leaves out a match, and an escaped key matches only itself.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <streamload/store/glob.hpp>

#include "fuzz/fuzz.hpp"

namespace {

void require_listed(const sl::glob& pattern, std::string_view key) {
  for (std::size_t size = 0; size <= key.size(); ++size) {
    if (size != 0 && key[size - 1] != '/') continue;
    const auto listing = pattern.listing_under(std::string(key.substr(0, size)));
    fuzz::require(listing && key.starts_with(listing->prefix));
  }
}

}  // namespace

void fuzz::test(std::string_view input) {
  const std::string_view written = take_line(input);
  const std::string_view key = input;
  const sl::glob exact(sl::glob::escape(key));
  require(exact.matches(key) && exact.plain_key() == key && exact.matches(written) == (written == key));

  std::optional<sl::glob> pattern;
  try {
    pattern.emplace(written);
  } catch (const sl::error& failure) {
    return require(failure.kind() == sl::error_kind::limit);
  }
  if (pattern->matches(key)) require_listed(*pattern, key);
  if (const auto plain = pattern->plain_key()) require(pattern->matches(key) == (*plain == key));
}
