#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <streamload/core/error.hpp>
#include <streamload/table/column_builder.hpp>
#include <streamload/table/make_column.hpp>
#include <streamload/table/type_tracker.hpp>

namespace streamload {

/// Rows of text, as a format offers them for conversion: in tiles of consecutive rows.
class tiled_text {
 public:
  [[nodiscard]] virtual std::size_t rows() const = 0;
  [[nodiscard]] virtual std::size_t tiles() const = 0;
  [[nodiscard]] virtual text_blocks blocks() const = 0;

  /// One column of one tile, valid until the next call.
  virtual cells read(std::size_t tile, std::size_t column) = 0;

  /// For errors.
  [[nodiscard]] virtual std::uint64_t line_of(std::size_t tile, std::size_t row,
                                              std::size_t column) const = 0;

 protected:
  ~tiled_text() = default;
};

namespace detail {

/// One column of a batch on its way from text to a type.
struct conversion {
  std::size_t index;
  column_knowledge* knowledge;
  profile seen;  ///< What the builder's type was chosen from.
  column_builder builder;
  bool fits = true;
};

/// Runs the conversions, each up to its first value that does not fit. For a declared type that is an error.
inline void run_conversions(tiled_text& input, std::span<conversion* const> pending,
                            std::span<const std::string> names) {
  for (std::size_t tile = 0; tile < input.tiles() && !pending.empty(); ++tile) {
    for (conversion* const each : pending) {
      if (!each->fits) continue;
      const cells values = input.read(tile, each->index);
      const std::size_t taken = each->builder.append(values);
      each->fits = taken == values.size();
      if (each->fits || !each->knowledge->declared()) continue;
      throw error(error_kind::bad_data, misfit_message(values[taken], each->builder.type()),
                  {.line = input.line_of(tile, taken, each->index), .column = names[each->index]});
    }
  }
}

/// Adds a whole column to `seen`, the slow way that needs no guess.
inline profile survey(tiled_text& input, std::size_t index, profile seen) {
  for (std::size_t tile = 0; tile < input.tiles(); ++tile) {
    const cells values = input.read(tile, index);
    if (!values.empty_texts.empty()) seen.traits |= profile::empty_text;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (seen.has(profile::text)) return seen;
      if (!values[row].empty()) seen |= profile_of(values[row]);
    }
  }
  return seen;
}

}  // namespace detail

/// Converts text to typed columns. Each is read as the type that it has had so far, with every value checked;
/// a column that proves to need another type is read once more.
inline std::vector<column> infer_columns(tiled_text& input, std::span<const std::string> names,
                                         std::span<column_knowledge* const> knowledge, isa instructions) {
  const text_blocks blocks = input.blocks();
  std::vector<detail::conversion> conversions;
  conversions.reserve(knowledge.size());
  std::vector<detail::conversion*> pending;
  for (column_knowledge* const known : knowledge) {
    const profile seen = known->seen();
    // A text builder looks at no value, so it will not do for a column that has yet to show one.
    const data_type guess = known->declared().value_or(seen.is_blank() ? data_type{} : type_for(seen));
    conversions.push_back(
        {conversions.size(), known, seen, column_builder(guess, input.rows(), blocks, instructions)});
    pending.push_back(&conversions.back());
  }
  run_conversions(input, pending, names);

  pending.clear();
  for (detail::conversion& each : conversions) {
    if (each.knowledge->declared()) continue;
    each.seen = each.fits ? each.seen | each.builder.seen() : detail::survey(input, each.index, each.seen);
    each.seen = each.knowledge->add(each.seen);
    if (each.fits && type_for(each.seen) == each.builder.type()) continue;
    each.builder = column_builder(type_for(each.seen), input.rows(), blocks, instructions);
    each.fits = true;
    pending.push_back(&each);
  }
  run_conversions(input, pending, names);

  std::vector<column> columns;
  columns.reserve(conversions.size());
  for (detail::conversion& each : conversions) {
    column& made = columns.emplace_back(std::move(each.builder).finish());
    made.declared = each.knowledge->declared().has_value();
    made.seen |= each.seen;
  }
  return columns;
}

}  // namespace streamload
