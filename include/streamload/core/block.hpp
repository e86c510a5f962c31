#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include <streamload/core/block_pool.hpp>

namespace streamload {

/// How many bytes the library's operators put in a block: enough to repay a system call and a
/// hand-over, and few enough to stay in cache.
inline constexpr std::size_t preferred_block_bytes = std::size_t{512} << 10;

/// Immutable bytes. Copies and slices share them, and the last to go returns them to the pool.
///
/// `padding` bytes of no particular value can be read before and after any block that is not empty, so
/// vector code needs no special case for the ends.
class block {
 public:
  static constexpr std::size_t padding = detail::block_pool::padding;

  block() = default;

  static block copy_of(std::string_view bytes);

  [[nodiscard]] const char* data() const noexcept { return data_.get(); }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] std::string_view view() const noexcept { return {data(), size_}; }

  /// The memory that this block keeps in use.
  [[nodiscard]] std::size_t footprint() const noexcept { return capacity_; }

  /// As `std::string_view::substr`, for an `offset` within the block.
  [[nodiscard]] block slice(std::size_t offset, std::size_t size = std::string_view::npos) const {
    return {std::shared_ptr<const char>(data_, data() + offset), std::min(size, size_ - offset), capacity_};
  }

 private:
  friend class buffer;
  block(std::shared_ptr<const char> data, std::size_t size, std::size_t capacity)
      : data_(std::move(data)), size_(size), capacity_(capacity) {}

  std::shared_ptr<const char> data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// Uninitialised memory from the pool, to be filled and then frozen into a block. Its padding may be written.
class buffer {
 public:
  buffer() : buffer(nullptr, 0, 0) {}
  explicit buffer(std::size_t size) : buffer(size, detail::block_pool::capacity_for(size)) {}

  [[nodiscard]] char* data() const noexcept { return data_.get(); }
  [[nodiscard]] std::size_t size() const noexcept { return data_ ? size_ : 0; }
  [[nodiscard]] std::span<char> span() const noexcept { return {data(), size()}; }

  /// The memory as an array of `T`.
  template <class T>
  [[nodiscard]] T* as() const noexcept {
    return reinterpret_cast<T*>(data());
  }

  /// The first `size` bytes, as a block.
  [[nodiscard]] block freeze(std::size_t size) && {
    const std::size_t capacity = data_.get_deleter().capacity;
    return {std::move(data_), size, capacity};
  }

 private:
  struct back_to_pool {
    std::size_t capacity;
    void operator()(char* data) const { detail::block_pool::shared().release(data, capacity); }
  };

  buffer(std::size_t size, std::size_t capacity)
      : buffer(detail::block_pool::shared().allocate(capacity), size, capacity) {}
  buffer(char* data, std::size_t size, std::size_t capacity) : data_(data, {capacity}), size_(size) {}

  std::unique_ptr<char, back_to_pool> data_;
  std::size_t size_;
};

inline block block::copy_of(std::string_view bytes) {
  buffer copy(bytes.size());
  std::ranges::copy(bytes, copy.data());
  return std::move(copy).freeze(bytes.size());
}

}  // namespace streamload
