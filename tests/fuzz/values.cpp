// One column, a value to a line: the type that it is given takes every value, the vector kernels agree with
// the portable readers, and a number keeps its value.

#include <array>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <streamload/table/column_builder.hpp>
#include <streamload/table/spelling_survey.hpp>
#include <streamload/table/value_text.hpp>

#include "fuzz/fuzz.hpp"

namespace {

struct outcome {
  std::size_t fitting = 0;
  std::vector<std::string> values{};  ///< If all fit.

  bool operator==(const outcome&) const = default;
};

outcome read(const sl::cells& tile, const sl::text_blocks& blocks, const sl::data_type& type, sl::isa set) {
  sl::column_builder builder(type, tile.size(), blocks, set);
  outcome seen{builder.append(tile)};
  if (seen.fitting != tile.size()) return seen;
  const sl::column made = std::move(builder).finish();
  for (std::size_t row = 0; row < made.size; ++row) seen.values.push_back(sl::value_text(made, row));
  return seen;
}

void require_same_numbers(const sl::cells& tile, const outcome& seen) {
  for (std::size_t row = 0; row < tile.size(); ++row) {
    const auto plain = sl::detail::respell(tile[row], tile.spelled);
    const std::string written = plain.value_or(std::string(tile[row]));
    fuzz::require(std::strtod(written.c_str(), nullptr) == std::strtod(seen.values[row].c_str(), nullptr));
  }
}

}  // namespace

void fuzz::test(std::string_view input) {
  sl::detail::spelling_survey survey({}, false, (take_byte(input) & 1) != 0);
  const auto blocks = std::make_shared<const std::vector<sl::block>>(1, sl::block::copy_of(input));
  const char* const text = blocks->front().data();
  std::array<sl::cell, sl::cells::max_rows + sl::cells::padding> places{};
  std::size_t rows = 0;
  for (std::string_view rest = blocks->front().view(); !rest.empty() && rows < sl::cells::max_rows;) {
    const std::string_view line = take_line(rest);
    const auto begin = static_cast<std::uint32_t>(line.data() - text);
    places[rows++] = {begin, begin + static_cast<std::uint32_t>(line.size())};
    if (survey.is_open()) survey.add(line);
  }
  if (rows == 0) return;
  const sl::cells tile{.text = text, .places = std::span(places).first(rows), .spelled = survey.found()};

  sl::profile seen;
  for (std::size_t row = 0; row < rows; ++row) {
    if (!tile[row].empty()) seen |= sl::detail::profile_of(tile[row], tile.spelled);
  }
  const outcome inferred = read(tile, blocks, sl::type_for(seen), sl::best_isa());
  require(inferred.fitting == rows);
  if (seen.has_only(sl::profile::numbers) && sl::type_for(seen).id != sl::type_id::text)
    require_same_numbers(tile, inferred);

  using id = sl::type_id;
  for (const id each : {id::bigint, id::float64, id::date, id::timestamp, id::timestamptz, id::text})
    require(read(tile, blocks, {each}, sl::isa::portable) == read(tile, blocks, {each}, sl::best_isa()));
}
