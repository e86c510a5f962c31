#include <array>
#include <cctype>
#include <optional>
#include <sstream>
#include <utility>

#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "support/scripted_server.hpp"

namespace support {
namespace {

constexpr std::chrono::milliseconds forever{-1};

// Waits for `events` on `fd`, or for the timeout alone if `fd` is -1. False if the server stopped.
bool wait_unless_stopped(const descriptor& stop, int fd, short events,
                         std::chrono::milliseconds timeout = forever) {
  std::array<pollfd, 2> watched{{{stop.get(), POLLIN, 0}, {fd, events, 0}}};
  while (::poll(watched.data(), watched.size(), static_cast<int>(timeout.count())) < 0) {
    if (errno != EINTR) return false;
  }
  return watched[0].revents == 0;
}

request parse_request_head(const std::string& head) {
  request parsed;
  std::istringstream lines(head);
  std::string line;
  lines >> parsed.method >> parsed.target;
  std::getline(lines, line);
  while (std::getline(lines >> std::ws, line, '\r')) {
    const auto colon = line.find(':');
    auto name = line.substr(0, colon);
    for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    const auto value = line.find_first_not_of(" \t", colon + 1);
    parsed.headers[name] = value == std::string::npos ? "" : line.substr(value);
  }
  return parsed;
}

// One accepted connection. Its operations give up when the client goes or the server stops.
class client_connection {
 public:
  client_connection(descriptor socket, const descriptor& stop) : socket_(std::move(socket)), stop_(stop) {
    const int on = 1;
    ::setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  }

  std::optional<request> read_request() {
    constexpr std::string_view end_of_head = "\r\n\r\n";
    while (unread_.find(end_of_head) == std::string::npos) {
      if (!receive()) return std::nullopt;
    }
    auto received = parse_request_head(take(unread_.find(end_of_head) + end_of_head.size()));
    const auto length = std::stoul('0' + received.header("content-length"));
    while (unread_.size() < length) {
      if (!receive()) return std::nullopt;
    }
    received.body = take(length);
    return received;
  }

  bool send(std::string_view bytes) const {
    while (!bytes.empty()) {
      if (!wait_unless_stopped(stop_, socket_.get(), POLLOUT)) return false;
      const auto sent = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent < 0 && errno != EAGAIN) return false;
      if (sent > 0) bytes.remove_prefix(static_cast<std::size_t>(sent));
    }
    return true;
  }

  bool pause(std::chrono::milliseconds time) const { return wait_unless_stopped(stop_, -1, 0, time); }

  void reset() {
    // A reset throws away what has not been sent yet.
    int unsent = 0;
    while (::ioctl(socket_.get(), SIOCOUTQNSD, &unsent) == 0 && unsent > 0) {
      if (!pause(std::chrono::milliseconds(1))) break;
    }
    const linger abort{.l_onoff = 1, .l_linger = 0};
    ::setsockopt(socket_.get(), SOL_SOCKET, SO_LINGER, &abort, sizeof abort);
    socket_.close();
  }

 private:
  bool receive() {
    if (!wait_unless_stopped(stop_, socket_.get(), POLLIN)) return false;
    std::array<char, 16384> buffer{};
    const auto count = ::recv(socket_.get(), buffer.data(), buffer.size(), 0);
    if (count > 0) unread_.append(buffer.data(), static_cast<std::size_t>(count));
    return count > 0;
  }

  std::string take(std::size_t count) {
    auto bytes = unread_.substr(0, count);
    unread_.erase(0, count);
    return bytes;
  }

  descriptor socket_;
  const descriptor& stop_;
  std::string unread_;
};

}  // namespace

std::string request::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

std::string response(int status, std::string_view body, const std::map<std::string, std::string>& headers) {
  std::ostringstream bytes;
  bytes << "HTTP/1.1 " << status << " Scripted\r\n";
  for (const auto& [name, value] : headers) bytes << name << ": " << value << "\r\n";
  bytes << "Content-Length: " << body.size() << "\r\n\r\n" << body;
  return std::move(bytes).str();
}

scripted_server::scripted_server(script answer)
    : answer_(std::move(answer)),
      listener_(checked(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "socket")),
      stop_(checked(::eventfd(0, EFD_CLOEXEC), "eventfd")) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  checked(::bind(listener_.get(), reinterpret_cast<sockaddr*>(&address), size), "bind");
  checked(::listen(listener_.get(), SOMAXCONN), "listen");
  checked(::getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size), "getsockname");
  port_ = ntohs(address.sin_port);
  acceptor_ = std::thread(&scripted_server::accept_connections, this);
}

scripted_server::~scripted_server() {
  ::eventfd_write(stop_.get(), 1);
  acceptor_.join();
}

std::vector<request> scripted_server::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

void scripted_server::accept_connections() {
  std::vector<std::jthread> threads;
  while (wait_unless_stopped(stop_, listener_.get(), POLLIN)) {
    descriptor socket(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (socket.get() < 0) continue;
    threads.emplace_back(std::bind_front(&scripted_server::serve, this), std::move(socket), connections_++);
  }
}

void scripted_server::serve(descriptor socket, std::size_t connection) {
  client_connection client(std::move(socket), stop_);
  while (auto received = client.read_request()) {
    received->connection = connection;
    const auto answer = record_and_answer(*received);
    if (!client.pause(answer.delay) || !client.send(answer.bytes)) return;
    switch (answer.next) {
      case then::keep_open: continue;
      case then::close: return;
      case then::reset: client.reset(); return;
      case then::stall: client.pause(forever); return;
    }
  }
}

reply scripted_server::record_and_answer(request& received) {
  const std::scoped_lock lock(mutex_);
  received.index = requests_.size();
  requests_.push_back(received);
  return answer_(received);
}

}  // namespace support
