#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "support/descriptor.hpp"

namespace support {

/// A request as it arrived.
struct request {
  std::string method;
  std::string target;
  std::map<std::string, std::string> headers;  ///< Names are in lower case.
  std::string body;
  std::size_t index = 0;       ///< How many requests came before it, on any connection.
  std::size_t connection = 0;  ///< How many connections came before its own.

  /// The value of a header named in lower case; empty if it was not sent.
  std::string header(const std::string& name) const;
};

/// What becomes of the connection once the reply's bytes are sent.
enum class then {
  keep_open,
  close,
  reset,  ///< A TCP reset, once the bytes have reached the client's socket.
  stall,  ///< Silence, until the server stops.
};

struct reply {
  std::string bytes;  ///< Sent as they are, so they may be cut short or malformed.
  then next = then::keep_open;
  std::chrono::milliseconds delay{0};  ///< Before the bytes. Other connections go on meanwhile.
};

/// The bytes of a well-formed response, with its Content-Length.
std::string response(int status, std::string_view body = {},
                     const std::map<std::string, std::string>& headers = {});

/// A plain HTTP/1.1 server on loopback that answers as a test tells it to, faults included.
class scripted_server {
 public:
  /// Called on the server's threads, one call at a time. It must not throw or use Catch2's assertions.
  using script = std::function<reply(const request&)>;

  explicit scripted_server(script answer);
  ~scripted_server();

  std::uint16_t port() const { return port_; }
  std::string url() const { return "http://127.0.0.1:" + std::to_string(port_); }

  /// How many connections it has accepted.
  std::size_t connections() const { return connections_; }
  std::vector<request> requests() const;

 private:
  void accept_connections();
  void serve(descriptor socket, std::size_t connection);
  reply record_and_answer(request& received);

  script answer_;
  descriptor listener_;
  descriptor stop_;  // Turns readable when the server stops. Every wait watches it.
  std::uint16_t port_ = 0;
  std::atomic<std::size_t> connections_ = 0;
  mutable std::recursive_mutex mutex_;  // The script may call requests().
  std::vector<request> requests_;
  std::thread acceptor_;
};

}  // namespace support
