#include "blas/cuda/gemm.hpp"

#include <cublasLt.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <memory>
#include <mutex>

#include "blas/cuda/status.hpp"
#include "blas/epilogue.hpp"
#include "core/cuda/data_type.hpp"
#include "core/immortal.hpp"
#include "core/pool.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/creation.hpp"

// cuBLAS is column-major, so it is asked for c' = b' a': its A is b, and its B is a.
namespace ingot::detail {
namespace {

using kernel::blas::matrices;

/// What NVIDIA recommends for Hopper.
constexpr std::uint64_t max_workspace_bytes = 32 << 20;
constexpr std::size_t max_plans = 1024;

void check(cublasStatus_t status) { detail::check(status, "matmul"); }

template <auto Destroy>
struct destroyer {
  void operator()(auto* object) const { Destroy(object); }
};
using operation_handle = std::unique_ptr<cublasLtMatmulDescOpaque_t, destroyer<cublasLtMatmulDescDestroy>>;
using layout_handle = std::unique_ptr<cublasLtMatrixLayoutOpaque_t, destroyer<cublasLtMatrixLayoutDestroy>>;
using preference_handle =
    std::unique_ptr<cublasLtMatmulPreferenceOpaque_t, destroyer<cublasLtMatmulPreferenceDestroy>>;

template <class Setter, class Handle, class Attribute, class Value>
void set(Setter setter, const Handle& object, Attribute attribute, Value value) {
  check(setter(object.get(), attribute, &value, sizeof(Value)));
}

/// One operand, in cuBLAS's column-major terms.
struct matrix_form {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t leading;
  std::int64_t batch_stride;
  cublasOperation_t operation;
  /// In bytes, of every matrix that a call starts at.
  std::uint32_t alignment;

