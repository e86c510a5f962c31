#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <string>
#include <system_error>

#include "support/temp_dir.hpp"

namespace support {

temp_dir::temp_dir() {
  std::string name = std::filesystem::temp_directory_path() / "streamload-test-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

temp_dir::~temp_dir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path temp_dir::write(const std::filesystem::path& relative, std::string_view bytes) const {
  auto target = path_ / relative;
  std::filesystem::create_directories(target.parent_path());
  std::ofstream file(target, std::ios::binary);
  if (!(file << bytes).flush()) throw std::runtime_error("cannot write " + target.string());
  return target;
}

}  // namespace support
