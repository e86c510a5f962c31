#include <memory>
#include <stdexcept>

#include "support/gzip.hpp"

#define ZLIB_CONST
#include <zlib.h>

namespace support {

std::string gzip(std::string_view bytes, int level) {
  constexpr int gzip_framing = 16;
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, MAX_WBITS + gzip_framing, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    throw std::runtime_error("zlib cannot start at level " + std::to_string(level));
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> cleanup(&stream, deflateEnd);

  std::string member(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(member.data());
  stream.avail_out = static_cast<uInt>(member.size());
  if (deflate(&stream, Z_FINISH) != Z_STREAM_END || stream.total_in != bytes.size()) {
    throw std::runtime_error("zlib did not compress the whole input");
  }
  member.resize(stream.total_out);
  return member;
}

}  // namespace support
