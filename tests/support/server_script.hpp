#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "support/process.hpp"

namespace support {

/// The command that runs a Python script of this folder.
std::vector<std::string> python_command(const std::string& script, const std::vector<std::string>& arguments);

/// A Python script of this folder that serves until the end of the scope. It prints facts about itself, a
/// line each, and then events.
class server_script {
 public:
  explicit server_script(const std::string& script, const std::vector<std::string>& arguments = {});
  ~server_script();

  /// Waits for as many lines as there are `facts`, and stores one in each.
  void read_facts(std::initializer_list<std::string*> facts);

  /// The rest of each line so far that starts with `prefix`.
  std::vector<std::string> events(std::string_view prefix) const;

  child& process() { return process_; }

 private:
  child process_;
};

}  // namespace support
