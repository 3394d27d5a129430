#include "linalg/cpu/lapack.hpp"

#include "linalg/factor/backend.hpp"
#include "linalg/factor/lapack_lu.hpp"
#include "linalg/factor/library_matrices.hpp"

namespace ingot::detail::dense {
namespace {

class by_lapack final : public factor_backend {
 public:
  void getrf(const array& a, const array& exchanges, const array& info) override {
    queue& stream = current_queue(cpu);
    const library_matrices all("LAPACK's getrf", a, info, stream);
    auto* const rows = static_cast<lapack_int*>(address_for_write(exchanges, stream));
    const int steps = std::min(all.rows, all.columns);
    visit_lapack_type(a.dtype(), [&]<class T>() {
      constexpr int least_shared_steps = 192;
      if (steps >= least_shared_steps && 2 * all.count <= cpu_threads()) {
        for (std::int64_t i = 0; i < all.count; ++i)
          all.info[i] =
              threaded_lu<T>(all.rows, all.columns, static_cast<T*>(all[i]), all.leading, rows + i * steps)
                  .run();
        return;
      }
      const double operations = 2.0 / 3 * all.rows * all.columns * steps;
      for_each_matrix(all.count, operations, [&](std::int64_t i) {
        all.info[i] = threaded_lu<T>::getrf(LAPACK_COL_MAJOR, all.rows, all.columns, static_cast<T*>(all[i]),
                                            all.leading, rows + i * steps);
      });
    });
  }

  void potrf(const array& a, const array& info) override {
    const library_matrices all("LAPACK's potrf", a, info, current_queue(cpu));
    visit_lapack_type(a.dtype(), [&]<class T>() {
      const auto routine =
          routine_for<T>(LAPACKE_spotrf_work, LAPACKE_dpotrf_work, LAPACKE_cpotrf_work, LAPACKE_zpotrf_work);
      for_each_matrix(all.count, 1.0 / 3 * all.rows * all.rows * all.rows, [&](std::int64_t i) {
        all.info[i] = routine(LAPACK_COL_MAJOR, all.column_major ? 'L' : 'U', all.rows,
                              static_cast<T*>(all[i]), all.leading);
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
