#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/reading.hpp"

namespace sniffer_test {

using Catch::Matchers::ContainsSubstring;
using support::check_errors;
using support::check_tables;
using support::read;
using support::repeated;
using namespace std::string_literals;

const std::string people = "id:bigint|name:text\n1|Ann\n2|Bo";

TEST_CASE("the delimiter and line ends are found") {
  check_tables({
      {"id,name\n1,Ann\n2,Bo\n", "", people},
      {"id;name\r\n1;Ann\r\n2;Bo\r\n", "", people},
      {"id\tname\r1\tAnn\r2\tBo", "", people},
      {"id|name\n1|Ann\r\n2|Bo", "", people},
      {"sep=;\nid;name\n1;Ann\n2;Bo\n", "", people},
      {"id:name\n1:Ann\n2:Bo\n", "delimiter=:", people},
      {"id;name\n1;Lee, Ann\n2;Ek, Bo, Jr\n", "", "id:bigint|name:text\n1|Lee, Ann\n2|Ek, Bo, Jr"},
      {"id,tags\n1,a;b;c\n2,d;e;f\n", "", "id:bigint|tags:text\n1|a;b;c\n2|d;e;f"},
      {"\"a,b,c\";n\n\"d,e,f\";1\n", "", "a_b_c:text|n:bigint\nd,e,f|1"},
      {"note\nfirst\nleft;right", "", "note:text\nfirst\nleft;right"},
  });
}

TEST_CASE("quoting and escapes are found") {
  check_tables({
      {"\"id\",\"name\"\n\"1\",\"Ann\"\n\"2\",\"Bo\"\n", "", people},
      {"'id','name'\n1,'Ann'\n2,'Bo'\n", "", people},
      {"id,t\n1,'tis\n2,o'clock\n", "", "id:bigint|t:text\n1|'tis\n2|o'clock"},
      {R"(id,t
1,"a \" b"
2,"c\\")",
       "", "id:bigint|t:text\n1|a \" b\n2|c\\"},
      {R"(id,path
1,"C:\dir\"
2,"D:\")",
       "", "id:bigint|path:text\n1|C:\\dir\\\n2|D:\\"},
      {"id\tt\n1\t\"Hi\" she said\n2\tx\n", "", "id:bigint|t:text\n1|\"Hi\" she said\n2|x"},
      {"id,t\n1,\"open\n2,x\n", "quote=none", "id:bigint|t:text\n1|\"open\n2|x"},
  });
}

TEST_CASE("a header is told from data by its types") {
  check_tables({
      {"1,Ann\n2,Bo\n", "", "column_1:bigint|column_2:text\n1|Ann\n2|Bo"},
      {"2024-01-01,x\n2024-01-02,y\n", "", "column_1:date|column_2:text\n2024-01-01|x\n2024-01-02|y"},
      {"1,2\n3,4\n", "header=true", "1:bigint|2:bigint\n3|4"},
      {"a,b\nc,d\n", "", "a:text|b:text\nc|d"},
      {"a,b\nc,d\n", "header=false", "column_1:text|column_2:text\na|b\nc|d"},
      {"land,2023,2024\nSE,5,6\nNO,7,8\n", "", "land:text|2023:bigint|2024:bigint\nSE|5|6\nNO|7|8"},
      {",a,a\n1,2,3\n", "", "column_1:bigint|a:bigint|a_2:bigint\n1|2|3"},
  });
  CHECK_THAT(read("a,b\nc,d\n").notices, ContainsSubstring("header=false"));
  CHECK_THAT(read("1,Ann\n2,Bo\n").notices, ContainsSubstring("header=true"));
  CHECK(read("id,name\n1,Ann\n").notices.empty());
}

TEST_CASE("titles and comments are passed over, and named") {
  check_tables({
      {"Staff list\nid,name\n1,Ann\n2,Bo\n", "", people},
      {"Staff list,\n,\nid,name\n1,Ann\n2,Bo\n,\n", "", people},
      {"# made by hand\n# on Monday, at noon\nid,name\n1,Ann\n# aside\n2,Bo\n", "", people},
      {"x,y\nz,w\nid,name\n1,Ann\n2,Bo\n", "skip_rows=2", people},
      {"%a,b\nid,name\n1,Ann\n%3,Cy\n2,Bo\n", "comment=%", people},
      {"id,name\n#1,Ann\n#2,Bo\n", "", "id:text|name:text\n#1|Ann\n#2|Bo"},
  });
  CHECK_THAT(read("Staff list\n\nid,name\n1,Ann\n2,Bo\n").notices,
             ContainsSubstring("2 lines") && ContainsSubstring("Staff list"));
}

TEST_CASE("data is never taken for a title") {
  check_errors({
      {"a,b\n1,2,3\n4,5,6\n7,8,9\n", "", "line 2: expected 2 fields but found 3"},
      {"1\n2,x\n3,y\n4,z\n", "", "expected 1 field"},
      {"Staff list\nid,name\n1,Ann\n2\n3,Cy\n", "", "line 4: expected 2 fields but found 1"},
  });
}

TEST_CASE("NULLs and empty rows follow their options") {
  check_tables({
      {"n,t\nNA,NA\n2,\"NA\"\n3,-\n", "null_value=NA,-", "n:bigint|t:text\nNULL|NULL\n2|NA\n3|NULL"},
      {"a,b\n1,2\n\n,\n3,4\n", "keep_empty_rows", "a:bigint|b:bigint\n1|2\nNULL|NULL\nNULL|NULL\n3|4"},
      {"a,b\r\n1,2\r\n\r\n3,4\r\n", "keep_empty_rows", "a:bigint|b:bigint\n1|2\nNULL|NULL\n3|4"},
  });
}

