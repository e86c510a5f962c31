# The target `header_check`: every header compiles alone, and survives being included twice.
# Unused inline code is not emitted, so this costs what -fsyntax-only does, and the object files
# let the next run skip what has not changed.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/include"
  "${PROJECT_SOURCE_DIR}/include/*.hpp")

set(sources "")
set(includes "")
foreach(header IN LISTS headers)
  set(include "#include <${header}>\n")
  file(CONFIGURE OUTPUT "header_check/${header}.cpp" CONTENT "${include}${include}")
  list(APPEND sources "${PROJECT_BINARY_DIR}/header_check/${header}.cpp")
  string(APPEND includes "${include}")
endforeach()

# All of them together: shows clashing names, and lets clang-tidy see a header that nothing includes.
file(CONFIGURE OUTPUT all_headers.cpp CONTENT "${includes}")

add_library(header_check OBJECT EXCLUDE_FROM_ALL ${sources} "${PROJECT_BINARY_DIR}/all_headers.cpp")
target_link_libraries(header_check PRIVATE streamload::duckdb)
target_compile_options(header_check PRIVATE -O0)
