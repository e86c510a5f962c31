// Writes Parquet files with libparquet, and reads them back with streamload.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <arrow/api.h>
#include <arrow/io/memory.h>
#include <parquet/api/writer.h>
#include <parquet/arrow/writer.h>

#include <streamload/format/parquet.hpp>
#include <streamload/io/runtime.hpp>
#include <streamload/ops/decompress.hpp>
#include <streamload/ops/fetch.hpp>
#include <streamload/ops/parse.hpp>

#include "support/pipeline.hpp"

namespace parquet_files {

using array = std::shared_ptr<arrow::Array>;
using named_arrays = std::vector<std::pair<std::string, array>>;
using texts = std::vector<std::optional<std::string>>;
using integers = std::vector<std::optional<std::int64_t>>;
inline constexpr std::nullopt_t null = std::nullopt;

inline void require(const arrow::Status& status) { PARQUET_THROW_NOT_OK(status); }

/// Values of any type that Arrow can parse.
inline array parsed(const std::shared_ptr<arrow::DataType>& type, const texts& values) {
  const auto builder = arrow::MakeBuilder(type).ValueOrDie();
  for (const auto& value : values) {
    require(value ? builder->AppendScalar(*arrow::Scalar::Parse(type, *value).ValueOrDie())
                  : builder->AppendNull());
  }
  return builder->Finish().ValueOrDie();
}

/// The same bytes as another type, with no check.
inline array relabelled(const array& values, std::shared_ptr<arrow::DataType> type) {
  const auto data = values->data()->Copy();
  data->type = std::move(type);
  return arrow::MakeArray(data);
}

/// Values of a type that is held in 64 bits.
inline array counts(const integers& values, std::shared_ptr<arrow::DataType> type = arrow::int64()) {
  arrow::Int64Builder builder;
  for (const auto& value : values) require(value ? builder.Append(*value) : builder.AppendNull());
  return relabelled(builder.Finish().ValueOrDie(), std::move(type));
}

inline array sequence(std::int64_t size) {
  integers values;
  for (std::int64_t n = 0; n < size; ++n) values.emplace_back(n);
  return counts(values);
}

inline array strings(const texts& values) {
  return relabelled(parsed(arrow::binary(), values), arrow::utf8());
}

/// Decimals from their digits, without a point.
template <class Builder = arrow::Decimal128Builder>
array decimals(const std::shared_ptr<arrow::DataType>& type, const texts& digits) {
  Builder builder(type);
  for (const auto& each : digits)
    require(each ? builder.Append(typename Builder::ValueType(*each)) : builder.AppendNull());
  return builder.Finish().ValueOrDie();
}

/// A NULL among the `offsets` makes a NULL list.
inline array lists(const texts& offsets, const array& items) {
  return arrow::ListArray::FromArrays(*parsed(arrow::int32(), offsets), *items).ValueOrDie();
}

struct write_options {
  std::int64_t group_rows = 1 << 20;
  bool dictionary = true;
  bool int96 = false;
};

/// Uncompressed, with page checksums and the Arrow schema.
inline std::string file_of(const named_arrays& columns, const write_options& options = {}) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const auto& [name, values] : columns) {
    fields.push_back(arrow::field(name, values->type()));
    arrays.push_back(values);
  }
  parquet::WriterProperties::Builder pages;
  pages.enable_page_checksum()->compression(parquet::Compression::UNCOMPRESSED);
  if (!options.dictionary) pages.disable_dictionary();
  parquet::ArrowWriterProperties::Builder types;
  types.store_schema();
  if (options.int96) types.enable_deprecated_int96_timestamps();
  const auto out = arrow::io::BufferOutputStream::Create().ValueOrDie();
  require(parquet::arrow::WriteTable(*arrow::Table::Make(arrow::schema(fields), arrays),
                                     arrow::default_memory_pool(), out, options.group_rows, pages.build(),
                                     types.build()));
  return out->Finish().ValueOrDie()->ToString();
}

/// A file with no row groups.
inline std::string file_with_schema(const parquet::schema::NodeVector& fields) {
  const auto root = parquet::schema::GroupNode::Make("schema", parquet::Repetition::REQUIRED, fields);
  const auto out = arrow::io::BufferOutputStream::Create().ValueOrDie();
  parquet::ParquetFileWriter::Open(out, std::static_pointer_cast<parquet::schema::GroupNode>(root))->Close();
  return out->Finish().ValueOrDie()->ToString();
}

inline auto stages(sl::parquet format = {}, sl::parse_options options = {}) {
  return sl::fetch() | sl::decompress() | sl::parse(std::move(format), std::move(options));
}

/// The batches that have columns.
inline std::vector<sl::batch> read(sl::object file, sl::parquet format = {}, sl::parse_options options = {}) {
  sl::runtime runtime({.threads = 3});
  auto batches = runtime.run(sl::collect(sl::stream_of(std::vector{std::move(file)}) |
                                         stages(std::move(format), std::move(options))));
  std::erase_if(batches, [](const sl::batch& each) { return each.columns().empty(); });
  return batches;
}

inline std::vector<sl::batch> read(std::string bytes, sl::parquet format = {},
                                   sl::parse_options options = {}) {
  return read(support::memory_object("a.parquet", std::move(bytes)), std::move(format), std::move(options));
}

/// As `name:type name:type`.
inline std::string types_of(const sl::batch& rows) {
  std::string all;
  for (const std::string& name : *rows.names())
    all += (all.empty() ? "" : " ") + name + ':' + sl::to_string(rows.column(name).type);
  return all;
}

}  // namespace parquet_files
