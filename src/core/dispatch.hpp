#pragma once

#include "core/cpu.hpp"

// A file in a simd/ folder is compiled once for each instruction set, into the namespace that INGOT_ISA
// names.

/// Declares functions in each of those namespaces.
#define INGOT_FOR_EACH_CPU(...) \
  namespace baseline {          \
  __VA_ARGS__                   \
  }                             \
  namespace avx2 {              \
  __VA_ARGS__                   \
  }                             \
  namespace avx512 {            \
  __VA_ARGS__                   \
  }

/// This CPU's build of a function that was so declared in namespace `scope`.
#ifdef __x86_64__
#define INGOT_FOR_THIS_CPU(scope, name)                                   \
  (cpu_instruction_set() == instruction_set::avx512 ? scope::avx512::name \
   : cpu_instruction_set() == instruction_set::avx2 ? scope::avx2::name   \
                                                    : scope::baseline::name)
#else
#define INGOT_FOR_THIS_CPU(scope, name) scope::baseline::name
#endif
