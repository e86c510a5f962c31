#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <parquet/metadata.h>

#include <fmt/format.h>
#include <simdjson.h>

#include <streamload/format/parquet/failure.hpp>
#include <streamload/format/parquet/thrift.hpp>

namespace streamload::detail::pq {

inline constexpr std::size_t max_nesting = 1024;
inline constexpr int int96_bytes = 12;

inline error too_deep() {
  return {error_kind::limit, fmt::format("a column is nested more than {} deep", max_nesting)};
}

struct footer {
  std::shared_ptr<::parquet::FileMetaData> metadata;
  std::set<int> int96_leaves;  ///< Those that `metadata` calls 12 plain bytes.
};

/// Goes over a footer before libparquet does, for three reasons:
/// - libparquet recurses over the schema with no bound.
/// - It gives an INT96 either its far dates or its nanoseconds. Called 12 bytes, which are encoded alike,
///   one arrives whole.
/// - A writer's Arrow schema, among the key-value pairs, would give the same columns other layouts.
class footer_editor {
 public:
  /// Blocks.
  static footer parse(std::string_view stored) {
    footer_editor editor(stored);
    editor.copy_footer();
    auto size = static_cast<std::uint32_t>(editor.edited_.size());
    footer parsed{::parquet::FileMetaData::Make(editor.edited_.data(), &size),
                  std::move(editor.int96_leaves_)};
    if (parsed.metadata->is_encryption_algorithm_set()) throw encrypted();
    return parsed;
  }

 private:
  // From parquet.thrift: fields of FileMetaData, fields of SchemaElement, and values of Type.
  static constexpr int schema_field = 2, key_values_field = 5;
  static constexpr int type_field = 1, length_field = 2, name_field = 4, children_field = 5;
  static constexpr int int96_type = 3, fixed_bytes_type = 7;

  struct element {
    std::int64_t type = -1;
    std::int64_t children = 0;
  };

  explicit footer_editor(std::string_view stored) : input_(stored) {}

  void copy_footer() {
    for (thrift_field field; input_.next(field);) {
      const char* const start = input_.position();
      if (field.id == schema_field && field.type == wire::list) {
        put_header(edited_, field);
        copy_schema();
        continue;
      }
      input_.skip(field.type);
      if (field.id == key_values_field || field.id < 0) continue;
      put_header(edited_, field);
      edited_.append(start, input_.position());
    }
    edited_ += '\0';
  }

  void copy_schema() {
    const char* const start = input_.position();
    const thrift_list elements = input_.list();
    if (elements.type != wire::record) throw thrift_cursor::malformed();
    edited_.append(start, input_.position());

    std::vector<std::int64_t> children_to_come;  // For each group that is open.
    int leaves = 0;
    for (std::uint64_t i = 0; i < elements.size; ++i) {
      const element node = copy_element();
      while (!children_to_come.empty() && children_to_come.back()-- == 0) children_to_come.pop_back();
      if (node.children > 0) children_to_come.push_back(node.children);
      // The root is a group, and a list or a map takes two.
      if (children_to_come.size() > 2 * max_nesting + 1) throw too_deep();
      const bool is_leaf = i != 0 && node.children == 0 && node.type >= 0;
      if (is_leaf && node.type == int96_type) retype_as_bytes(leaves);
      leaves += is_leaf ? 1 : 0;
      edited_ += '\0';
    }
  }

  // Leaves out the mark that ends it.
  element copy_element() {
    const char* const start = input_.position();
    element node;
    for (thrift_field field; input_.next(field);) {
      if (field.type == wire::i32 && (field.id == type_field || field.id == children_field)) {
        (field.id == type_field ? node.type : node.children) = static_cast<std::int32_t>(input_.integer());
      } else if (field.type == wire::bytes && field.id == name_field) {
        const std::string_view name = input_.bytes();
        if (!simdjson::validate_utf8(name)) throw corrupt("the name " + excerpt(name) + " is not UTF-8");
      } else {
        input_.skip(field.type);
      }
    }
    edited_.append(start, input_.position() - 1);
    return node;
  }

  // A field that is given again replaces the first.
  void retype_as_bytes(int leaf) {
    int96_leaves_.insert(leaf);
    put_header(edited_, {type_field, wire::i32});
    put_integer(edited_, fixed_bytes_type);
    put_header(edited_, {length_field, wire::i32});
    put_integer(edited_, int96_bytes);
  }

  thrift_cursor input_;
  std::string edited_;
  std::set<int> int96_leaves_;
};

}  // namespace streamload::detail::pq