  auto operator<=>(const matrix_form&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

/// Everything that the choice of an algorithm depends on.
struct problem {
  matrix_form a;
  matrix_form b;
  matrix_form c;
  std::int32_t batch;
  dtype input;
  dtype output;
  bool tf32;
  product_algorithm algorithm;
  bool may_split_k;

  cublasLtEpilogue_t epilogue;
  int gpu;

  auto operator<=>(const problem&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

/// The library steps along the inner batch axis, and a loop along the outer.
matrix_form form_of(const matrices& x, std::int64_t rows, std::int64_t columns, dtype type) {
  const blas_layout layout = blas_layout_of(x, rows, columns).value();
  const std::uintptr_t starts =
      reinterpret_cast<std::uintptr_t>(x.first) | (x.batch_strides[0] * itemsize(type)) | 256;
  const std::uint32_t alignment = 1U << std::countr_zero(starts);
  if (!layout.transposed) return {columns, rows, layout.leading, x.batch_strides[1], CUBLAS_OP_N, alignment};
  return {rows,     columns, layout.leading, x.batch_strides[1], x.conjugated ? CUBLAS_OP_C : CUBLAS_OP_T,
          alignment};
}

/// For other shapes, the library rounds the sums and applies its epilogue in a second kernel.
bool has_aligned_matrices(const product_call& call) {
  const auto aligned = [&](const matrices& x, std::int64_t rows, std::int64_t columns, dtype type) {
    const matrix_form form = form_of(x, rows, columns, type);
    return form.alignment >= 16 && (form.rows | form.leading | form.batch_stride) * itemsize(type) % 16 == 0;
  };
  return aligned(call.a, call.m, call.k, call.input) && aligned(call.b, call.k, call.n, call.input) &&
         aligned(call.c, call.m, call.n, call.output);
}

/// The library's name for what follows alpha and beta, if it has one.
std::optional<cublasLtEpilogue_t> epilogue_of(const product_call& call) {
  using kernel::blas::activation;
  const kernel::blas::epilogue& finish = call.finish;
  // An alpha on the device would multiply NaNs even where it is 0.
  if (finish.alpha.stored != nullptr || finish.beta.stored != nullptr) return std::nullopt;
  if (finish.is_linear()) return CUBLASLT_EPILOGUE_DEFAULT;
  if (finish.clips || !is_floating(call.output) || call.output == float64) return std::nullopt;
  if (itemsize(call.output) == 2 && !has_aligned_matrices(call)) return std::nullopt;
  int flags = 0;
  if (const matrices& bias = finish.bias; bias.first != nullptr) {
    const bool one_row = bias.row_stride == 0 && bias.batch_strides[0] == 0 && bias.batch_strides[1] == 0;
    if (!one_row || bias.column_stride != 1 || reinterpret_cast<std::uintptr_t>(bias.first) % 16 != 0)
      return std::nullopt;
    flags = CUBLASLT_EPILOGUE_BIAS;
  }
  if (finish.function == activation::relu) {
    flags |= CUBLASLT_EPILOGUE_RELU;
  } else if (finish.function == activation::gelu_tanh && itemsize(call.output) == 2) {
    flags |= CUBLASLT_EPILOGUE_GELU;  // Its tanh is good for 16 bits only.
  } else if (finish.function != activation::none) {
    return std::nullopt;
  }
  return static_cast<cublasLtEpilogue_t>(flags);
}

problem problem_of(const product_call& call, cublasLtEpilogue_t epilogue) {
  return {form_of(call.a, call.m, call.k, call.input),
          form_of(call.b, call.k, call.n, call.input),
          form_of(call.c, call.m, call.n, call.output),
          static_cast<std::int32_t>(call.batch[1]),
          call.input,
          call.output,
          call.method.precision == product_precision::tf32 && real_type(call.input) == float32,
          call.method.algorithm,
          call.method.split_k == 0,
          epilogue,
          call.stream->where.index()};
}

operation_handle describe_operation(const problem& asked, const void* bias) {
  const dtype sums = accumulator_type(asked.output);
  cublasComputeType_t arithmetic = asked.tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
  if (real_type(sums) == float64) arithmetic = CUBLAS_COMPUTE_64F;
  if (sums == int32) arithmetic = CUBLAS_COMPUTE_32I;
  cublasLtMatmulDesc_t made = nullptr;
  check(cublasLtMatmulDescCreate(&made, arithmetic, data_type(sums)));
  operation_handle operation(made);
  const auto setter = cublasLtMatmulDescSetAttribute;
  set(setter, operation, CUBLASLT_MATMUL_DESC_TRANSA, asked.b.operation);
  set(setter, operation, CUBLASLT_MATMUL_DESC_TRANSB, asked.a.operation);
  set(setter, operation, CUBLASLT_MATMUL_DESC_EPILOGUE, asked.epilogue);

  if (bias != nullptr) set(setter, operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);
  return operation;
}

layout_handle describe_layout(const matrix_form& x, dtype type, std::int32_t batch) {
  cublasLtMatrixLayout_t made = nullptr;
  check(cublasLtMatrixLayoutCreate(&made, data_type(type), x.rows, x.columns, x.leading));
  layout_handle layout(made);
  set(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, batch);
  set(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, x.batch_stride);
  return layout;
}

preference_handle describe_preference(const problem& asked, product_algorithm algorithm) {
  cublasLtMatmulPreference_t made = nullptr;
  check(cublasLtMatmulPreferenceCreate(&made));
  preference_handle wish(made);
  const auto setter = cublasLtMatmulPreferenceSetAttribute;
  set(setter, wish, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, max_workspace_bytes);
  set(setter, wish, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, asked.b.alignment);
  set(setter, wish, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, asked.a.alignment);
  set(setter, wish, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, asked.c.alignment);
  set(setter, wish, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, asked.c.alignment);
  // The other schemes would round partial sums to a 16-bit result's type.
  const std::uint32_t schemes =
      itemsize(asked.output) == 2 ? CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE : CUBLASLT_REDUCTION_SCHEME_MASK;
  set(setter, wish, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, asked.may_split_k ? schemes : 0U);
  // Three real products for a complex one would lose a small part beside a large.
  std::uint64_t unwanted = CUBLASLT_NUMERICAL_IMPL_FLAGS_GAUSSIAN;
  if (algorithm == product_algorithm::plain_cores) unwanted |= CUBLASLT_NUMERICAL_IMPL_FLAGS_TENSOR_OP_MASK;
  if (algorithm == product_algorithm::tensor_cores) unwanted |= CUBLASLT_NUMERICAL_IMPL_FLAGS_FMA;
  set(setter, wish, CUBLASLT_MATMUL_PREF_IMPL_MASK, ~unwanted);
  return wish;
}

/// The descriptors of one problem and its algorithm, which take longer to find than a small product to run.
struct plan {
  operation_handle operation;
  layout_handle a;
  layout_handle b;
  layout_handle c;
  std::optional<cublasLtMatmulHeuristicResult_t> choice;

  plan(cublasLtHandle_t library, const problem& asked, const void* bias)
      : operation(describe_operation(asked, bias)),
        a(describe_layout(asked.a, asked.input, asked.batch)),
        b(describe_layout(asked.b, asked.input, asked.batch)),
        c(describe_layout(asked.c, asked.output, asked.batch)) {
    choose(library, describe_preference(asked, asked.algorithm));
    if (!choice && asked.algorithm == product_algorithm::tensor_cores) {
      choose(library, describe_preference(asked, product_algorithm::automatic));
    }
  }

  void choose(cublasLtHandle_t library, const preference_handle& wish) {
    cublasLtMatmulHeuristicResult_t best{};
    int found = 0;
    const cublasStatus_t status = cublasLtMatmulAlgoGetHeuristic(
        library, operation.get(), b.get(), a.get(), c.get(), c.get(), wish.get(), 1, &best, &found);
    if (status != CUBLAS_STATUS_NOT_SUPPORTED) check(status);
    if (found > 0) choice = best;
  }
};

class planner {
 public:
  /// The GPU must be current.
  std::pair<cublasLtHandle_t, std::shared_ptr<const plan>> find(const problem& asked, const void* bias,
                                                                device where) {
    const std::lock_guard lock(mutex_);
    cublasLtHandle_t& library = libraries_[asked.gpu];
    if (library == nullptr) retry_if_out_of_memory(where, [&] { check(cublasLtCreate(&library)); });
    auto found = plans_.find(asked);
    if (found == plans_.end()) {
      if (plans_.size() >= max_plans) plans_.clear();
      found = plans_.emplace(asked, std::make_shared<const plan>(library, asked, bias)).first;
    }
    return {library, found->second};
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    plans_.clear();
  }

 private:
  /// Recursive, because making room for a handle clears the plans.
  std::recursive_mutex mutex_;
  std::array<cublasLtHandle_t, max_gpus> libraries_{};
  std::map<problem, std::shared_ptr<const plan>> plans_;
};

}  // namespace

bool cublas_gemm(product_call call) {
  call = with_longer_batch_axis_inner(call);
  const std::optional<cublasLtEpilogue_t> epilogue = epilogue_of(call);
  if (!epilogue) return false;
  queue& stream = *call.stream;
  const kernel::blas::epilogue& finish = call.finish;
  const problem asked = problem_of(call, *epilogue);
  const current_gpu guard(stream.where);
  const auto [library, chosen] = immortal<planner>().find(asked, finish.bias.first, stream.where);
  if (!chosen->choice) return false;

  // The bias's address is part of the descriptor, which other threads share.
  const operation_handle own =
      finish.bias.first != nullptr ? describe_operation(asked, finish.bias.first) : nullptr;
  const auto workspace_bytes = static_cast<std::int64_t>(chosen->choice->workspaceSize);
  const array workspace = workspace_bytes > 0 ? empty({workspace_bytes}, uint8, stream.where) : array();
  void* scratch = workspace_bytes > 0 ? address_for_write(workspace, stream) : nullptr;
  alignas(16) const kernel::blas::number alpha = finish.alpha;
  alignas(16) const kernel::blas::number beta = finish.beta;

  report_product(call, "cuBLAS");
  for (std::int64_t outer = 0; outer < call.batch[0]; ++outer) {
    const auto item = [&](const matrices& x, dtype type) {
      return x.item<std::byte>(outer * itemsize(type), 0);
    };
    std::byte* c = item(call.c, call.output);
    check(cublasLtMatmul(library, (own ? own : chosen->operation).get(), alpha.words,
                         item(call.b, call.input), chosen->b.get(), item(call.a, call.input), chosen->a.get(),
                         beta.words, c, chosen->c.get(), c, chosen->c.get(), &chosen->choice->algo, scratch,
                         workspace_bytes, stream.native));
  }
  return true;
}

int cublas_inner_parts(product_call call) {
  call = with_longer_batch_axis_inner(call);
  const device gpu = call.stream->where;
  const current_gpu guard(gpu);
  const auto chosen =
      immortal<planner>().find(problem_of(call, CUBLASLT_EPILOGUE_DEFAULT), nullptr, gpu).second;
  if (!chosen->choice) return 1;
  std::int32_t parts = 1;
  check(cublasLtMatmulAlgoConfigGetAttribute(&chosen->choice->algo, CUBLASLT_ALGO_CONFIG_SPLITK_NUM, &parts,
                                             sizeof(parts), nullptr));
  return std::max(parts, 1);
}

void clear_gemm_plans() { immortal<planner>().clear(); }

}  // namespace ingot::detail
