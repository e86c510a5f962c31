#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <streamload/format/parquet/failure.hpp>

// Just enough of Thrift's compact protocol to walk a footer and to amend it.

namespace streamload::detail::pq {

enum class wire : std::uint8_t {
  stop,
  yes,
  no,
  byte,
  i16,
  i32,
  i64,
  real,
  bytes,
  list,
  set,
  map,
  record,
  uuid
};

struct thrift_field {
  std::int64_t id = 0;
  wire type = wire::stop;
};

struct thrift_list {
  std::uint64_t size;
  wire type;
};

/// Takes values from the front of some bytes. Throws if they run out.
class thrift_cursor {
 public:
  explicit thrift_cursor(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] const char* position() const noexcept { return rest_.data(); }

  /// Moves `field` on to its record's next. False at the record's end.
  bool next(thrift_field& field) {
    const unsigned head = byte();
    field.type = static_cast<wire>(head & 15);
    if (field.type == wire::stop) return false;
    field.id = head >> 4 == 0 ? static_cast<std::int16_t>(integer()) : field.id + (head >> 4);
    return true;
  }

  std::int64_t integer() {
    const std::uint64_t zigzag = varint();
    return static_cast<std::int64_t>((zigzag >> 1) ^ (0 - (zigzag & 1)));
  }

  std::string_view bytes() { return take(varint()); }

  thrift_list list() {
    const unsigned head = byte();
    return {head >> 4 == 15 ? varint() : head >> 4, static_cast<wire>(head & 15)};
  }

  /// Passes over a field's value.
  void skip(wire type, int depth = 0) {
    if (depth > max_depth) throw malformed();
    switch (type) {
      case wire::yes:
      case wire::no: return;
      case wire::byte: take(1); return;
      case wire::i16:
      case wire::i32:
      case wire::i64: varint(); return;
      case wire::real: take(8); return;
      case wire::uuid: take(16); return;
      case wire::bytes: bytes(); return;
      case wire::list:
      case wire::set:
        for (thrift_list items = list(); items.size != 0; --items.size) skip_item(items.type, depth);
        return;
      case wire::map: skip_map(depth); return;
      case wire::record:
        for (thrift_field field; next(field);) skip(field.type, depth + 1);
        return;
      default: throw malformed();
    }
  }

  static error malformed() { return corrupt("its footer is malformed"); }

 private:
  static constexpr int max_depth = 64;

  // A field's truth is in its header, but an item's takes a byte.
  void skip_item(wire type, int depth) {
    skip(type == wire::yes || type == wire::no ? wire::byte : type, depth + 1);
  }

  void skip_map(int depth) {
    std::uint64_t size = varint();
    for (const unsigned types = size == 0 ? 0 : byte(); size != 0; --size) {
      skip_item(static_cast<wire>(types >> 4), depth);
      skip_item(static_cast<wire>(types & 15), depth);
    }
  }

  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) throw malformed();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  unsigned byte() { return static_cast<unsigned char>(take(1).front()); }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint64_t part = byte();
      value |= (part & 127) << shift;
      if (part < 128) return value;
    }
    throw malformed();
  }

  std::string_view rest_;
};

/// Appends an integer that is not negative.
inline void put_integer(std::string& out, std::int64_t value) {
  std::uint64_t zigzag = static_cast<std::uint64_t>(value) << 1;
  for (; zigzag >= 128; zigzag >>= 7) out += static_cast<char>(zigzag | 128);
  out += static_cast<char>(zigzag);
}

/// Appends a field's header in the long form, which does not depend on the field before it.
inline void put_header(std::string& out, thrift_field field) {
  out += static_cast<char>(field.type);
  put_integer(out, field.id);
}

}  // namespace streamload::detail::pq
