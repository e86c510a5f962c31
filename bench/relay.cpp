// A slow network link on loopback. It relays TCP to a port, delaying what clients send and capping the
// rate of each connection's replies. It prints its own port, and runs until its standard input closes.

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <string>
#include <thread>

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

namespace {

using std::chrono::nanoseconds;
using std::chrono::steady_clock;

constexpr int chunk_size = 256 * 1024;

struct link_settings {
  std::uint16_t server_port = 0;
  nanoseconds delay{};
  double bytes_per_second = 0;  // 0 is no cap.
};

// A relay that limped on would falsify the timings.
int or_exit(int result, const char* call) {
  if (result >= 0) return result;
  std::perror(call);
  std::_Exit(1);
}

sockaddr_in loopback(std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

bool wait_readable(int socket, nanoseconds timeout) {
  const auto count = std::max(timeout, nanoseconds(0)).count();
  const timespec limit{.tv_sec = count / std::nano::den, .tv_nsec = count % std::nano::den};
  pollfd entry{.fd = socket, .events = POLLIN};
  return ::ppoll(&entry, 1, &limit, nullptr) > 0;
}

// Keeps reading while earlier bytes wait, so that the delays of one flight overlap instead of adding up.
void delay_requests(int client, int server, nanoseconds delay) {
  struct parcel {
    steady_clock::time_point due;
    std::string bytes;
  };
  std::deque<parcel> waiting;
  const auto deliver_first = [&] {
    const parcel& first = waiting.front();
    std::this_thread::sleep_until(first.due);
    ::send(server, first.bytes.data(), first.bytes.size(), 0);  // A failure ends the replies too.
    waiting.pop_front();
  };
  for (std::array<char, 16384> buffer{};;) {
    while (!waiting.empty() && (waiting.front().due <= steady_clock::now() ||
                                !wait_readable(client, waiting.front().due - steady_clock::now()))) {
      deliver_first();
    }
    const auto size = ::recv(client, buffer.data(), buffer.size(), 0);
    if (size <= 0) break;
    waiting.push_back({steady_clock::now() + delay, {buffer.data(), static_cast<std::size_t>(size)}});
  }
  while (!waiting.empty()) deliver_first();
  ::shutdown(server, SHUT_WR);
}

bool drain(int pipe, int socket, ssize_t size) {
  while (size > 0) {
    const auto sent = ::splice(pipe, nullptr, socket, nullptr, static_cast<std::size_t>(size), 0);
    if (sent <= 0) return false;
    size -= sent;
  }
  return true;
}

// The bytes go through a pipe and are never copied, since the relay shares its cores with what is timed.
void pace_replies(int server, int client, double bytes_per_second) {
  constexpr std::chrono::milliseconds catch_up{2};  // Makes up for oversleeping, but not for idling.
  std::array<int, 2> pipe{};
  or_exit(::pipe(pipe.data()), "pipe");
  ::fcntl(pipe[1], F_SETPIPE_SZ, chunk_size);  // If refused, the chunks are only smaller.
  steady_clock::time_point due;
  for (;;) {
    const auto size = ::splice(server, nullptr, pipe[1], nullptr, chunk_size, 0);
    if (size <= 0) break;
    if (bytes_per_second > 0) {
      const std::chrono::duration<double> cost(static_cast<double>(size) / bytes_per_second);
      due = std::max(due, steady_clock::now() - catch_up) + std::chrono::round<nanoseconds>(cost);
      std::this_thread::sleep_until(due);
    }
    if (!drain(pipe[0], client, size)) break;
  }
  for (const int end : pipe) ::close(end);
  ::shutdown(client, SHUT_RDWR);
}

void relay(int client, link_settings settings) {
  const int server = or_exit(::socket(AF_INET, SOCK_STREAM, 0), "socket");
  const sockaddr_in address = loopback(settings.server_port);
  or_exit(::connect(server, reinterpret_cast<const sockaddr*>(&address), sizeof address), "connect");
  const int on = 1;
  for (const int socket : {client, server}) ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  std::thread requests(delay_requests, client, server, settings.delay);
  pace_replies(server, client, settings.bytes_per_second);
  requests.join();
  ::close(server);
  ::close(client);
}

void accept_clients(int listener, link_settings settings) {
  for (;;) {
    const int client = ::accept(listener, nullptr, nullptr);
    if (client < 0 && errno == ECONNABORTED) continue;
    std::thread(relay, or_exit(client, "accept"), settings).detach();
  }
}

// Each connection takes four descriptors.
void raise_descriptor_limit() {
  rlimit limit{};
  or_exit(::getrlimit(RLIMIT_NOFILE, &limit), "getrlimit");
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("Usage: relay SERVER_PORT DELAY_MS MIB_PER_SECOND\n", stderr);
    return 2;
  }
  const link_settings settings{.server_port = static_cast<std::uint16_t>(std::stoi(argv[1])),
                               .delay = std::chrono::milliseconds(std::stoi(argv[2])),
                               .bytes_per_second = std::stod(argv[3]) * 1024 * 1024};
  std::signal(SIGPIPE, SIG_IGN);
  raise_descriptor_limit();

  const int listener = or_exit(::socket(AF_INET, SOCK_STREAM, 0), "socket");
  sockaddr_in address = loopback(0);
  socklen_t length = sizeof address;
  or_exit(::bind(listener, reinterpret_cast<const sockaddr*>(&address), length), "bind");
  or_exit(::listen(listener, SOMAXCONN), "listen");
  or_exit(::getsockname(listener, reinterpret_cast<sockaddr*>(&address), &length), "getsockname");
  std::printf("%d\n", ntohs(address.sin_port));
  std::fflush(stdout);

  std::thread(accept_clients, listener, settings).detach();
  while (std::getchar() != EOF) {
  }
  std::_Exit(0);
}
