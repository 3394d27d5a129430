#pragma once

#include "amg/kernel/rows.hpp"
#include "amg/strength.hpp"
#include "core/fail.hpp"
#include "parallel/step.hpp"

namespace ingot::detail::amg {

template <class T>
kernel::amg::level_rows<T> read_level(step& call, const csr& a) {
  return {call.read<kernel::i32>(a.offsets()), call.read<kernel::i32>(a.columns()), call.read<T>(a.values)};
}

/// How many of a's rows are worth waking other threads for.
inline std::int64_t row_grain(const csr& a) { return 1 + default_grain * a.rows() / (a.entries() + 1); }

inline csr require_narrow(csr a) {
  if (a.offsets().dtype() != int32) {
    fail<size_error>(operation, "a matrix of {} rows and {} entries is past the limit of 2^31 - 2", a.rows(),
                     a.entries());
  }
  return a;
}

}  // namespace ingot::detail::amg
