#pragma once

#include <atomic>
#include <cstdint>

#include <streamload/core/notices.hpp>

namespace streamload {

/// What a run has done so far. Any thread may read these while it goes on.
struct counters {
  std::atomic<std::uint64_t> objects_listed = 0;
  std::atomic<std::uint64_t> objects_skipped = 0;  ///< Listed, and passed over.
  std::atomic<std::uint64_t> bytes_expected = 0;   ///< The stored size of everything known to be ahead.
  std::atomic<std::uint64_t> bytes_fetched = 0;
  std::atomic<std::uint64_t> bytes_copied = 0;  ///< After decryption or inflation.
  std::atomic<std::uint64_t> rows_parsed = 0;
  notice_board notices;
};

}  // namespace streamload
