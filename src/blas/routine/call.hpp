#pragma once

#include <cstdint>
#include <string_view>

#include "blas/kernel/product.hpp"
#include "core/queue.hpp"
#include "fusion/visit.hpp"

namespace ingot::detail {

/// With `hermitian` set, those that start with "sy" stand for their Hermitian twins.
enum class routine : std::uint8_t { symv, symm, syrk, syr2k, trmv, trmm, trsv, trsm };

struct routine_matrix {
  void* first;
  /// For a vector, its increment. If that is negative, `first` is the lowest address.
  /// It is positive for symv.
  int leading;
};

/// One call as the reference BLAS spells it: column-major, with nothing empty. The output is always c.
struct routine_call {
  std::string_view operation;
  routine kind;
  dtype type;
  /// Never set for a real type.
  bool hermitian = false;
  bool left = true;
  bool lower = true;
  bool unit_diagonal = false;
  /// How a is read. It is conjugated only if it is transposed.
  bool transposed = false;
  bool conjugated = false;
  /// The lengths of c, and the inner one of a rank update.
  int m = 0;
  int n = 0;
  int k = 0;
  routine_matrix a{};
  routine_matrix b{};
  routine_matrix c{};
  /// Of `type`, also where the routine reads only a real part. Neither is stored.
  kernel::blas::number alpha{};
  kernel::blas::number beta{};
  queue* stream = nullptr;
};

/// Calls function.operator()<T>() with the kernels' type for one of BLAS's four.
template <class Function>
void visit_blas_type(dtype type, Function function) {
  kernel::visit(type, [&]<class T, dtype Type>() {
    if constexpr (Type >= float32) function.template operator()<T>();
  });
}

}  // namespace ingot::detail
