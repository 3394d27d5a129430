#pragma once

#include "fusion/kernel/complex_ops.hpp"
#include "sparse/kernel/entries.hpp"

// Each entry of a square matrix looks for its mirror image in the diagonal.
namespace ingot::kernel::entrywise {

template <class Index>
struct find_mirror {
  static constexpr const char* source = "sparse/kernel/entries_mirror.hpp";

  rows_view<Index> a;
  Index* mirrors;
  flags missing;

  INGOT_FN void operator()(Index row, Index k) const {
    const Index mirror = a.find(a.columns[k], row);
    mirrors[k] = mirror;
    if (mirror < 0) missing.set(0);
  }
};

/// The symmetries that some entry breaks.
enum broken : u8 {
  all_broken,
  pattern_broken,
  symmetric_broken,
  hermitian_broken,
  skew_broken,
  broken_kinds
};

template <class Index, class T>
struct compare_with_mirror {
  static constexpr const char* source = "sparse/kernel/entries_mirror.hpp";

  rows_view<Index> a;
  const T* values;
  flags found;

  INGOT_FN void operator()(Index row, Index k) const {
    const T own = values[k];
    const Index at = a.find(a.columns[k], row);
    const T mirror = at < 0 ? T{} : values[at];
    T conjugate = mirror;
    if constexpr (is_complex<T>) conjugate.im = -conjugate.im;
    if (at < 0) found.set(pattern_broken);
    if (at < 0 && !op::equal(own, mirror)) found.set(all_broken);
    if (!op::equal(own, mirror)) found.set(symmetric_broken);
    if (!op::equal(own, conjugate)) found.set(hermitian_broken);
    if (!op::equal(own, op::negative(mirror))) found.set(skew_broken);
  }
};

}  // namespace ingot::kernel::entrywise
