#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "support/descriptor.hpp"
#include "support/environment.hpp"

namespace support {

/// How a program ended, and what it printed.
struct run_result {
  int exit_code = 0;  ///< 128 plus the signal's number, if one killed it.
  std::string out;
  std::string err;
};

/// A running program, found on PATH and started with no shell. Killed at the end of the scope.
class child {
 public:
  static constexpr std::chrono::seconds default_timeout{120};

  explicit child(std::vector<std::string> argv, variables extra_env = {});
  child(const child&) = delete;
  child& operator=(const child&) = delete;
  ~child();

  /// What it has printed so far.
  std::string out() const;
  std::string err() const;

  bool running();
  void signal(int number);

  /// The most bytes that it has had resident so far, or 0 once it has ended.
  std::size_t peak_memory();

  /// Polls until `condition` holds. Throws if the program ends or the time runs out first.
  void wait_until(const std::function<bool()>& condition,
                  std::chrono::milliseconds timeout = default_timeout);

  /// Closes its standard input and waits for it to end. Throws if the time runs out first.
  run_result wait(std::chrono::milliseconds timeout = default_timeout);

 private:
  std::string name_;
  descriptor in_;
  descriptor out_;
  descriptor err_;
  pid_t pid_ = 0;
  std::optional<int> exit_code_;
};

/// Runs a program to its end.
run_result run(std::vector<std::string> argv, variables extra_env = {});

/// Runs a program that must succeed, and returns its standard output. Throws what it printed if it fails.
std::string output_of(std::vector<std::string> argv, variables extra_env = {});

}  // namespace support
