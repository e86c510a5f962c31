// The command's Parquet support, as a module of its own; see ../parquet_module.hpp.

#include <utility>

#include <streamload/format/parquet.hpp>

namespace sl = streamload;

extern "C" void streamload_read_parquet(sl::body& input, sl::object_context& context,
                                        sl::stream<sl::batch>& batches) {
  static const sl::parquet every_column;
  batches = every_column.read(std::move(input), context);
}
