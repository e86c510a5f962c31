#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include <streamload/core/error.hpp>
#include <streamload/store/policy.hpp>

namespace streamload::detail {

/// Keeps a faulty store's listing of one folder from repeating an object or going on for ever.
class listing_check {
 public:
  explicit listing_check(std::string folder) : folder_(std::move(folder)) {}

  /// Drops what this page or the one before has given already.
  void drop_repeats(listing_page& page) {
    if (!page.next_token.empty() && !tokens_.insert(page.next_token).second) {
      throw error(error_kind::store, "the store gives the same pages of its listing again and again");
    }
    if (page.objects.empty() && page.folders.empty()) return;
    const std::set<std::string> previous = std::exchange(latest_, {});
    const auto is_repeat = [&](const std::string& key) {
      return !latest_.insert(key).second || previous.contains(key);
    };
    std::erase_if(page.objects, [&](const object& each) { return is_repeat(each.key); });
    std::erase_if(page.folders, [&](const std::string& each) {
      return each.size() <= folder_.size() || is_repeat(each + '\0');  // Not a repeat of its own marker.
    });
  }

 private:
  std::string folder_;
  std::set<std::string> tokens_;
  std::set<std::string> latest_;
};

}  // namespace streamload::detail
