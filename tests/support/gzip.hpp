#pragma once

#include <string>
#include <string_view>

namespace support {

/// One gzip member, made by zlib so that it owes nothing to the decoder under test. Level 0 stores.
std::string gzip(std::string_view bytes, int level = 6);

}  // namespace support
