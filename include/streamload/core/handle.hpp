#pragma once

#include <memory>

namespace streamload {
namespace detail {

template <auto Free>
struct freed_by {
  void operator()(auto* pointer) const noexcept { Free(pointer); }
};

}  // namespace detail

/// Owns a C library's `T`, which `Free` releases.
template <class T, auto Free>
using handle = std::unique_ptr<T, detail::freed_by<Free>>;

}  // namespace streamload
