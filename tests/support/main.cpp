#include <deque>
#include <filesystem>
#include <string>

#include <catch2/catch_session.hpp>
#include <catch2/catch_test_case_info.hpp>
#include <catch2/interfaces/catch_interfaces_registry_hub.hpp>
#include <catch2/interfaces/catch_interfaces_testcase.hpp>

#include "support/environment.hpp"

namespace {

// Tags each case with its file, as [core/task_test.cpp], which is how ctest picks it. Catch2's own
// file tags drop the folder, and names repeat across folders.
void tag_cases_with_their_files() {
  static std::deque<std::string> tags;  // Catch2 keeps only views.
  for (const auto& handle : Catch::getRegistryHub().getTestCaseRegistry().getAllTests()) {
    auto& test = const_cast<Catch::TestCaseInfo&>(handle.getTestCaseInfo());
    const std::filesystem::path file = test.lineInfo.file;
    test.tags.emplace_back(tags.emplace_back(file.lexically_relative(STREAMLOAD_SOURCE_DIR "/tests")));
  }
}

}  // namespace

int main(int argc, char** argv) {
  support::isolate_environment();
  tag_cases_with_their_files();
  return Catch::Session().run(argc, argv);
}
