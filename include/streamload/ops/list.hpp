#pragma once

#include <string>
#include <utility>

#include <streamload/core/object.hpp>
#include <streamload/core/stream.hpp>
#include <streamload/store/directory.hpp>
#include <streamload/store/search.hpp>

namespace streamload {

/// The objects that `pattern` names: a `glob`, or a plain key, which is that one object or else a folder.
///
/// Under a folder or wildcard it passes over directory markers, hidden files and job litter such as
/// `_SUCCESS`. Matching nothing is an error, unless `options` allows it.
inline stream<object> list(any_store store, std::string pattern, list_options options = {}) {
  detail::search search(store.contents(), std::move(pattern), std::move(options));
  stream<object> matches = search.run();
  for (;;) {
    auto match = co_await matches.next();
    if (!match) break;
    co_yield std::move(*match);
  }
}

}  // namespace streamload
