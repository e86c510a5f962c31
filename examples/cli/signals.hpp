#pragma once

#include <csignal>
#include <cstdlib>
#include <stop_token>
#include <thread>

#include <pthread.h>

namespace cli {

/// Turns the first Ctrl-C or SIGTERM into a stop request. A second ends the process at once.
/// Must be called before any other thread is started, as they inherit the signal mask.
inline std::stop_token stop_on_signal() {
  sigset_t signals{};
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::stop_source stop;
  std::thread([signals, stop]() mutable {
    int received = 0;
    sigwait(&signals, &received);
    stop.request_stop();
    sigwait(&signals, &received);
    std::_Exit(1);
  }).detach();
  return stop.get_token();
}

}  // namespace cli
