#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include <streamload/core/printable.hpp>

namespace streamload {

enum class error_kind : std::uint8_t {
  usage,        ///< A wrong option, URI or glob.
  not_found,    ///< No such bucket, object or file, or nothing matches.
  denied,       ///< Credentials or permissions.
  certificate,  ///< The server's identity could not be verified.
  unavailable,  ///< The network or the store failed, and may recover.
  store,        ///< The store gave an answer that asking again will not change.
  changed,      ///< An object was replaced while it was being read.
  bad_data,     ///< A corrupt stream, a bad row, or a value that does not fit its column.
  limit,        ///< The input is past a stated limit.
  destination,  ///< The sink refused or failed.
  system,       ///< The operating system refused.
  cancelled,
};

/// Where in the input an error lies. Any part may be missing.
struct place {
  std::string object{};
  std::uint64_t line = 0;  ///< Counted from 1.
  std::string column{};
};

/// Every failure that the library reports. `what()` is one line that is safe to print.
class error : public std::runtime_error {
 public:
  /// Text from outside must pass through `printable` or `excerpt` on its way into `cause`.
  error(error_kind kind, std::string cause, place where = {})
      : std::runtime_error(describe(where, cause)),
        kind_(kind),
        cause_(std::move(cause)),
        where_(std::move(where)) {}

  [[nodiscard]] error_kind kind() const noexcept { return kind_; }
  [[nodiscard]] const std::string& cause() const noexcept { return cause_; }
  [[nodiscard]] const place& where() const noexcept { return where_; }

  /// This error, naming the object. For code that is handed bytes without their origin.
  [[nodiscard]] error in_object(std::string object) const {
    return {kind_, cause_, {std::move(object), where_.line, where_.column}};
  }

 private:
  static std::string describe(const place& where, std::string_view cause) {
    std::string text = printable(where.object);
    const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
    if (where.line != 0) add(fmt::format("line {}", where.line));
    if (!where.column.empty()) add("column " + excerpt(where.column));
    return fmt::format("{}{}{}", text, text.empty() ? "" : ": ", cause);
  }

  error_kind kind_;
  std::string cause_;
  place where_;
};

/// The system's words for an `errno` value.
inline std::string errno_text(int code) { return std::generic_category().message(code); }

}  // namespace streamload
