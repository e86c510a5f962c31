// One-shot compressors. The tests that use them link these libraries through streamload.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

#include <bzlib.h>
#include <lzma.h>
#include <zstd.h>

#include "support/gzip.hpp"

namespace support {

/// One frame, with a checksum.
inline std::string zstd(const std::string& bytes) {
  std::string out(ZSTD_compressBound(bytes.size()), '\0');
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const std::size_t size = ZSTD_compress2(context.get(), out.data(), out.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw std::runtime_error("zstd did not compress");
  return out.substr(0, size);
}

inline std::string bzip2(std::string bytes) {
  std::string out(2 * bytes.size() + 600, '\0');
  auto size = static_cast<unsigned>(out.size());
  if (BZ2_bzBuffToBuffCompress(out.data(), &size, bytes.data(), static_cast<unsigned>(bytes.size()), 1, 0,
                               0) != BZ_OK)
    throw std::runtime_error("bzip2 did not compress");
  return out.substr(0, size);
}

inline std::string xz(const std::string& bytes) {
  std::string out(lzma_stream_buffer_bound(bytes.size()), '\0');
  std::size_t size = 0;
  if (lzma_easy_buffer_encode(0, LZMA_CHECK_CRC64, nullptr,
                              reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(),
                              reinterpret_cast<std::uint8_t*>(out.data()), &size, out.size()) != LZMA_OK)
    throw std::runtime_error("xz did not compress");
  return out.substr(0, size);
}

/// `format` is `gzip`, `zstd`, `bzip2` or `xz`.
inline std::string compressed(const std::string& format, const std::string& bytes) {
  return format == "gzip"    ? gzip(bytes)
         : format == "zstd"  ? zstd(bytes)
         : format == "bzip2" ? bzip2(bytes)
                             : xz(bytes);
}

}  // namespace support
