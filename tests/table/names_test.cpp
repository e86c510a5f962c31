#include <string>
#include <vector>

#include <catch2/catch_test_macros.hpp>

#include <streamload/table/name_registry.hpp>

#include "support/pipeline.hpp"

namespace names_test {

using names = std::vector<std::string>;

names named(const names& written, sl::schema_naming naming = sl::schema_naming::snake_case) {
  sl::name_registry::object_names object;
  return sl::name_registry().name(written, naming, object);
}

TEST_CASE("names become snake_case") {
  CHECK(named({"VendorID", "PULocationID", " Total  Amount ($) ", "col1", "_id", "größe", "%"}) ==
        names{"vendor_id", "pu_location_id", "total_amount", "col1", "_id", "größe", "column"});
}

TEST_CASE("two names never merge, whatever their order, nor take one of ours") {
  CHECK(named({"fee$", "fee%", "ID", "id"}) == names{"fee", "fee_2", "id_2", "id"});
  CHECK(named({"id", "ID", "fee%", "fee$"}) == names{"id", "id_2", "fee_2", "fee"});
  CHECK(named({"a", "A", "a_2", "_object_id"}) == names{"a", "a_3", "a_2", "_object_id_2"});
  CHECK(named({"Id", "ID", "a b"}, sl::schema_naming::direct) == names{"Id_2", "ID", "a b"});
}

}  // namespace names_test
