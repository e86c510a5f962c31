#pragma once

#include <map>
#include <optional>
#include <string>

namespace support {

/// Environment variables, by name.
using variables = std::map<std::string, std::string>;

/// This process's environment.
variables current_environment();

/// Drops the user's own accounts, endpoints and proxies, so that a test reaches only what it started.
void isolate_environment();

/// Sets a variable, or unsets it given `std::nullopt`, until the end of the scope.
/// Like setenv, it must not race with a thread that reads the environment.
class scoped_env {
 public:
  scoped_env(std::string name, const std::optional<std::string>& value);
  scoped_env(const scoped_env&) = delete;
  scoped_env& operator=(const scoped_env&) = delete;
  ~scoped_env();

 private:
  std::string name_;
  std::optional<std::string> previous_;
};

}  // namespace support
