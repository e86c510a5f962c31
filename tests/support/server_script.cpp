#include <algorithm>
#include <exception>
#include <iostream>
#include <sstream>

#include "support/server_script.hpp"

namespace support {

std::vector<std::string> python_command(const std::string& script,
                                        const std::vector<std::string>& arguments) {
  std::vector<std::string> command{"python3", STREAMLOAD_SOURCE_DIR "/tests/support/" + script};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

server_script::server_script(const std::string& script, const std::vector<std::string>& arguments)
    : process_(python_command(script, arguments)) {}

server_script::~server_script() {
  try {
    std::cerr << process_.wait().err;  // Lets the script remove its files, which killing it would not.
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
}

void server_script::read_facts(std::initializer_list<std::string*> facts) {
  process_.wait_until([&] { return std::ranges::count(process_.out(), '\n') >= std::ssize(facts); });
  std::istringstream lines(process_.out());
  for (auto* fact : facts) std::getline(lines, *fact);
}

std::vector<std::string> server_script::events(std::string_view prefix) const {
  std::vector<std::string> found;
  std::istringstream lines(process_.out());
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    if (line.starts_with(prefix)) found.push_back(line.substr(prefix.size()));
  }
  return found;
}

}  // namespace support
