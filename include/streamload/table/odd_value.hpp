#pragma once

#include <cstddef>
#include <optional>

#include <streamload/table/infer.hpp>

namespace streamload::detail {

struct place_in_tiles {
  std::size_t tile;
  std::size_t row;
};

/// `before` is all that had been seen of the column until this batch.
inline bool has_just_become_text(const column& values, const profile& before) {
  return values.type.id == type_id::text && !values.declared && type_for(before).id != type_id::text;
}

/// The first text in a column that is mostly numbers or dates: a total, a unit or an `n/a`.
inline std::optional<place_in_tiles> find_odd_value(tiled_text& input, std::size_t column,
                                                    const profile& before) {
  if (input.hint(column).implied != 0) return std::nullopt;
  std::optional<place_in_tiles> first;
  std::size_t typed = 0;
  std::size_t texts = 0;
  for (std::size_t tile = 0; tile < input.tiles() && !first; ++tile) {
    const cells values = input.read(tile, column);
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (values[row].empty()) continue;
      const bool is_text = profile_of(values[row], values.spelled).has(profile::text);
      ++(is_text ? texts : typed);
      // A code such as `00501` is nothing odd.
      if (is_text && texts == 1 && read_number(values[row])) return std::nullopt;
      if (is_text && texts == 1) first = {tile, row};
    }
  }
  return typed > texts || !before.is_blank() ? first : std::nullopt;
}

}  // namespace streamload::detail
