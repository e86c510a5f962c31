#pragma once

#include <random>
#include <string>
#include <string_view>

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <streamload/core/error.hpp>

namespace streamload {

/// The raw SHA-256 digest of `text`.
inline std::string sha256(std::string_view text) {
  std::string digest(32, '\0');
  if (EVP_Digest(text.data(), text.size(), reinterpret_cast<unsigned char*>(digest.data()), nullptr,
                 EVP_sha256(), nullptr) != 1) {
    throw error(error_kind::system, "OpenSSL cannot compute SHA-256");
  }
  return digest;
}

/// The raw HMAC-SHA256 of `text`.
inline std::string hmac_sha256(std::string_view key, std::string_view text) {
  std::string digest(32, '\0');
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(text.data()), text.size(),
           reinterpret_cast<unsigned char*>(digest.data()), nullptr) == nullptr) {
    throw error(error_kind::system, "OpenSSL cannot compute HMAC-SHA256");
  }
  return digest;
}

/// 32 hexadecimal digits that nobody else will come up with.
inline std::string random_mark() {
  std::random_device entropy;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", entropy(), entropy(), entropy(), entropy());
}

}  // namespace streamload
