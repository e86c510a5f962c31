#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include <netdb.h>
#include <sys/socket.h>

#include <fmt/format.h>

#include <streamload/core/error.hpp>
#include <streamload/core/handle.hpp>
#include <streamload/core/task.hpp>
#include <streamload/io/blocking.hpp>

namespace streamload::io {

using address_list = handle<addrinfo, ::freeaddrinfo>;

/// The TCP addresses of a host name or IP address.
inline task<address_list> resolve(std::string host, std::uint16_t port) {
  return blocking([host = std::move(host), port] {
    addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    const int status = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found);
    if (status == 0) return address_list(found);
    throw error(status == EAI_NONAME ? error_kind::store : error_kind::unavailable,
                fmt::format("cannot find the host {}: {}; check the endpoint and the region", printable(host),
                            ::gai_strerror(status)));
  });
}

}  // namespace streamload::io
