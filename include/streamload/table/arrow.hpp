#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <streamload/table/arrow_abi.hpp>
#include <streamload/table/batch.hpp>

namespace streamload {
namespace detail {

/// What an exported array or schema keeps alive. A consumer may move a child out and release it later, so
/// each child owns its own part.
template <class Node>
struct arrow_owner {
  ~arrow_owner() {
    for (Node& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  /// Hands this owner, with its children, to `node`.
  static Node attach(std::unique_ptr<arrow_owner> owner, Node node) {
    for (Node& child : owner->children) owner->child_pointers.push_back(&child);
    node.n_children = std::ssize(owner->children);
    node.children = owner->child_pointers.data();
    node.private_data = owner.release();
    node.release = [](Node* self) {
      delete static_cast<arrow_owner*>(self->private_data);
      self->release = nullptr;
    };
    return node;
  }

  std::vector<Node> children;
  std::vector<Node*> child_pointers;
  std::string format, name;
  column values;
  std::vector<const void*> buffers;
  std::vector<std::int64_t> text_sizes;
};

inline std::string arrow_format(const data_type& type) {
  switch (type.id) {
    case type_id::boolean: return "b";
    case type_id::bigint: return "l";
    case type_id::decimal: return fmt::format("d:{},{}", type.precision, type.scale);
    case type_id::float64: return "g";
    case type_id::date: return "tdD";
    case type_id::time: return "ttu";
    case type_id::timestamp: return "tsu:";
    case type_id::timestamptz: return "tsu:UTC";
    case type_id::text:
    case type_id::json: return "vu";
    case type_id::binary: return "vz";
    case type_id::list:
    case type_id::map: return "+l";
    case type_id::record: return "+s";
    case type_id::null: break;
  }
  return "n";
}

inline ArrowSchema arrow_field(const field& described) {
  auto owner = std::make_unique<arrow_owner<ArrowSchema>>();
  owner->name = described.name;
  owner->format = arrow_format(described.type);
  if (described.type.is_nested()) {
    for (const field& child : *described.type.children) owner->children.push_back(arrow_field(child));
  }
  const ArrowSchema node{
      .format = owner->format.c_str(), .name = owner->name.c_str(), .flags = ARROW_FLAG_NULLABLE};
  return arrow_owner<ArrowSchema>::attach(std::move(owner), node);
}

inline ArrowArray arrow_column(const column& values) {
  auto owner = std::make_unique<arrow_owner<ArrowArray>>();
  owner->values = values;
  if (values.type.id != type_id::null) owner->buffers = {values.validity.data(), values.data.data()};
  if (values.type.id == type_id::record) owner->buffers.pop_back();
  for (const column& child : values.children) owner->children.push_back(arrow_column(child));
  if (values.type.has_views()) {
    for (const block& text : *values.texts) {
      owner->buffers.push_back(text.data());
      owner->text_sizes.push_back(std::ssize(text.view()));
    }
    owner->buffers.push_back(owner->text_sizes.data());
  }
  const ArrowArray node{.length = static_cast<std::int64_t>(values.size),
                        .null_count = static_cast<std::int64_t>(values.null_count),
                        .n_buffers = std::ssize(owner->buffers),
                        .buffers = owner->buffers.data()};
  return arrow_owner<ArrowArray>::attach(std::move(owner), node);
}

}  // namespace detail

/// The batch's names and types in Arrow's C Data Interface. The caller must `release` the result.
inline ArrowSchema to_arrow_schema(const batch& rows) {
  schema fields;
  for (const column& each : rows.columns()) fields.push_back({(*rows.names())[fields.size()], each.type});
  return detail::arrow_field({"", record_of(std::move(fields))});
}

/// The batch as an Arrow struct array, without a copy. It shares the batch's memory until it is released.
inline ArrowArray to_arrow_array(const batch& rows) {
  return detail::arrow_column({.type = {type_id::record}, .size = rows.rows(), .children = rows.columns()});
}

}  // namespace streamload
