#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <streamload/core/body.hpp>
#include <streamload/core/merge.hpp>
#include <streamload/format/parquet/failure.hpp>
#include <streamload/format/parquet/reservation.hpp>
#include <streamload/table/number.hpp>

namespace streamload::detail::pq {

/// The bytes of one Parquet file. Its end is kept in memory, and the rest is fetched when it is asked for.
class stored_file {
 public:
  explicit stored_file(body input) : input_(std::move(input)), size_(input_.object.size) {}

  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

  /// Fetches the file's end; or all of it, if it is small or is stored inside something else, such as gzip.
  task<> open() {
    const std::uint64_t wanted = size_ <= small_file_bytes ? size_ : tail_bytes;
    const byte_range end{size_ - wanted, wanted};
    tail_ = co_await read(end);
    const bool may_be_plain = tail_.size() < size_ || tail_.view().starts_with(magic);
    if (size_ != 0 && !(may_be_plain && tail_.view().ends_with(magic))) co_await unwrap();
    input_.blocks = {};
  }

  /// The footer's Thrift.
  [[nodiscard]] task<block> read_footer() const {
    if (size_ < magic.size() + trailer_bytes) throw cut_short();
    const std::uint64_t length = load_unaligned<std::uint32_t>(tail_.data() + tail_.size() - trailer_bytes);
    if (length > size_ - trailer_bytes - magic.size()) throw corrupt("its footer is longer than the file");
    if (length > max_footer_bytes) throw error(error_kind::limit, "the Parquet footer is over 256 MiB");
    return read({size_ - trailer_bytes - length, length});
  }

  /// A block for each of `ranges`, which lie within the file. Several are fetched at once.
  [[nodiscard]] task<std::vector<block>> read_all(std::vector<byte_range> ranges) const {
    return collect(merge(jobs_for(std::move(ranges)), {.width = max_requests, .ordered = true}));
  }

 private:
  static constexpr std::string_view magic = "PAR1";
  static constexpr std::string_view encrypted_magic = "PARE";
  static constexpr std::size_t trailer_bytes = 8;  // The footer's length, and the magic.
  static constexpr std::size_t small_file_bytes = std::size_t{1} << 20;
  static constexpr std::size_t tail_bytes = std::size_t{64} << 10;
  static constexpr std::size_t max_footer_bytes = std::size_t{256} << 20;
  static constexpr std::size_t max_unwrapped_bytes = std::size_t{1} << 30;
  static constexpr std::size_t max_requests = 8;

  static error cut_short() {
    return {error_kind::bad_data, "the Parquet file is cut short: it does not end in a footer"};
  }

  static void check_start(std::string_view start) {
    if (start == encrypted_magic) throw encrypted();
    if (start != magic)
      throw error(error_kind::bad_data, "it is not Parquet: it starts with " + excerpt(start));
  }

  // Fetches only the part that lies before the tail.
  [[nodiscard]] task<block> read(byte_range range) const {
    const std::uint64_t tail_start = size_ - tail_.size();
    if (range.size == 0) co_return block();
    if (range.offset >= tail_start) co_return tail_.slice(range.offset - tail_start, range.size);
    const std::uint64_t missing = std::min(range.size, tail_start - range.offset);
    stream<block> pieces = input_.read({range.offset, missing});
    buffer whole(range.size);
    std::size_t filled = 0;
    for (;;) {
      const auto piece = co_await pieces.next();
      if (!piece) break;
      if (piece->size() <= missing - std::min(filled, missing))
        std::ranges::copy(piece->view(), whole.data() + filled);
      filled += piece->size();
    }
    if (filled != missing)
      throw error(error_kind::store, "a range came with another size than was asked for");
    std::copy_n(tail_.data(), range.size - missing, whole.data() + missing);
    co_return std::move(whole).freeze(range.size);
  }

  [[nodiscard]] stream<block> one_range(byte_range range) const {
    block bytes = co_await read(range);
    co_yield std::move(bytes);
  }

  [[nodiscard]] stream<job<block>> jobs_for(std::vector<byte_range> ranges) const {
    for (const byte_range range : ranges) {
      job<block> fetching{one_range(range)};
      co_yield std::move(fetching);
    }
  }

  // The stored bytes are not the file, so all that the earlier stages make of them has to be kept.
  task<> unwrap() {
    const byte_range front{0, std::min<std::uint64_t>(size_, magic.size())};
    const block stored_start = co_await read(front);
    if (stored_start.view() == magic) throw cut_short();
    std::vector<block> pieces = co_await gather();
    size_ = unwrapped_.bytes();
    tail_ = joined(std::move(pieces), size_);
    if (size_ != 0 && !tail_.view().ends_with(magic)) throw cut_short();
  }

  task<std::vector<block>> gather() {
    std::vector<block> pieces;
    std::string start;
    for (;;) {
      auto piece = co_await input_.blocks.next();
      if (!piece) break;
      start += piece->view().substr(0, magic.size() - start.size());
      if (start.size() == magic.size()) check_start(start);
      unwrapped_.add(piece->size());
      if (unwrapped_.bytes() > max_unwrapped_bytes) {
        throw error(error_kind::limit,
                    "Parquet inside a compressed object is held in memory, and this is over 1 GiB; store it "
                    "as it is");
      }
      pieces.push_back(std::move(*piece));
    }
    if (!start.empty()) check_start(start);
    co_return std::move(pieces);
  }

  // Each piece goes as soon as it is copied, so the bytes are never held twice.
  static block joined(std::vector<block> pieces, std::size_t size) {
    buffer whole(size);
    char* end = whole.data();
    for (block& piece : pieces) {
      end = std::ranges::copy(piece.view(), end).out;
      piece = {};
    }
    return std::move(whole).freeze(size);
  }

  body input_;
  std::uint64_t size_;
  block tail_;
  reservation unwrapped_;
};

}  // namespace streamload::detail::pq
