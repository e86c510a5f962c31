#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <streamload/core/environment.hpp>
#include <streamload/core/error.hpp>

// Attributes that compile one function for an instruction set, whatever the program's own flags.
#define STREAMLOAD_AVX2 gnu::target("avx2,bmi,bmi2,pclmul,popcnt")
#define STREAMLOAD_AVX512 gnu::target("avx2,bmi,bmi2,pclmul,popcnt,avx512f,avx512bw,avx512vbmi2")

namespace streamload {

/// The instruction sets that the parsers have a form for.
enum class isa : std::uint8_t { portable, avx2, avx512 };

/// Those that this processor can run, slowest first.
inline std::vector<isa> supported_isas() {
  std::vector supported{isa::portable};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul")) {
    supported.push_back(isa::avx2);
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2"))
      supported.push_back(isa::avx512);
  }
#endif
  return supported;
}

/// The fastest one supported, and no faster than what `STREAMLOAD_ISA` names.
inline isa best_isa() {
  const std::string name = environment_variable("STREAMLOAD_ISA");
  if (name == "portable") return isa::portable;
  if (name == "avx2") return std::min(isa::avx2, supported_isas().back());
  if (name == "avx512" || name.empty()) return supported_isas().back();
  throw error(error_kind::usage, "STREAMLOAD_ISA must be portable, avx2 or avx512, not " + excerpt(name));
}

}  // namespace streamload
