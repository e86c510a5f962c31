#pragma once

#include <filesystem>
#include <string_view>

namespace support {

/// A new empty folder, removed with all it holds at the end of the scope.
class temp_dir {
 public:
  temp_dir();
  temp_dir(const temp_dir&) = delete;
  temp_dir& operator=(const temp_dir&) = delete;
  ~temp_dir();

  const std::filesystem::path& path() const { return path_; }

  /// Writes a file, and any folders above it. Returns its full path.
  std::filesystem::path write(const std::filesystem::path& relative, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

}  // namespace support
