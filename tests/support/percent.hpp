#pragma once

#include <cctype>
#include <cstddef>
#include <string>
#include <string_view>

namespace support {

/// Percent-encodes all but the unreserved characters and those in `kept`.
inline std::string percent_encoded(std::string_view text, std::string_view kept = "") {
  constexpr std::string_view hex = "0123456789ABCDEF";
  constexpr std::string_view marks = "-_.~";
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte < 0x80 && std::isalnum(byte) != 0) || marks.find(c) != std::string_view::npos ||
        kept.find(c) != std::string_view::npos) {
      encoded += c;
    } else {
      encoded += {'%', hex[byte / 16], hex[byte % 16]};
    }
  }
  return encoded;
}

/// Decodes as for a form, where a `+` is a space.
inline std::string percent_decoded(const std::string& text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%') {
      decoded += static_cast<char>(std::stoi(text.substr(at + 1, 2), nullptr, 16));
      at += 2;
    } else {
      decoded += text[at] == '+' ? ' ' : text[at];
    }
  }
  return decoded;
}

}  // namespace support
