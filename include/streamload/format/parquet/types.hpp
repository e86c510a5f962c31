#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <arrow/type.h>
#include <parquet/arrow/schema.h>

#include <fmt/format.h>

#include <streamload/core/ascii.hpp>
#include <streamload/format/parquet/failure.hpp>
#include <streamload/format/parquet/footer.hpp>
#include <streamload/table/type.hpp>

namespace streamload::detail::pq {

/// A column of the file, or a part of a nested one.
struct node {
  data_type type{};              ///< Its own.
  bool has_nanoseconds = false;  ///< Anywhere within it.
  std::vector<node> children{};  ///< As in `type`.
};

/// The type for an Arrow type that has no children.
inline data_type leaf_type(const ::arrow::DataType& type) {
  using id = ::arrow::Type;
  switch (type.id()) {
    case id::NA: return {};
    case id::BOOL: return {type_id::boolean};
    case id::INT8: return narrowed(narrow_type::int8);
    case id::INT16: return narrowed(narrow_type::int16);
    case id::INT32: return narrowed(narrow_type::int32);
    case id::INT64: return {type_id::bigint};
    case id::UINT8: return narrowed(narrow_type::uint8);
    case id::UINT16: return narrowed(narrow_type::uint16);
    case id::UINT32: return narrowed(narrow_type::uint32);
    case id::UINT64: return narrowed(narrow_type::uint64);
    case id::HALF_FLOAT:
    case id::FLOAT: return narrowed(narrow_type::float32);
    case id::DOUBLE: return {type_id::float64};
    case id::DECIMAL128: {
      const auto& decimal = static_cast<const ::arrow::DecimalType&>(type);
      return {type_id::decimal, static_cast<std::uint8_t>(decimal.precision()),
              static_cast<std::uint8_t>(decimal.scale())};
    }
    case id::DATE32: return {type_id::date};
    case id::TIME32:
    case id::TIME64: return {type_id::time};
    case id::TIMESTAMP:
      return {static_cast<const ::arrow::TimestampType&>(type).timezone().empty() ? type_id::timestamp
                                                                                  : type_id::timestamptz};
    case id::DECIMAL256:
    case id::STRING:
    case id::LARGE_STRING: return {type_id::text};
    case id::BINARY:
    case id::LARGE_BINARY:
    case id::FIXED_SIZE_BINARY: return {type_id::binary};
    default: throw error(error_kind::bad_data, "streamload has no type for " + printable(type.ToString()));
  }
}

/// The unit of a time or a timestamp.
inline ::arrow::TimeUnit::type unit_of(const ::arrow::DataType& type) {
  return type.id() == ::arrow::Type::TIMESTAMP ? static_cast<const ::arrow::TimestampType&>(type).unit()
                                               : static_cast<const ::arrow::TimeType&>(type).unit();
}

/// Gives the file's columns their types, and notes the leaves that hold their values.
class type_mapper {
 public:
  explicit type_mapper(const footer& file) : file_(&file) {}

  node map(const ::parquet::arrow::SchemaField& source, std::size_t depth = 0) {
    if (source.is_leaf()) return map_leaf(source, depth);
    if (depth == max_nesting) throw too_deep();
    if (source.children.empty())
      throw corrupt("the group " + excerpt(source.field->name()) + " has no fields");
    const auto kind = source.field->type()->id();
    node made;
    for (const auto& child : source.children) {
      // A map and its entries are one level.
      made.children.push_back(map(child, kind == ::arrow::Type::MAP ? depth : depth + 1));
      made.has_nanoseconds |= made.children.back().has_nanoseconds;
    }
    const node& first = made.children.front();
    if (kind == ::arrow::Type::STRUCT) {
      made.type = record_of(fields_of(source, made.children));
    } else if (kind == ::arrow::Type::MAP) {
      made.type = map_of(first.children.at(0).type, first.children.at(1).type);
      made.children.front().type = made.type.children->front().type;
    } else {
      made.type = list_of(first.type);
    }
    return made;
  }

  /// Those of all that has been mapped.
  [[nodiscard]] const std::vector<int>& leaves() const noexcept { return leaves_; }

 private:
  node map_leaf(const ::parquet::arrow::SchemaField& source, std::size_t depth) {
    if (leaves_.size() == max_columns) {
      throw error(error_kind::limit, fmt::format("the input has more than {} columns", max_columns));
    }
    leaves_.push_back(source.column_index);
    const ::parquet::ColumnDescriptor& stored = *file_->metadata->schema()->Column(source.column_index);
    const ::arrow::DataType& decoded = *source.field->type();
    if (file_->int96_leaves.contains(source.column_index) &&
        decoded.id() == ::arrow::Type::FIXED_SIZE_BINARY && decoded.byte_width() == int96_bytes) {
      return {{type_id::timestamp}, true};
    }
    if (stored.logical_type()->is_UUID()) return {narrowed(narrow_type::uuid)};
    if (stored.logical_type()->is_JSON()) return {{type_id::json}};
    if (stored.logical_type()->is_enum()) return {{type_id::text}};
    const data_type type = leaf_type(decoded);
    // Only a whole column can wait for its type.
    if (type.id == type_id::null && depth != 0) return {{type_id::text}};
    const bool has_unit = type.id >= type_id::time && type.id <= type_id::timestamptz;
    return {type, has_unit && unit_of(decoded) == ::arrow::TimeUnit::NANO};
  }

  // Databases want a record's fields to have names, and ones that differ in more than case.
  static schema fields_of(const ::parquet::arrow::SchemaField& source, const std::vector<node>& children) {
    schema fields;
    std::set<std::string> taken;
    for (std::size_t i = 0; i < children.size(); ++i) {
      std::string name = source.children[i].field->name();
      if (name.empty()) name = fmt::format("column_{}", i + 1);
      while (!taken.insert(lower_case(name)).second) name += fmt::format("_{}", i + 1);
      fields.push_back({std::move(name), children[i].type});
    }
    return fields;
  }

  const footer* file_;
  std::vector<int> leaves_;
};

}  // namespace streamload::detail::pq
