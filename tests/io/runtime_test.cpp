#include <array>
#include <cerrno>
#include <chrono>
#include <future>
#include <latch>
#include <stop_token>
#include <thread>

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <catch2/catch_test_macros.hpp>

#include <streamload/io/blocking.hpp>
#include <streamload/io/perform.hpp>
#include <streamload/io/runtime.hpp>

#include "support/environment.hpp"
#include "support/pipeline.hpp"

namespace runtime_test {

using namespace std::chrono_literals;

TEST_CASE("sleep_for waits that long", "[concurrent]") {
  sl::runtime runtime;
  const auto start = std::chrono::steady_clock::now();
  runtime.run(sl::sleep_for(20ms));
  CHECK(std::chrono::steady_clock::now() - start >= 20ms);
}

TEST_CASE("a stop request ends a run that is waiting, and the runtime goes on working", "[concurrent]") {
  sl::runtime runtime;
  std::stop_source stop;
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(10ms);
    stop.request_stop();
  });
  const auto failure =
      support::error_from([&] { runtime.run(sl::sleep_for(1h), {.stop = stop.get_token()}); });
  CHECK(failure.kind() == sl::error_kind::cancelled);
  CHECK(runtime.run(sl::blocking([] { return 7; })) == 7);
}

TEST_CASE("blocking calls can wait for each other on a single worker", "[concurrent]") {
  sl::runtime runtime({.threads = 1});
  std::latch both(2);
  const auto meet = [&] { return runtime.run(sl::blocking([&] { return both.arrive_and_wait(), true; })); };
  auto other = std::async(std::launch::async, meet);
  CHECK(meet());
  CHECK(other.get());
}

TEST_CASE("a blocking call's error reaches the caller") {
  sl::runtime runtime;
  auto failing = sl::blocking([] { throw sl::error(sl::error_kind::system, "as planned"); });
  CHECK(support::error_from([&] { runtime.run(std::move(failing)); }).cause() == "as planned");
}

// As Docker's default profile does, for the calling thread and those that it starts.
bool refuse_io_uring() {
  std::array<sock_filter, 4> rules{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_io_uring_setup, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program{rules.size(), rules.data()};
  return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

TEST_CASE("where io_uring is refused the runtime falls back, unless it was asked for") {
  const support::scoped_env unforced("STREAMLOAD_IO", std::nullopt);
  auto outcome = std::async(std::launch::async, [] {
    if (!refuse_io_uring()) throw std::runtime_error("seccomp is not available");
    sl::runtime().run(sl::sleep_for(1ms));
    return support::error_from([] { sl::runtime({.io = sl::io_backend::uring}); });
  });
  CHECK(outcome.get().cause() == "io_uring is not available: Operation not permitted");
}

TEST_CASE("wrong runtime options are refused") {
  CHECK(support::error_from([] { sl::runtime({.memory_limit = 10}); }).kind() == sl::error_kind::usage);
  const support::scoped_env wrong("STREAMLOAD_IO", "epoll");
  CHECK(support::error_from([] { sl::runtime(); }).kind() == sl::error_kind::usage);
}

TEST_CASE("a runtime always stops, whatever its workers are in the middle of", "[concurrent]") {
  const auto one = []() -> sl::task<int> { co_return 1; };
  int runs = 0;
  for (int i = 0; i < 500; ++i) runs += sl::runtime({.threads = 4}).run(one());
  CHECK(runs == 500);
}

TEST_CASE("a runtime may go as soon as a blocking call has woken its last strand", "[concurrent]") {
  int runs = 0;
  for (int i = 0; i < 500; ++i) runs += sl::runtime({.threads = 2}).run(sl::blocking([] { return 1; }));
  CHECK(runs == 500);
}

}  // namespace runtime_test
