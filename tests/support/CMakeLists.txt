# Helpers and main() for every test program. They use nothing of streamload's, so that they can judge it.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(test_support STATIC ${sources})
set_target_properties(test_support PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(test_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(test_support PUBLIC Catch2::Catch2 PRIVATE pugixml::pugixml Threads::Threads ZLIB::ZLIB)

# Lets a test program find its servers and clients when it is run by hand or under a debugger.
find_path(STREAMLOAD_TOOLS_DIR minio PATH_SUFFIXES bin)
if(STREAMLOAD_TOOLS_DIR)
  target_compile_definitions(test_support PRIVATE STREAMLOAD_TOOLS_DIR="${STREAMLOAD_TOOLS_DIR}")
endif()
