#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>

#include <streamload/core/block.hpp>
#include <streamload/core/object.hpp>

namespace streamload::detail::pq {

/// What libparquet takes for the file: the ranges that have been fetched. So it never does any I/O.
class fetched_ranges final : public ::arrow::io::RandomAccessFile {
 public:
  /// `blocks` hold `ranges`, which are in order and apart.
  fetched_ranges(std::uint64_t file_size, std::vector<byte_range> ranges, std::vector<block> blocks)
      : size_(static_cast<std::int64_t>(file_size)), ranges_(std::move(ranges)), blocks_(std::move(blocks)) {}

  using RandomAccessFile::ReadAt;

  /// The buffer is valid as long as this.
  ::arrow::Result<std::shared_ptr<::arrow::Buffer>> ReadAt(std::int64_t position,
                                                           std::int64_t size) override {
    const byte_range wanted{static_cast<std::uint64_t>(position), static_cast<std::uint64_t>(size)};
    const auto after = std::ranges::upper_bound(ranges_, wanted.offset, {}, &byte_range::offset);
    if (after != ranges_.begin()) {
      const auto index = static_cast<std::size_t>(after - ranges_.begin() - 1);
      const block& held = blocks_[index];
      const std::uint64_t skipped = wanted.offset - ranges_[index].offset;
      if (skipped <= held.size() && wanted.size <= held.size() - skipped) {
        return std::make_shared<::arrow::Buffer>(held.view().substr(skipped, wanted.size));
      }
    }
    return ::arrow::Status::Invalid("a page lies outside its column chunk");
  }

  ::arrow::Result<std::shared_ptr<::arrow::Buffer>> Read(std::int64_t size) override {
    auto bytes = ReadAt(position_, size);
    if (bytes.ok()) position_ += size;
    return bytes;
  }

  ::arrow::Result<std::int64_t> Read(std::int64_t size, void* out) override {
    const auto bytes = Read(size);
    if (!bytes.ok()) return bytes.status();
    std::memcpy(out, (*bytes)->data(), static_cast<std::size_t>(size));
    return size;
  }

  ::arrow::Status Seek(std::int64_t position) override {
    position_ = position;
    return ::arrow::Status::OK();
  }

  ::arrow::Result<std::int64_t> Tell() const override { return position_; }
  ::arrow::Result<std::int64_t> GetSize() override { return size_; }
  ::arrow::Status Close() override { return ::arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  std::int64_t size_;
  std::int64_t position_ = 0;
  std::vector<byte_range> ranges_;
  std::vector<block> blocks_;
};

}  // namespace streamload::detail::pq
