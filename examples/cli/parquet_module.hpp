#pragma once

#include <dlfcn.h>

#include <streamload/format/format.hpp>

namespace cli {

using parquet_entry = void(streamload::body& input, streamload::object_context& context,
                           streamload::stream<streamload::batch>& batches);

/// Reads Parquet through a module that is loaded on first use. libparquet brings in dozens of libraries,
/// which take longer to load than a small CSV file does.
inline streamload::stream<streamload::batch> read_parquet(streamload::body input,
                                                          streamload::object_context& context) {
  static auto* const entry = [] {
    void* const module = ::dlopen(STREAMLOAD_PARQUET_MODULE, RTLD_LAZY);
    void* const found = module != nullptr ? ::dlsym(module, "streamload_read_parquet") : nullptr;
    if (found != nullptr) return reinterpret_cast<parquet_entry*>(found);
    throw streamload::error(streamload::error_kind::system,
                            "cannot load Parquet support: " + streamload::printable(::dlerror()));
  }();
  streamload::stream<streamload::batch> batches;
  entry(input, context, batches);
  return batches;
}

}  // namespace cli
