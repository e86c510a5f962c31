// What most tests compile and what rarely changes. streamload's own headers stay out: an edit to one
// would rebuild this, and then every test.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <chrono>
#include <condition_variable>
#include <coroutine>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <ranges>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <variant>
#include <vector>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <boost/beast/http/basic_parser.hpp>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_all.hpp>
#include <catch2/matchers/catch_matchers_all.hpp>
#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <openssl/ssl.h>
#include <pugixml.hpp>
#include <simdjson.h>
