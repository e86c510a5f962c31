#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <streamload/core/error.hpp>
#include <streamload/sink/duckdb/library.hpp>
#include <streamload/table/column.hpp>

namespace streamload::detail {

/// A connection to a DuckDB file. Every call blocks, the destructor too.
class duckdb_connection {
 public:
  using row = std::vector<std::string>;

  explicit duckdb_connection(const std::filesystem::path& file) : file_(std::filesystem::absolute(file)) {
    duckdb_handle config(api_->destroy_config);
    api_->create_config(config.out());
    // Loading a file must not make DuckDB download anything.
    api_->set_config(config.get(), "autoinstall_known_extensions", "false");
    // A file's lock keeps out only other processes. Within this one, connections must share one instance.
    static void* const instances = api_->create_instance_cache();
    char* message = nullptr;
    if (api_->get_or_create_from_cache(instances, file_.c_str(), database_.out(), config.get(), &message) !=
        0) {
      const std::unique_ptr<char, void (*)(void*)> owner(message, api_->free);
      throw failure(message);
    }
    if (api_->connect(database_.get(), connection_.out()) != 0) throw failure("cannot connect");
    // DuckDB opens an existing `x.csv` as a view in memory, where all that is loaded would be lost.
    if (select("SELECT 'file' FROM duckdb_databases() WHERE database_name = current_database() AND path IS "
               "NOT NULL")
            .empty()) {
      throw failure("this file is not a database");
    }
  }

  /// Runs `sql` and gives its rows, whose values must all be text and not NULL.
  std::vector<row> select(const std::string& sql) const {
    const auto result = run(sql);
    std::vector<row> rows;
    for (;;) {
      const duckdb_handle chunk(api_->destroy_data_chunk, api_->fetch_chunk(*result));
      if (chunk.get() == nullptr) return rows;
      for (std::size_t r = 0; r < api_->data_chunk_get_size(chunk.get()); ++r)
        rows.push_back(read_row(chunk, r));
    }
  }

  void execute(const std::string& sql) const { run(sql); }

  [[nodiscard]] duckdb_library::ptr get() const noexcept { return connection_.get(); }

  [[nodiscard]] error failure(const char* message) const {
    std::string text = message != nullptr ? message : "no reason given";
    text.resize(std::min(text.find("\n\nLINE "), text.size()));  // The rest is our own SQL.
    std::ranges::replace(text, '\n', ' ');
    return {error_kind::destination, "DuckDB: " + printable(text), {file_.string()}};
  }

 private:
  std::shared_ptr<duckdb_library::result> run(const std::string& sql) const {
    const std::shared_ptr<duckdb_library::result> result(new duckdb_library::result{},
                                                         [api = api_](auto* done) {
                                                           api->destroy_result(done);
                                                           delete done;
                                                         });
    if (api_->query(get(), sql.c_str(), result.get()) != 0) throw failure(api_->result_error(result.get()));
    return result;
  }

  [[nodiscard]] row read_row(const duckdb_handle& chunk, std::size_t index) const {
    row values;
    for (std::size_t c = 0; c < api_->data_chunk_get_column_count(chunk.get()); ++c) {
      const void* const strings = api_->vector_get_data(api_->data_chunk_get_vector(chunk.get(), c));
      const duckdb_library::string& value = static_cast<const duckdb_library::string*>(strings)[index];
      const char* const inline_text = reinterpret_cast<const char*>(&value) + sizeof value.size;
      values.emplace_back(value.size <= text_view::max_inline ? inline_text : value.data, value.size);
    }
    return values;
  }

  const duckdb_library* api_ = &duckdb_library::get();
  std::filesystem::path file_;
  duckdb_handle database_{api_->close};
  duckdb_handle connection_{api_->disconnect};
};

}  // namespace streamload::detail
