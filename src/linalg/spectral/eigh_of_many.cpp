#include "core/cpu.hpp"
#include "fusion/arguments.hpp"
#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/views.hpp"
#include "linalg/backend.hpp"
#include "linalg/qr/householder.hpp"
#include "linalg/spectral/backend.hpp"
#include "linalg/spectral/methods.hpp"
#include "linalg/spectral/tridiagonal_form.hpp"
#include "linalg/vector_scratch.hpp"
#include "parallel/step.hpp"

// LAPACK's syevd calls OpenBLAS for every column, and each call takes a buffer under one lock for the whole
// process, so threads queue there. Here LAPACK has only the tridiagonal problems, which make few such calls.
namespace ingot::detail::dense {
namespace {

host::tridiagonal_kernel kernel_for(dtype type) {
  return INGOT_FOR_THIS_CPU(host, find_tridiagonal_kernel)(type);
}

void reduce(const array& a, const array& taus, const array& diagonals, const array& beside) {
  step call("reduce to tridiagonal form", cpu);
  const host::tridiagonal_form work{call.write<void>(a), call.write<void>(taus), call.write<void>(diagonals),
                                    call.write<void>(beside), static_cast<int>(a.shape(1))};
  const host::tridiagonal_kernel run = kernel_for(a.dtype());
  const std::int64_t bytes = work.scratch_entries() * itemsize(a.dtype());
  call.on_cpu([&] {
    for_ranges(a.shape(0), 1, [&](std::int64_t first, std::int64_t end) {
      const auto scratch = vector_scratch(bytes);
      for (std::int64_t item = first; item < end; ++item) run(work, item, scratch.get());
    });
  });
}

}  // namespace

bool suits_eigh_of_many(const array& a) {
  // Past this a triangle leaves the cache, and LAPACK's calls are long enough to share the lock.
  constexpr std::int64_t max_bytes = 2 << 20;
  const std::int64_t n = a.shape(1);
  return !a.device().is_gpu() && a.shape(0) >= 4 && n > 1 && n * n * itemsize(a.dtype()) <= max_bytes;
}

eigen_parts eigh_of_many(std::string_view operation, const array& a, bool with_vectors) {
  const std::int64_t count = a.shape(0);
  const std::int64_t n = a.shape(1);
  const dtype real = real_type(a.dtype());
  const array taus = empty({count, n}, a.dtype(), cpu);
  const array values = empty({count, n}, real, cpu);
  const array beside = empty({count, n}, real, cpu);
  reduce(a, taus, values, beside);

  const array rows = empty({count, with_vectors ? n : 0, n}, real, cpu);
  const array codes = empty({count}, int32, cpu);
  library_on(cpu).spectra().lapack_only()->tridiagonal(operation, values, beside, rows, codes);
  if (!with_vectors) return {values, {}, codes};
  const array vectors = eval(matrix_transpose(rows).astype(a.dtype()));
  qr::apply_reflections(matrix_transpose(a)(slice(), slice(1, n), slice(n - 1)), taus(slice(), slice(n - 1)),
                        vectors(slice(), slice(1, n)));
  return {values, vectors, codes};
}

}  // namespace ingot::detail::dense
