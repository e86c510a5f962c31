#include <array>
#include <csignal>
#include <fstream>
#include <stdexcept>
#include <system_error>
#include <thread>
#include <utility>

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "support/process.hpp"

namespace support {
namespace {

// Output goes to a file in memory: unlike a pipe, it never fills and blocks the program.
descriptor capture_file() {
  descriptor file(checked(::memfd_create("output", MFD_CLOEXEC), "memfd_create"));
  checked(::fcntl(file.get(), F_SETFL, O_APPEND), "fcntl");
  return file;
}

std::string captured(const descriptor& file) {
  struct stat status{};
  checked(::fstat(file.get(), &status), "fstat");
  std::string text(static_cast<std::size_t>(status.st_size), '\0');
  text.resize(static_cast<std::size_t>(checked(::pread(file.get(), text.data(), text.size(), 0), "pread")));
  return text;
}

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (auto& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(variables overrides) {
  overrides.merge(current_environment());
  std::vector<std::string> entries;
  entries.reserve(overrides.size());
  for (const auto& [name, value] : overrides) entries.emplace_back(name).append("=").append(value);
  return entries;
}

pid_t spawn_program(std::vector<std::string> argv, std::vector<std::string> env, int in, int out, int err) {
  const auto c_argv = c_strings(argv);
  const auto c_env = c_strings(env);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);

  // Ignored and blocked signals are inherited, and a shell ignores SIGINT in a background job.
  posix_spawnattr_t attributes;
  sigset_t signals;
  ::posix_spawnattr_init(&attributes);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

  pid_t pid = 0;
  const int error = ::posix_spawnp(&pid, c_argv[0], &actions, &attributes, c_argv.data(), c_env.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + argv[0]);
  return pid;
}

}  // namespace

child::child(std::vector<std::string> argv, variables extra_env)
    : name_(argv.at(0)), out_(capture_file()), err_(capture_file()) {
  std::array<int, 2> ends{};
  checked(::pipe2(ends.data(), O_CLOEXEC), "pipe2");
  const descriptor read_end(ends[0]);
  in_ = descriptor(ends[1]);
  pid_ = spawn_program(std::move(argv), environment_with(std::move(extra_env)), read_end.get(), out_.get(),
                       err_.get());
}

child::~child() {
  if (exit_code_) return;
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

std::string child::out() const { return captured(out_); }

std::string child::err() const { return captured(err_); }

bool child::running() {
  int status = 0;
  if (!exit_code_ && checked(::waitpid(pid_, &status, WNOHANG), "waitpid") == pid_) {
    exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !exit_code_;
}

void child::signal(int number) {
  if (running()) checked(::kill(pid_, number), "kill");
}

// The figure from wait4 would include this process's own memory, which the child had until its exec.
std::size_t child::peak_memory() {
  if (!running()) return 0;
  std::ifstream status("/proc/" + std::to_string(pid_) + "/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("VmHWM:")) return std::stoul(line.substr(line.find(':') + 1)) << 10;
  }
  return 0;
}

void child::wait_until(const std::function<bool()>& condition, std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  for (;;) {
    const bool was_running = running();  // Asked first: its last act may be what the condition awaits.
    if (condition()) return;
    if (!was_running) throw std::runtime_error(name_ + " ended early:\n" + err());
    if (std::chrono::steady_clock::now() > deadline)
      throw std::runtime_error(name_ + " timed out:\n" + err());
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

run_result child::wait(std::chrono::milliseconds timeout) {
  in_.close();
  wait_until([this] { return !running(); }, timeout);
  return {.exit_code = *exit_code_, .out = out(), .err = err()};
}

run_result run(std::vector<std::string> argv, variables extra_env) {
  return child(std::move(argv), std::move(extra_env)).wait();
}

std::string output_of(std::vector<std::string> argv, variables extra_env) {
  const std::string name = argv.at(0);
  auto result = run(std::move(argv), std::move(extra_env));
  if (result.exit_code != 0) throw std::runtime_error(name + " failed:\n" + result.err + result.out);
  return std::move(result.out);
}

}  // namespace support