TEST_CASE("numbers are read in the spelling that their column settles") {
  check_tables({
      {"k;v\na;1,5\nb;-20,25\n", "", "k:text|v:double\na|1.5\nb|-20.25"},
      {"k;v\na;1.234\nb;1.234,5\n", "", "k:text|v:double\na|1234\nb|1234.5"},
      {"k;v\na;1 234,5\nb;2\u00A0000,25\n", "", "k:text|v:double\na|1234.5\nb|2000.25"},
      {"k,v\na,\"1,234\"\nb,\"1,234,567\"\n", "", "k:text|v:bigint\na|1234\nb|1234567"},
      {"k,v\na,\"1,234.50\"\nb,7\n", "", "k:text|v:double\na|1234.5\nb|7"},
      {"k;v\na;1'234.5\n", "", "k:text|v:double\na|1234.5"},
      {"k, v\na, 1\nb, 2\n", "", "k:text|v:bigint\na|1\nb|2"},
      {"k;v\na;1,234\n", "decimal_separator=,", "k:text|v:double\na|1.234"},
      {"k;v\na;1,234\n", "decimal_separator=.", "k:text|v:bigint\na|1234"},
  });
}

TEST_CASE("dates and times are read in the spelling that their column settles") {
  check_tables({
      {"d\n01/02/2024\n31/01/2024\n", "", "d:date\n2024-02-01\n2024-01-31"},
      {"d\n01/02/2024\n1/31/2024\n", "", "d:date\n2024-01-02\n2024-01-31"},
      {"d\n31.01.2024 9:05\n", "", "d:timestamp\n2024-01-31 09:05:00"},
      {"d\n1/31/2024 12:05:00 AM\n1/31/2024 1:05:00 PM\n", "",
       "d:timestamp\n2024-01-31 00:05:00\n2024-01-31 13:05:00"},
      {"d\n2024/1/2\n", "", "d:date\n2024-01-02"},
      {"d\n02-Jan-2024\n\"March 4, 2024\"\n5 Apr 2024\n", "", "d:date\n2024-01-02\n2024-03-04\n2024-04-05"},
      {"d\n01/02/2024\n", "date_format=%d/%m/%Y", "d:date\n2024-02-01"},
      {"d\n01-02-24\n01-02-70\n", "date_format=MM-DD-YY", "d:date\n2024-01-02\n1970-01-02"},
  });
}

TEST_CASE("what can be read two ways, or only looks like a number or a date, stays as it is written") {
  for (const std::string values :
       {"01/02/2024", "31/01/2024\n01/31/2024", "01/02/24", "1,234", "1,5\n1,234.5", "1,2,3",
        "192.168.100.200", "1.2.3", "2024.1.5", "555 123 456", "007,5", "12,34,56", "5%"}) {
    CAPTURE(values);
    CHECK(support::outcome("v\n" + values, "delimiter=tab&header=true") == "v:text\n" + values);
  }
  CHECK_THAT(read("d\n01/02/2024\n").notices, ContainsSubstring("date_format"));
  CHECK_THAT(read("k,v\na,\"1,234\"\n").notices, ContainsSubstring("decimal_separator"));
}

TEST_CASE("a spelling may be settled far into the object") {
  const std::string table = read("d\n" + repeated("01/02/2024\n", 30'000) + "31/01/2024\n").table;
  CHECK((table == "d:date\n" + repeated("2024-02-01\n", 30'000) + "2024-01-31"));
}

TEST_CASE("the dialect is found after the encoding") {
  check_tables({
      {"\xFF\xFEk\0\t\0v\0\r\0\n\0\xE9\0\t\0\x31\0"s, "", "k:text|v:bigint\né|1"},
      {"gr\xF6\xDF\x65;n\n\x80;1\n", "encoding=cp1252", "größe:text|n:bigint\n€|1"},
  });
}

TEST_CASE("bad rows are set aside with their line, column and text") {
  const std::string text = "n,t\n1,a\n2\n3,\"b\nc\"\nx,d\n4,\xE9\n5,\"e\"f\n6,g,h\n7,i";
  for (std::size_t size = 1; size <= text.size(); ++size) {
    const support::reading result = read(text, "max_errors=5&columns=n:bigint", size);
    REQUIRE(result.table == "n:bigint|t:text\n1|a\n3|b\nc\n7|i");
    REQUIRE(result.rejects == "3||2\n6|n|x,d\n7|t|4,\xE9\n8||5,\"e\"f\n9||6,g,h\n");
  }
  check_errors({{text, "max_errors=4&columns=n:bigint", "line 9: expected 2 fields"}});
  // A bad row has no say in any type.
  check_tables({{"n,v\n1,2\nx,y\n", "max_errors=1&columns=n:bigint", "n:bigint|v:bigint\n1|2"}});
}

TEST_CASE("wrong options are refused by name") {
  check_errors({
      {"a\n1\n", "delimiter=\"", "delimiter"},
      {"a\n1\n", "date_format=%d/%m", "date_format"},
      {"a\n1\n", "decimal_separator=;", "decimal_separator"},
      {"a\n1\n", "max_record_bytes=0", "max_record_bytes"},
      {"a\n1\n", "columns=a:varchar", "is not a type"},
  });
}

}  // namespace sniffer_test
