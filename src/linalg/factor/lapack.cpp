#include "linalg/cpu/lapack.hpp"

#include "linalg/factor/backend.hpp"
#include "linalg/factor/lapack_panels.hpp"
#include "linalg/factor/library_matrices.hpp"

namespace ingot::detail::dense {
namespace {

/// Calls factor(i, by_panels) for each matrix.
template <class Factor>
void factor_each(const library_matrices& all, double operations, const Factor& factor) {
  if (!panel_schedule::suits(all.count, std::min(all.rows, all.columns)))
    return for_each_matrix(all.count, operations, [&](std::int64_t i) { all.info[i] = factor(i, false); });
  for (std::int64_t i = 0; i < all.count; ++i) all.info[i] = factor(i, true);
}

class by_lapack final : public factor_backend {
 public:
  void getrf(const array& a, const array& exchanges, const array& info) override {
    queue& stream = current_queue(cpu);
    const library_matrices all("LAPACK's getrf", a, info, stream);
    auto* const rows = static_cast<lapack_int*>(address_for_write(exchanges, stream));
    const int steps = std::min(all.rows, all.columns);
    visit_lapack_type(a.dtype(), [&]<class T>() {
      factor_each(all, 2.0 / 3 * all.rows * all.columns * steps, [&](std::int64_t i, bool by_panels) {
        return (by_panels ? getrf_by_panels<T> : dense::getrf<T>)(all.rows, all.columns,
                                                                  static_cast<T*>(all[i]), all.leading,
                                                                  rows + i * steps);
      });
    });
  }

  void potrf(const array& a, const array& info) override {
    const library_matrices all("LAPACK's potrf", a, info, current_queue(cpu));
    visit_lapack_type(a.dtype(), [&]<class T>() {
      factor_each(all, 1.0 / 3 * all.rows * all.rows * all.rows, [&](std::int64_t i, bool by_panels) {
        return (by_panels ? potrf_by_panels<T> : dense::potrf<T>)(all.rows, static_cast<T*>(all[i]),
                                                                  all.leading, all.column_major);
      });
    });
  }
};

}  // namespace

factor_backend& lapack_factors() {
  static by_lapack library;
  return library;
}

}  // namespace ingot::detail::dense
