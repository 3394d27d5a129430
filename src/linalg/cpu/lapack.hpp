#pragma once

#include <complex>

// NOLINTBEGIN(readability-identifier-naming): LAPACKE reads these names.
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
// NOLINTEND(readability-identifier-naming)
#include <lapacke.h>

#include <cstdint>
#include <tuple>

#include "blas/backend.hpp"
#include "core/fail.hpp"
#include "parallel/threads.hpp"

// What the adapters to LAPACK share. They call the forms that end in _work, which do not scan for NaN.
namespace ingot::detail::dense {

/// Calls function.operator()<T>() with LAPACKE's type for one of its four.
template <class Function>
auto visit_lapack_type(dtype type, Function function) {
  if (type == float32) return function.template operator()<float>();
  if (type == float64) return function.template operator()<double>();
  if (type == complex64) return function.template operator()<std::complex<float>>();
  return function.template operator()<std::complex<double>>();
}

/// Of four routines in the order s, d, c, z, the one for T.
template <class T>
constexpr auto routine_for(auto single, auto dual, auto complex_single, auto complex_dual) {
  return std::get<static_cast<int>(dtype_of<T>) - static_cast<int>(float32)>(
      std::tuple(single, dual, complex_single, complex_dual));
}

/// Calls item(i), in which OpenBLAS starts no threads, on all of Ingot's if there are more than `grain`.
template <class Item>
void for_each_on_openblas(std::int64_t count, std::int64_t grain, const Item& item) {
  load<cpu_blas_backend>(module_id::blas_cpu)
      .run_pieces(
          count, grain, [](const void* context, std::int64_t i) { (*static_cast<const Item*>(context))(i); },
          &item);
}

/// Calls item(i) for each matrix of a batch, each of about so many operations. A few large ones take turns on
/// OpenBLAS's threads, and the rest share Ingot's. `item` must not throw.
template <class Item>
void for_each_matrix(std::int64_t count, double operations, const Item& item) {
  constexpr double worth_all_threads = 1e8;
  constexpr double worth_one_thread = 1e5;
  if (operations >= worth_all_threads && 2 * count <= cpu_threads()) {
    return load<cpu_blas_backend>(module_id::blas_cpu).run_on_pool([&] {
      for (std::int64_t i = 0; i < count; ++i) item(i);
    });
  }
  for_each_on_openblas(count, 1 + static_cast<std::int64_t>(worth_one_thread / (operations + 1000)), item);
}

}  // namespace ingot::detail::dense
