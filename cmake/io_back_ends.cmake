# Sets `io_back_ends` to the values of STREAMLOAD_IO that work on this machine.

try_run(io_uring_status io_uring_probe_compiled
  SOURCE_FROM_CONTENT io_uring_probe.cpp [[
    #include <liburing.h>
    int main() {
      io_uring ring{};
      return -io_uring_queue_init(2, &ring, 0);
    }
  ]]
  NO_CACHE
  LINK_LIBRARIES streamload::uring
  COMPILE_OUTPUT_VARIABLE io_uring_probe_log)

if(NOT io_uring_probe_compiled)
  message(FATAL_ERROR "A program that uses liburing does not build:\n${io_uring_probe_log}")
elseif(io_uring_status EQUAL 0)
  set(io_back_ends uring poll)
else()
  set(io_back_ends poll)
  message(WARNING "IO_URING WILL NOT BE TESTED: the kernel refuses it here (errno ${io_uring_status}), "
                  "as it does under Docker's default profile. Only the poll back end is tested.")
endif()
