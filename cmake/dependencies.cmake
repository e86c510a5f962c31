# Finds what the core needs. Each is an imported target, so its headers count as system headers.

find_package(FastFloat CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(Iconv REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Defines streamload::<name> for a dependency that does not always ship a CMake package.
function(streamload_import name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;LIBRARY" "")
  string(TOUPPER "STREAMLOAD_${name}" prefix)
  add_library(streamload::${name} INTERFACE IMPORTED)
  find_path(${prefix}_INCLUDE_DIR ${arg_HEADER} REQUIRED)
  target_include_directories(streamload::${name} INTERFACE "${${prefix}_INCLUDE_DIR}")
  if(arg_LIBRARY)
    find_library(${prefix}_LIBRARY ${arg_LIBRARY} REQUIRED)
    target_link_libraries(streamload::${name} INTERFACE "${${prefix}_LIBRARY}")
  endif()
endfunction()

streamload_import(boost HEADER boost/beast/http/basic_parser.hpp)
streamload_import(bzip2 HEADER bzlib.h LIBRARY bz2)
streamload_import(isal HEADER isa-l/igzip_lib.h LIBRARY isal)
streamload_import(lzma HEADER lzma.h LIBRARY lzma)
streamload_import(uring HEADER liburing.h LIBRARY uring)
streamload_import(zstd HEADER zstd.h LIBRARY zstd)
