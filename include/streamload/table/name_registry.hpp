#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <streamload/core/ascii.hpp>
#include <streamload/table/names.hpp>

namespace streamload {

/// Gives column names to the names that sources use. It does no locking.
///
/// Names such as `ID` and `id` share a column, unless one object has both. Then they are rivals for good,
/// and which of them gets a suffix follows from their spelling, not from which came first.
class name_registry {
 public:
  /// Neither byte occurs in UTF-8. The first joins the steps of a nested name.
  static constexpr char path_mark = '\xFF';
  /// The second starts a part that only tells a name from others, such as a repeated heading's count.
  static constexpr char private_mark = '\xFE';

  /// What one object has shown so far: a source name for each column name in lower case.
  using object_names = std::map<std::string, std::string>;

  std::vector<std::string> name(std::span<const std::string> written, schema_naming naming,
                                object_names& object) {
    std::vector<std::string> names;
    bool changed = false;
    for (const std::string& source : written) {
      const std::string key = lower_case(names.emplace_back(base_name(source, naming)));
      changed |= bases_.insert(key).second;
      if (const auto [first, added] = object.emplace(key, source); !added && first->second != source) {
        changed |= rivals_[key].emplace(first->second, base_name(first->second, naming)).second;
        changed |= rivals_[key].emplace(source, names.back()).second;
      }
    }
    if (changed) assign_suffixes();
    for (std::size_t i = 0; i < written.size(); ++i) {
      if (const auto found = assigned_.find(written[i]); found != assigned_.end()) names[i] = found->second;
      given_[written[i]] = names[i];
    }
    return names;
  }

  /// Whether a name that was given out has had to change. After one reading of all the input, none will.
  [[nodiscard]] bool has_renamed() const noexcept { return has_renamed_; }

  void start_over() {
    given_.clear();
    has_renamed_ = false;
  }

 private:
  static std::string base_name(std::string_view source, schema_naming naming) {
    std::string name(source.substr(0, source.find(private_mark)));
    std::ranges::replace(name, path_mark, '_');
    std::ranges::replace(name, '\0', '_');  // No database allows it in a name.
    if (naming == schema_naming::snake_case) name = snake_case(name);
    if (name.empty()) return "column";
    const std::string key = lower_case(name);
    const bool is_ours = key == "_object_id" || key == "_source_key" || key == "_source_row";
    return is_ours ? name + "_2" : name;
  }

  void assign_suffixes() {
    for (const auto& [key, sources] : rivals_) {
      // A name that is written just as its column's has the first claim to it.
      std::vector<std::pair<std::string, std::string>> claims(sources.begin(), sources.end());
      std::ranges::stable_partition(claims, [](const auto& claim) { return claim.first == claim.second; });
      std::size_t suffix = 0;
      for (const auto& [source, base] : claims) {
        do {
          ++suffix;
        } while (suffix > 1 && bases_.contains(fmt::format("{}_{}", key, suffix)));
        const std::string& name = assigned_[source] = suffix == 1 ? base : fmt::format("{}_{}", base, suffix);
        if (const auto given = given_.find(source); given != given_.end() && given->second != name)
          has_renamed_ = true;
      }
    }
  }

  std::set<std::string> bases_;  // In lower case.
  std::map<std::string, std::map<std::string, std::string>>
      rivals_;                                   // For some of those: source names and bases.
  std::map<std::string, std::string> assigned_;  // The rivals' column names.
  std::map<std::string, std::string> given_;
  bool has_renamed_ = false;
};

}  // namespace streamload
