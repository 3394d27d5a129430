#include "direct/cpu/suitesparse.hpp"

#include <cblas.h>
#include <omp.h>

#include "ingot/eval.hpp"
#include "ingot/memory.hpp"
#include "ingot/sparse/build.hpp"

namespace ingot::detail::direct {
namespace {

std::vector<suite_index> widened_indices(const array& indices) {
  const auto* first = elements_of<std::int32_t>(indices);
  return {first, first + indices.size()};
}

class suitesparse_backend final : public direct_backend {
 public:
  std::string describe() const override {
    return fmt::format("SuiteSparse {}.{}", SUITESPARSE_MAIN_VERSION, SUITESPARSE_SUB_VERSION);
  }

  bool serves(const request& wanted) const override {
    return wanted.kind != kind::hermitian_ldl && wanted.kind != kind::symmetric_ldl;
  }

  std::unique_ptr<factoriser> analyze(const csr& a, const request& wanted,
                                      const order_source& order) override {
    if (wanted.kind == kind::cholesky) return analyze_for_cholmod(a, wanted, order);
    return wanted.kind == kind::lu ? analyze_for_umfpack(a, wanted, order)
                                   : analyze_for_spqr(a, wanted, order);
  }
};

}  // namespace

suite_pattern::suite_pattern(const sparse::pattern& places)
    : rows(places.rows),
      cols(places.cols),
      offsets(widened_indices(places.offsets)),
      columns(widened_indices(places.columns)) {}

cholmod_sparse suite_pattern::transposed_view(const array& values) {
  cholmod_sparse view{};
  view.nrow = cols;
  view.ncol = rows;
  view.nzmax = columns.size();
  view.p = offsets.data();
  view.i = columns.data();
  view.x = as_input<void>(values);
  view.itype = CHOLMOD_LONG;
  view.xtype = is_complex(values.dtype()) ? CHOLMOD_COMPLEX : CHOLMOD_REAL;
  view.dtype = CHOLMOD_DOUBLE;
  view.sorted = view.packed = 1;
  return view;
}

suite_context::suite_context() : cholmod_common{} {
  cholmod_l_start(this);
  print = 0;
  useGPU = 0;
}

suite_context::~suite_context() { cholmod_l_finish(this); }

void suite_context::check(std::string_view library) const {
  if (status == CHOLMOD_OUT_OF_MEMORY || status == CHOLMOD_TOO_LARGE)
    fail<memory_error>(library, "the factors do not fit in memory");
  if (status < CHOLMOD_OK) fail<device_error>(library, "it failed with status {}", status);
}

owned_sparse suite_context::own(cholmod_sparse* made, std::string_view library) {
  owned_sparse held(made, {this});
  check(library);
  return held;
}

void suite_context::prepare_for_cholesky(int ordering) {
  nmethods = 1;
  method[0].ordering = ordering;
  // Otherwise a small matrix gets L D L^T without pivots, which takes indefinite ones.
  final_ll = 1;
  quick_return_if_not_posdef = 1;
}

without_openmp::without_openmp() : levels_before_(omp_get_max_active_levels()) {
  // OpenBLAS's OpenMP build needs the threads, and shares them.
  if (openblas_get_parallel() != OPENBLAS_OPENMP) omp_set_max_active_levels(0);
}

without_openmp::~without_openmp() { omp_set_max_active_levels(levels_before_); }

array widened(const array& x) {
  const dtype type = double_type(x.dtype());
  return x.dtype() == type ? x : eval(x.astype(type));
}

std::vector<suite_index> suite_order(const order_source& order) {
  const std::vector<std::int32_t>& unknowns = order(0).unknowns;
  return {unknowns.begin(), unknowns.end()};
}

array index_array(const suite_index* indices, std::int64_t count) {
  return wrap(static_cast<const void*>(indices), int64, {count}, {.device = cpu}).copy();
}

ingot::sparse::matrix matrix_from_rows(std::int64_t order, const suite_index* offsets,
                                       const suite_index* indices, const void* values, dtype type) {
  const std::int64_t entries = offsets[order];
  return ingot::sparse::from_csr({order, order}, index_array(offsets, order + 1),
                                 index_array(indices, entries),
                                 wrap(values, type, {entries}, {.device = cpu}));
}

}  // namespace ingot::detail::direct

INGOT_DEFINE_MODULE(ingot::detail::direct::suitesparse_backend);
