#include "distributed/mpi/sparse_rows.hpp"

#include <_hypre_parcsr_mv.h>

#include <mutex>

#include "core/fail.hpp"
#include "core/stopwatch.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/ingot.hpp"

namespace ingot::detail::distributed {
namespace {

static_assert(std::is_same_v<HYPRE_Complex, double>, "hypre must be built for real double precision");

/// Where hypre's build keeps its data.
device start_hypre() {
#ifdef HYPRE_USING_CUDA
  static const device home = default_device();
#else
  static const device home = cpu;
#endif
  static std::once_flag started;
  std::call_once(started, [] {
    HYPRE_Init();
#ifdef HYPRE_USING_CUDA
    HYPRE_SetMemoryLocation(home.is_gpu() ? HYPRE_MEMORY_DEVICE : HYPRE_MEMORY_HOST);
    HYPRE_SetExecutionPolicy(home.is_gpu() ? HYPRE_EXEC_DEVICE : HYPRE_EXEC_HOST);
#endif
  });
  return home;
}

/// hypre has its own stream, so this waits for Ingot's.
template <class T>
T* settled(const array& x, bool writes = false) {
  queue& stream = current_queue(x.device());
  const void* const first = writes ? address_for_write(x, stream) : address_for_read(x, stream);
  if (x.device().is_gpu()) synchronize(x.device());
  return static_cast<T*>(const_cast<void*>(first));
}

HYPRE_ParVector object_of(HYPRE_IJVector vector) {
  void* object = nullptr;
  HYPRE_IJVectorGetObject(vector, &object);
  return static_cast<HYPRE_ParVector>(object);
}

struct cycling {
  HYPRE_Solver levels;
  double tolerance;
};

/// hypre's CG preconditions each residual before it tests it, which would waste a cycle on the last.
HYPRE_Int cycle_unless_converged(HYPRE_Solver context, HYPRE_ParCSRMatrix a, HYPRE_ParVector residual,
                                 HYPRE_ParVector change) {
  const auto& [levels, tolerance] = *reinterpret_cast<const cycling*>(context);
  double square = 0;
  HYPRE_ParVectorInnerProd(residual, residual, &square);
  return square < tolerance * tolerance ? HYPRE_ParVectorCopy(residual, change)
                                        : HYPRE_BoomerAMGSolve(levels, a, residual, change);
}

/// The hierarchy is set up beforehand, and kept.
HYPRE_Int keep_levels(HYPRE_Solver /*levels*/, HYPRE_ParCSRMatrix /*a*/, HYPRE_ParVector /*b*/,
                      HYPRE_ParVector /*x*/) {
  return 0;
}

}  // namespace

/// One of hypre's vectors over an array's memory, so that nothing is copied.
class sparse_rows::lent_vector {
 public:
  lent_vector(HYPRE_IJVector vector, const array& x, bool writes)
      : handle(object_of(vector)), data_(hypre_VectorData(hypre_ParVectorLocalVector(handle))), own_(data_) {
    if (x.size() > 0) data_ = settled<double>(x, writes);
#ifdef hypre_ParVectorAllZeros
    hypre_ParVectorAllZeros(handle) = 0;
#endif
  }
  lent_vector(const lent_vector&) = delete;
  lent_vector& operator=(const lent_vector&) = delete;
  ~lent_vector() { data_ = own_; }

  HYPRE_ParVector handle;

