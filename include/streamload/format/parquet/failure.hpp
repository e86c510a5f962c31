#pragma once

#include <exception>
#include <new>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <arrow/result.h>
#include <arrow/status.h>
#include <parquet/exception.h>

#include <streamload/core/error.hpp>
#include <streamload/core/task.hpp>
#include <streamload/io/blocking.hpp>

namespace streamload::detail::pq {

/// `reason` must be safe to print.
inline error corrupt(std::string_view reason, std::string column_name = "") {
  return {error_kind::bad_data,
          "the Parquet data is corrupt: " + std::string(reason),
          {.column = std::move(column_name)}};
}

inline error encrypted() {
  return {error_kind::bad_data, "the Parquet file is encrypted, which streamload cannot read"};
}

/// Throws a failed `status` as an error of ours.
inline void check(const ::arrow::Status& status, const std::string& column_name = "") {
  if (status.ok()) return;
  const place where{.column = column_name};
  if (status.IsOutOfMemory() || status.IsCapacityError()) {
    throw error(error_kind::limit, "a few rows decode to far more than max_record_bytes", where);
  }
  const std::string reason = printable(status.message());
  if (status.IsNotImplemented())
    throw error(error_kind::bad_data, "libparquet cannot read it: " + reason, where);
  throw corrupt(reason, column_name);
}

template <class T>
T checked(::arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

/// Runs `call`, which uses libparquet, on a thread that may block, and turns its exceptions into ours.
template <class Call>
task<std::invoke_result_t<Call&>> in_libparquet(Call call) {
  return blocking([call = std::move(call)] {
    try {
      return call();
    } catch (const ::parquet::ParquetStatusException& failure) {
      check(failure.status());
      throw;
    } catch (const error&) {
      throw;
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& failure) {
      throw corrupt(printable(failure.what()));
    }
  });
}

}  // namespace streamload::detail::pq
