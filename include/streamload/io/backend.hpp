#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <streamload/core/environment.hpp>
#include <streamload/core/error.hpp>
#include <streamload/io/poll_reactor.hpp>
#include <streamload/io/reactor.hpp>
#include <streamload/io/uring_reactor.hpp>

namespace streamload {

enum class io_backend : std::uint8_t {
  automatic,  ///< What `STREAMLOAD_IO` names; otherwise io_uring where the kernel allows it.
  uring,
  poll,
};

namespace io {

inline io_backend backend_from_environment() {
  const std::string name = environment_variable("STREAMLOAD_IO");
  if (name.empty()) return io_backend::automatic;
  if (name == "uring") return io_backend::uring;
  if (name == "poll") return io_backend::poll;
  throw error(error_kind::usage, "STREAMLOAD_IO must be uring or poll, not " + excerpt(name));
}

inline std::unique_ptr<reactor> make_reactor(io_backend backend) {
  if (backend == io_backend::automatic) backend = backend_from_environment();
  try {
    if (backend != io_backend::poll) return std::make_unique<uring_reactor>();
  } catch (const error&) {
    if (backend == io_backend::uring) throw;
  }
  return std::make_unique<poll_reactor>();
}

}  // namespace io
}  // namespace streamload
