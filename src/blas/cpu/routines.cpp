#include "blas/cpu/routines.hpp"

#include "blas/cpu/openblas_pieces.hpp"
#include "blas/cpu/openblas_threads.hpp"
#include "fusion/kernel/convert.hpp"

namespace ingot::detail {
namespace {

using namespace kernel;
using namespace openblas_pieces;

/// A real type's Hermitian routines are its symmetric ones.
template <class T>
struct cblas;
#define INGOT_CBLAS(T, prefix, he)                         \
  template <>                                              \
  struct cblas<T> {                                        \
    static constexpr auto hemv = cblas_##prefix##he##mv;   \
    static constexpr auto symm = cblas_##prefix##symm;     \
    static constexpr auto hemm = cblas_##prefix##he##mm;   \
    static constexpr auto syrk = cblas_##prefix##syrk;     \
    static constexpr auto herk = cblas_##prefix##he##rk;   \
    static constexpr auto syr2k = cblas_##prefix##syr2k;   \
    static constexpr auto her2k = cblas_##prefix##he##r2k; \
    static constexpr auto trmv = cblas_##prefix##trmv;     \
    static constexpr auto trsv = cblas_##prefix##trsv;     \
    static constexpr auto trmm = cblas_##prefix##trmm;     \
    static constexpr auto trsm = cblas_##prefix##trsm;     \
  };
INGOT_CBLAS(f32, s, sy)
INGOT_CBLAS(f64, d, sy)
INGOT_CBLAS(c64, c, he)
INGOT_CBLAS(c128, z, he)

template <class T>
void run_piece(const routine_call& call) {
  using library = cblas<T>;
  const CBLAS_SIDE side = call.left ? CblasLeft : CblasRight;
  const CBLAS_UPLO half = call.lower ? CblasLower : CblasUpper;
  const CBLAS_DIAG diagonal = call.unit_diagonal ? CblasUnit : CblasNonUnit;
  const CBLAS_TRANSPOSE of_a = order_of(call.transposed, call.conjugated);
  const T alpha = call.alpha.get<T>();
  const T beta = call.beta.get<T>();
  const T* a = static_cast<const T*>(call.a.first);
  const T* b = static_cast<const T*>(call.b.first);
  T* c = static_cast<T*>(call.c.first);
  const int lda = call.a.leading;
  const int ldb = call.b.leading;
  const int ldc = call.c.leading;

  switch (call.kind) {
    case routine::symv:
      if (kernel::is_complex<T> && !call.hermitian) {
        // There is no complex symv. A vector with an increment is a matrix of one row.
        return library::symm(CblasColMajor, CblasRight, half, 1, call.m, argument(alpha), a, lda, b, ldb,
                             argument(beta), c, ldc);
      }
      // Some releases of OpenBLAS scale y by a beta of 0, and so keep its NaNs.
      if (!convert<bool>(beta)) {
        for (i64 i = 0; i < call.m; ++i) c[i * ldc] = T{};
      }
      return library::hemv(CblasColMajor, half, call.m, argument(alpha), a, lda, b, ldb, argument(beta), c,
                           ldc);
    case routine::symm:
      return (call.hermitian ? library::hemm : library::symm)(
          CblasColMajor, side, half, call.m, call.n, argument(alpha), a, lda, b, ldb, argument(beta), c, ldc);
    case routine::syrk:
      if (call.hermitian) {
        return library::herk(CblasColMajor, half, of_a, call.n, call.k, convert<c128>(alpha).re, a, lda,
                             convert<c128>(beta).re, c, ldc);
      }
      return library::syrk(CblasColMajor, half, of_a, call.n, call.k, argument(alpha), a, lda, argument(beta),
                           c, ldc);
    case routine::syr2k:
      if (call.hermitian) {
        return library::her2k(CblasColMajor, half, of_a, call.n, call.k, argument(alpha), a, lda, b, ldb,
                              convert<c128>(beta).re, c, ldc);
      }
      return library::syr2k(CblasColMajor, half, of_a, call.n, call.k, argument(alpha), a, lda, b, ldb,
                            argument(beta), c, ldc);
    case routine::trmv: return library::trmv(CblasColMajor, half, of_a, diagonal, call.m, a, lda, c, ldc);
    case routine::trsv: return library::trsv(CblasColMajor, half, of_a, diagonal, call.m, a, lda, c, ldc);
    case routine::trmm:
    case routine::trsm:
      return (call.kind == routine::trsm ? library::trsm : library::trmm)(
          CblasColMajor, side, half, of_a, diagonal, call.m, call.n, argument(alpha), a, lda, c, ldc);
  }
}

/// With a square matrix on the left, c's columns are independent, and with one on the right its rows are.
template <class T>
void run(const routine_call& call) {
  const bool divisible =
      call.kind == routine::symm || call.kind == routine::trmm || call.kind == routine::trsm;
  const i64 lines = call.left ? call.n : call.m;
  const double order = call.left ? call.m : call.n;
  const double worth =
      std::min<double>(order * order * static_cast<double>(lines) / piece_work, openblas_threads());
  const i64 pieces = divisible ? std::clamp(static_cast<i64>(worth), i64{1}, divide_up(lines, granule)) : 1;
  for_openblas_pieces(pieces, 1, [&](i64 i) {
    const interval own = part_of(lines, i, pieces);
    routine_call piece = call;
    (call.left ? piece.n : piece.m) = static_cast<int>(own.length);
    for (routine_matrix* x : {&piece.b, &piece.c}) {
      if (x->first != nullptr)
        x->first = static_cast<T*>(x->first) + own.first * (call.left ? x->leading : 1);
    }
    run_piece<T>(piece);
  });
}

}  // namespace

void openblas_routine(const routine_call& call) {
  visit_blas_type(call.type, [&]<class T>() { run<T>(call); });
}

}  // namespace ingot::detail
