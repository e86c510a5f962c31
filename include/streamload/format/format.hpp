#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <streamload/core/body.hpp>
#include <streamload/core/stream.hpp>
#include <streamload/table/batch.hpp>
#include <streamload/table/names.hpp>
#include <streamload/table/type_tracker.hpp>

namespace streamload {

/// What applies to every format.
struct parse_options {
  schema columns{};  ///< Types to use, in place of inferring them. A value that does not fit is an error.
  streamload::schema_naming schema_naming = schema_naming::snake_case;
  std::size_t max_record_bytes = std::size_t{64} << 20;
};

/// One object's columns.
struct object_columns {
  column_names names;
  std::vector<column_knowledge*> knowledge;
};

/// What the objects of one `parse` share. Any thread may use it.
class parse_context {
 public:
  parse_context(parse_options options, std::shared_ptr<type_tracker> types)
      : options_(std::move(options)), types_(std::move(types)), found_(options_.columns.size()) {
    constexpr std::size_t largest_record = std::size_t{1} << 30;
    if (options_.max_record_bytes == 0 || options_.max_record_bytes > largest_record) {
      throw error(error_kind::usage, "max_record_bytes must be between 1 and 1 GiB");
    }
    for (std::size_t i = 0; i < options_.columns.size(); ++i) declared_.add(options_.columns[i].name, i);
  }

  [[nodiscard]] const parse_options& options() const noexcept { return options_; }

  /// The columns for the names that an object gives its own. They live as long as this context.
  std::shared_ptr<const object_columns> columns_for(std::vector<std::string> written) {
    const std::lock_guard lock(mutex_);
    if (last_ && written == last_written_) return last_;
    auto names =
        std::make_shared<const std::vector<std::string>>(column_names_for(written, options_.schema_naming));
    std::vector<column_knowledge*> knowledge;
    for (const std::string& name : *names) knowledge.push_back(&types_->column(name, declared_type(name)));
    last_ = std::make_shared<const object_columns>(object_columns{std::move(names), std::move(knowledge)});
    last_written_ = std::move(written);
    return last_;
  }

  /// Throws if a declared column was in no object, which is most likely a typing mistake.
  void check_declared_columns_were_found() const {
    for (std::size_t i = 0; last_ && i < found_.size(); ++i) {
      if (found_[i]) continue;
      throw error(error_kind::usage,
                  fmt::format("columns (--columns) names {}, but the input has no such column",
                              excerpt(options_.columns[i].name)));
    }
  }

 private:
  std::optional<data_type> declared_type(const std::string& name) {
    const std::size_t index = declared_.find(name);
    if (index == name_index::none) return std::nullopt;
    found_[index] = true;
    return options_.columns[index].type;
  }

  parse_options options_;
  std::shared_ptr<type_tracker> types_;
  name_index declared_;

  std::mutex mutex_;
  std::vector<bool> found_;
  std::vector<std::string> last_written_;
  std::shared_ptr<const object_columns> last_;
};

/// Turns one object's content into batches, in row order. `read` is called for several objects at once, and
/// the format and the context outlive its stream. Its errors need not name the object.
template <class Format>
concept format =
    std::copy_constructible<Format> && requires(const Format reader, body input, parse_context& context) {
      { reader.read(std::move(input), context) } -> std::same_as<stream<batch>>;
    };

}  // namespace streamload
