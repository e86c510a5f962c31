#pragma once

#include <chrono>
#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "support/object_server.hpp"
#include "support/server_script.hpp"

namespace support {

/// A way to spoil one request.
enum class fault {
  throttle,                   ///< 503, in the store's XML.
  throttle_with_retry_after,  ///< The same, with Retry-After.
  internal_error,             ///< 500, in the store's XML.
  reset,                      ///< The store never sees the request.
  lost_reply,                 ///< A reset after the store has acted.
  cut_body,                   ///< Part of the reply to a GET or POST, and then the connection closes.
  stalled_body,               ///< The same part, and then silence until the client gives up.
  ignored_range,              ///< 200 and the whole object, for a ranged GET.
  empty_page,                 ///< An extra page of a listing, with nothing but a new token.
  error_in_completion,        ///< On S3 alone: 200 and an Error, and the upload stays open.
};

std::set<fault> every_fault();

struct fault_options {
  /// With the same seed, the nth attempt at a request meets the same fate, in whatever order requests come.
  unsigned seed = 1;
  /// The share of requests that get one of the `kinds` that suits them. At 1 the store never recovers.
  double rate = 0;
  std::set<fault> kinds = every_fault();
  std::chrono::seconds retry_after{1};
  int hold_ranged_get = 0;      ///< Keeps this one, counted from 1, from the store until release().
  bool hold_later_too = false;  ///< Also those after it, so that a second try cannot overtake it.
  bool https = true;
};

/// A reverse proxy on loopback that spoils some of a store's replies. Use its URL and CA for the store's.
class fault_injector {
 public:
  fault_injector(const object_server& store, const fault_options& options);

  std::string endpoint_url;
  std::string ca_file;

  /// "METHOD TARGET" for each request so far.
  std::vector<std::string> requests() const;

  /// How many it has injected so far.
  std::size_t faults() const;
  std::size_t faults(fault kind) const;

  void wait_until_held();
  void release();

 private:
  server_script script_;
};

}  // namespace support