 private:
  double*& data_;
  double* own_;
};

sparse_rows::sparse_rows(const ingot::sparse::matrix& own, const std::shared_ptr<engine>& over)
    : grid_(std::dynamic_pointer_cast<const rank_grid>(over)) {
  constexpr std::string_view operation = "sparse_matrix";
  if (!grid_) fail<device_error>(operation, "it needs a grid of ranks, from mpi_grid()");
  world().together(operation, {}, [&] {
    home = start_hypre();
    type = own.dtype();
    order = own.cols();
    own_rows = own.rows();
    came_from_gpu = own.device().is_gpu();
    if (is_complex(type)) fail<type_error>(operation, "hypre takes real matrices, and this is {}", type);
    if (order > std::numeric_limits<HYPRE_BigInt>::max() || own.nnz() > std::numeric_limits<HYPRE_Int>::max())
      fail<size_error>(operation, "{} columns, with {} entries on a rank, are past hypre's indices", order,
                       own.nnz());
    if (!all(isfinite(own.values())).item<bool>())
      fail<value_error>(operation, "the matrix holds an infinity or a NaN");
  });
  std::int64_t all_rows = 0;
  MPI_Allreduce(&own_rows, &all_rows, 1, MPI_INT64_T, MPI_SUM, world().handle());
  MPI_Scan(&own_rows, &first_row, 1, MPI_INT64_T, MPI_SUM, world().handle());
  first_row -= own_rows;
  world().together(operation, fmt::format("{} with {} columns", type, order), [] {});
  if (all_rows != order)
    fail<shape_error>(operation, "it must be square, and the ranks have {} rows of {} columns", all_rows,
                      order);
  if (order > 0) assemble(own);
  serial = grid_->next_serial();
}

void sparse_rows::assemble(const ingot::sparse::matrix& own) {
  array rows;
  array lengths;
  array columns;
  array values;
  world().together("sparse_matrix", {}, [&] {
    const auto parts = ingot::sparse::csr_parts(own);
    rows = stored_as(arange(first_row, first_row + own_rows, 1, int64, home), dtype_of<HYPRE_BigInt>, home);
    lengths = stored_as(diff(parts.offsets), dtype_of<HYPRE_Int>, home);
    columns = stored_as(parts.indices, dtype_of<HYPRE_BigInt>, home);
    values = stored_as(parts.values, float64, home);
    if (own_rows == 0) return;
    const array bare = flatnonzero(ingot::sparse::diagonal(own, first_row) == 0);
    if (bare.size() > 0) bare_row_ = first_row + bare(0).item<std::int64_t>();
  });
  const auto first = static_cast<HYPRE_BigInt>(first_row);
  const auto last = static_cast<HYPRE_BigInt>(first_row + own_rows - 1);
  HYPRE_IJMatrixCreate(world().handle(), first, last, first, last, &matrix_);
  HYPRE_IJMatrixSetObjectType(matrix_, HYPRE_PARCSR);
  if (!home.is_gpu() && own_rows > 0) HYPRE_IJMatrixSetRowSizes(matrix_, settled<HYPRE_Int>(lengths));
  HYPRE_IJMatrixInitialize(matrix_);
  if (values.size() > 0) {
    HYPRE_IJMatrixSetValues(matrix_, static_cast<HYPRE_Int>(own_rows), settled<HYPRE_Int>(lengths),
                            settled<HYPRE_BigInt>(rows), settled<HYPRE_BigInt>(columns),
                            settled<double>(values));
  }
  HYPRE_IJMatrixAssemble(matrix_);
  HYPRE_IJMatrixGetObject(matrix_, reinterpret_cast<void**>(&a_));
  for (HYPRE_IJVector& vector : vectors_) {
    HYPRE_IJVectorCreate(world().handle(), first, last, &vector);
    HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(vector);
    HYPRE_IJVectorAssemble(vector);
  }
}

sparse_rows::~sparse_rows() {
  if (matrix_ == nullptr || !mpi_is_running()) return;
  if (levels_ != nullptr) HYPRE_BoomerAMGDestroy(levels_);
  for (HYPRE_IJVector vector : vectors_) HYPRE_IJVectorDestroy(vector);
  HYPRE_IJMatrixDestroy(matrix_);
}

void sparse_rows::check_vector(std::string_view operation, std::string_view name, const array& x) const {
  if (is_complex(x.dtype()))
    fail<type_error>(operation, "hypre takes real vectors, and {} is {}", name, x.dtype());
  if (x.shape() != dims{own_rows})
    fail<shape_error>(operation, "the rank has {} rows, and its part of {} has shape {}", own_rows, name,
                      x.shape());
}

array sparse_rows::at_home(const array& x) const { return stored_as(x, float64, home); }

void sparse_rows::multiply(double alpha, const array& x, double beta, const array& y) {
  if (order == 0) return;
  const lent_vector out(vectors_[1], y, true);
  const lent_vector in(vectors_[0], x, false);
  HYPRE_ParCSRMatrixMatvec(alpha, a_, in.handle, beta, out.handle);
  if (home.is_gpu()) synchronize(home);
}

void sparse_rows::set_up(std::string_view operation, const ingot::distributed::boomeramg_options& options) {
  if (levels_ != nullptr && options == levels_options_) return;
  world().together(operation, {}, [&] {
    if (bare_row_)
      fail<singular_error>(operation, "multigrid needs a diagonal, and row {} has a zero there", *bare_row_);
    if (first_row % options.unknowns_per_point != 0 || own_rows % options.unknowns_per_point != 0)
      fail<shape_error>(operation, "the rank's rows are not whole points of {} unknowns",
                        options.unknowns_per_point);
  });
  const stopwatch watch;
  if (levels_ != nullptr) HYPRE_BoomerAMGDestroy(levels_);
  HYPRE_BoomerAMGCreate(&levels_);
  HYPRE_BoomerAMGSetTol(levels_, 0);
  HYPRE_BoomerAMGSetMaxIter(levels_, 1);
  HYPRE_BoomerAMGSetStrongThreshold(levels_, options.strength_threshold);
  HYPRE_BoomerAMGSetAggNumLevels(levels_, options.aggressive_levels);
  HYPRE_BoomerAMGSetNumFunctions(levels_, options.unknowns_per_point);
  // Elimination on the last level breaks down if the matrix is singular, as a pressure problem often is.
  constexpr int last_level = 3;
  constexpr int symmetric_gauss_seidel = 8;
  constexpr int l1_jacobi = 18;
  HYPRE_BoomerAMGSetMinCoarseSize(levels_, 4);
  HYPRE_BoomerAMGSetCycleRelaxType(levels_, home.is_gpu() ? l1_jacobi : symmetric_gauss_seidel, last_level);
  HYPRE_BoomerAMGSetCycleNumSweeps(levels_, 8, last_level);
  HYPRE_BoomerAMGSetup(levels_, a_, object_of(vectors_[0]), object_of(vectors_[1]));
  HYPRE_ClearAllErrors();
  levels_options_ = options;
  setup_seconds = watch.seconds();
}

int sparse_rows::iterate(const krylov_settings& settings, const array& b, const array& x) {
  const lent_vector solution(vectors_[1], x, true);
  const lent_vector side(vectors_[0], b, false);
  const bool cg = settings.restart == 0;
  HYPRE_Solver solver = nullptr;
  (cg ? HYPRE_ParCSRPCGCreate : HYPRE_ParCSRGMRESCreate)(world().handle(), &solver);
  (cg ? HYPRE_ParCSRPCGSetTol : HYPRE_ParCSRGMRESSetTol)(solver, 0);
  (cg ? HYPRE_ParCSRPCGSetAbsoluteTol : HYPRE_ParCSRGMRESSetAbsoluteTol)(solver, settings.tolerance);
  (cg ? HYPRE_ParCSRPCGSetMaxIter : HYPRE_ParCSRGMRESSetMaxIter)(solver, settings.most_iterations);
  cycling cycles{levels_, settings.tolerance};
  cg ? HYPRE_ParCSRPCGSetPrecond(solver, cycle_unless_converged, keep_levels,
                                 reinterpret_cast<HYPRE_Solver>(&cycles))
     : HYPRE_ParCSRGMRESSetPrecond(solver, HYPRE_BoomerAMGSolve, keep_levels, levels_);
  cg ? HYPRE_ParCSRPCGSetTwoNorm(solver, 1) : HYPRE_ParCSRGMRESSetKDim(solver, settings.restart);
  (cg ? HYPRE_ParCSRPCGSetup : HYPRE_ParCSRGMRESSetup)(solver, a_, side.handle, solution.handle);
  (cg ? HYPRE_ParCSRPCGSolve : HYPRE_ParCSRGMRESSolve)(solver, a_, side.handle, solution.handle);
  HYPRE_Int iterations = 0;
  (cg ? HYPRE_ParCSRPCGGetNumIterations : HYPRE_ParCSRGMRESGetNumIterations)(solver, &iterations);
  (cg ? HYPRE_ParCSRPCGDestroy : HYPRE_ParCSRGMRESDestroy)(solver);
  // The true residual says more than its flags.
  HYPRE_ClearAllErrors();
  if (home.is_gpu()) synchronize(home);
  return static_cast<int>(iterations);
}

}  // namespace ingot::detail::distributed
