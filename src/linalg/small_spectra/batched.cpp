#include "linalg/small_spectra/batched.hpp"

#include <algorithm>

#include "core/cpu.hpp"
#include "core/fail.hpp"
#include "ingot/creation.hpp"
#include "ingot/linalg/status.hpp"
#include "linalg/small_spectra/cpu_kernels.hpp"
#include "linalg/vector_scratch.hpp"
#include "parallel/step.hpp"

namespace ingot::detail::dense {
namespace {

using kernel::spectra::batch;
using kernel::spectra::problem;
using kernel::spectra::sizes;

static_assert(kernel::spectra::not_converged == linalg::not_converged &&
              kernel::spectra::not_finite == linalg::not_finite);

constexpr int warp = 32;
/// These keep sums of squares and offsets in range.
constexpr std::int64_t most_rows = 1024;
constexpr std::int64_t most_columns = 128;
/// Larger orders gain little from a kernel of their own, so they share a few.
constexpr int largest_fixed_order = 4;

int parts_of(dtype type) { return is_complex(type) ? 2 : 1; }

int scratch_bytes(problem kind, dtype type, sizes size) {
  return size.scratch(kind, parts_of(type)) * static_cast<int>(itemsize(real_type(type)));
}

sizes sizes_of(const array& a, singular_vectors wanted) {
  const auto rows = static_cast<int>(std::max(a.shape(1), a.shape(2)));
  const auto columns = static_cast<int>(std::min(a.shape(1), a.shape(2)));
  if (wanted == singular_vectors::none) return {rows, columns, 0};
  return {rows, columns, wanted == singular_vectors::full ? rows : columns};
}

singular_vectors all_or_none(bool with_vectors) {
  return with_vectors ? singular_vectors::full : singular_vectors::none;
}

host::spectra_kernel cpu_kernel(problem kind, dtype type) {
  return INGOT_FOR_THIS_CPU(host, find_spectra)(kind, type);
}

void run_on_cpu(problem kind, dtype type, const batch& work) {
  const host::spectra_kernel chosen = cpu_kernel(kind, type);
  const std::int64_t bytes = std::int64_t{scratch_bytes(kind, type, work.size)} * chosen.lanes;
  const std::int64_t steps = 50 * std::int64_t{work.size.rows} * work.size.columns * work.size.columns;
  for_ranges(divide_up(work.count, chosen.lanes), divide_up(default_grain, steps),
             [&](std::int64_t first, std::int64_t end) {
               const auto scratch = vector_scratch(bytes);
               for (std::int64_t i = first; i < end; ++i) chosen.solve(work, i * chosen.lanes, scratch.get());
             });
}

/// Few threads for each matrix waste the least, since only one of them chases the bulge. But it takes many
/// warps, and so little shared memory for each, to hide their waits. The figures were measured on an H100.
int members_for(const batch& work, int bytes, device gpu) {
  const std::int64_t busy_threads = std::int64_t{4} * warp * multiprocessors(gpu);
  const auto too_few = [&](int members) {
    if (bytes * (warp / members) > 24 * 1024) return true;
    if (work.size.rows <= largest_fixed_order) return false;
    return bytes > 160 * members * members ||
           (members < work.size.rows && work.count * members < busy_threads);
  };
  int members = 1;
  while (members < warp && too_few(members)) members *= 2;
  return members;
}

void run_on_gpu(step& call, problem kind, dtype type, const batch& work, device gpu) {
  const int bytes = scratch_bytes(kind, type, work.size);
  const int members = members_for(work, bytes, gpu);
  const int m = work.size.rows;
  const int order = m == work.size.columns && m <= largest_fixed_order ? m : 0;
  const int items = warp / members;
  call.launch(spectra_source(kind, type, members, order),
              {divide_up(work.count, items), 1, warp, bytes * items}, &work);
}

/// A vector of matrices takes as long as LAPACK takes for about one for each 16 of their order, and its
/// scratch should stay in the cache.
bool beats_lapack(problem kind, dtype type, sizes size, std::int64_t count) {
  const int lanes = cpu_kernel(kind, type).lanes;
  if (size.columns > 16 * lanes || scratch_bytes(kind, type, size) * lanes > 2 << 20) return false;
  const std::int64_t break_even = divide_up(std::max(size.columns, size.rows / 4), 16);
  return break_even == 1 || count >= break_even * cpu_threads();
}

/// One warp is slow on a larger matrix, so those pay only if there are enough of them to fill the GPU.
bool beats_cusolver(problem kind, dtype type, sizes size, std::int64_t count) {
  constexpr int shared_bytes_of_any_gpu = 64 * 1024;
  if (size.columns > 64 || scratch_bytes(kind, type, size) > shared_bytes_of_any_gpu) return false;
  return count >= 512 || (size.columns <= 32 && size.rows <= 256);
}

bool suits(problem kind, const array& a, singular_vectors wanted) {
  if (std::max(a.shape(1), a.shape(2)) > most_rows || std::min(a.shape(1), a.shape(2)) > most_columns)
    return false;
  const sizes size = sizes_of(a, wanted);
  return (a.device().is_gpu() ? beats_cusolver : beats_lapack)(kind, a.dtype(), size, a.shape(0));
}

/// Runs the matrices of `a`, or their transposes. The caller has set the outputs.
void run(step& call, problem kind, const array& a, bool transposes, batch work) {
  work.a = call.read<void>(a);
  work.item_step = a.strides()[0];
  work.row_step = a.strides()[transposes ? 2 : 1];
  work.column_step = a.strides()[transposes ? 1 : 2];
  work.count = a.shape(0);
  if (call.on_gpu()) return run_on_gpu(call, kind, a.dtype(), work, a.device());
  call.on_cpu([&] { run_on_cpu(kind, a.dtype(), work); });
}

}  // namespace

std::string spectra_source(problem kind, dtype type, int members, int order) {
  return entry_point("linalg/kernel/spectra_warp.cuh",
                     fmt::format("spectra::warp_kernel<{}, {}, spectra::problem::{}, {}, {}>",
                                 real_type(type) == float32 ? "f32" : "f64", parts_of(type),
                                 kind == problem::eigh ? "eigh" : "svd", members, order));
}

bool suits_batched_eigh(const array& a, bool with_vectors) {
  return suits(problem::eigh, a, all_or_none(with_vectors));
}

bool suits_batched_svd(const array& a, singular_vectors wanted) { return suits(problem::svd, a, wanted); }

eigen_parts batched_eigh(const array& a, bool upper, bool with_vectors) {
  const std::int64_t count = a.shape(0);
  batch work{};
  work.size = sizes_of(a, all_or_none(with_vectors));
  const int n = work.size.rows;
  eigen_parts parts{
      empty({count, n}, real_type(a.dtype()), a.device()), {}, empty({count}, int32, a.device())};
  step call("eigh", a.device());
  work.values = call.write<void>(parts.values);
  work.codes = call.write<kernel::i32>(parts.codes);
  if (with_vectors) {
    parts.vectors = empty(a.shape(), a.dtype(), a.device());
    work.left = {call.write<void>(parts.vectors), n, 1};
  }
  // The transpose of a Hermitian matrix is its conjugate.
  work.conjugates = upper;
  run(call, problem::eigh, a, upper, work);
  return parts;
}

singular_parts batched_svd(const array& a, singular_vectors wanted) {
  const std::int64_t count = a.shape(0);
  batch work{};
  work.size = sizes_of(a, wanted);
  const auto [rows, columns, vectors] = work.size;
  // The factors of a wide matrix are those of its transpose, transposed and exchanged.
  const bool wide = a.shape(1) < a.shape(2);
  singular_parts parts{
      {}, empty({count, columns}, real_type(a.dtype()), a.device()), {}, empty({count}, int32, a.device())};
  step call("svd", a.device());
  work.values = call.write<void>(parts.values);
  work.codes = call.write<kernel::i32>(parts.codes);
  if (vectors > 0) {
    const int u_columns = wide ? columns : vectors;
    parts.u = empty({count, a.shape(1), u_columns}, a.dtype(), a.device());
    parts.vh = empty({count, wide ? vectors : columns, a.shape(2)}, a.dtype(), a.device());
    work.left = {call.write<void>(parts.u), u_columns, 1};
    work.right = {call.write<void>(parts.vh), 1, wide ? rows : columns};
    if (wide) std::swap(work.left, work.right);
  }
  run(call, problem::svd, a, wide, work);
  return parts;
}

}  // namespace ingot::detail::dense
