#define DISABLE_CUSPARSE_DEPRECATED  // Its incomplete factorisations have no successor.
#include <cuda_runtime_api.h>
#include <cusparse.h>

#include <memory>
#include <stdexcept>

#include "bench/harness/cases.hpp"
#include "bench/harness/triangles.hpp"

// cuSPARSE called directly, into memory that exists.
namespace bench {
namespace {

constexpr auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
constexpr double one = 1;

void check(int status) {
  if (status != 0) throw std::runtime_error("CUDA or cuSPARSE failed with status " + std::to_string(status));
}

/// One case's matrix and memory. cuSPARSE's small descriptors are left to the end of the process.
class problem {
 public:
  explicit problem(const triangle_case& host)
      : order_(host.order),
        entries_(static_cast<int>(host.values.size())),
        sides_(host.sides()),
        offsets_(upload(host.offsets)),
        columns_(upload(host.columns)),
        values_(upload(host.values)),
        factors_(upload(host.values)),
        b_(upload(std::vector<double>(std::size_t{1} * order_ * sides_, 1.0 / 3))),
        x_(upload(std::vector<double>(std::size_t{1} * order_ * sides_))) {
    check(cusparseCreate(&handle_));
    check(cusparseCreateMatDescr(&general_));
    check(cusparseCreateCsr(&lower_, order_, order_, entries_, offsets_, columns_, values_,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    cusparseFillMode_t part = CUSPARSE_FILL_MODE_LOWER;
    check(cusparseSpMatSetAttribute(lower_, CUSPARSE_SPMAT_FILL_MODE, &part, sizeof part));
  }

  double solve(bool with_analysis) {
    cusparseDnVecDescr_t b = nullptr;
    cusparseDnVecDescr_t x = nullptr;
    cusparseSpSVDescr_t plan = nullptr;
    check(cusparseCreateDnVec(&b, order_, b_, CUDA_R_64F));
    check(cusparseCreateDnVec(&x, order_, x_, CUDA_R_64F));
    check(cusparseSpSV_createDescr(&plan));
    const auto call = [&](auto function, auto... more) {
      check(
          function(handle_, plain, &one, lower_, b, x, CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, plan, more...));
    };
    std::size_t bytes = 0;
    call(cusparseSpSV_bufferSize, &bytes);
    void* const work = allocate(bytes);
    call(cusparseSpSV_analysis, work);
    return timed([&] {
      if (with_analysis) call(cusparseSpSV_analysis, work);
      call(cusparseSpSV_solve);
    });
  }

  double solve_many() {
    cusparseDnMatDescr_t b = nullptr;
    cusparseDnMatDescr_t x = nullptr;
    cusparseSpSMDescr_t plan = nullptr;
    check(cusparseCreateDnMat(&b, order_, sides_, sides_, b_, CUDA_R_64F, CUSPARSE_ORDER_ROW));
    check(cusparseCreateDnMat(&x, order_, sides_, sides_, x_, CUDA_R_64F, CUSPARSE_ORDER_ROW));
    check(cusparseSpSM_createDescr(&plan));
    const auto call = [&](auto function, auto... more) {
      check(function(handle_, plain, plain, &one, lower_, b, x, CUDA_R_64F, CUSPARSE_SPSM_ALG_DEFAULT, plan,
                     more...));
    };
    std::size_t bytes = 0;
    call(cusparseSpSM_bufferSize, &bytes);
    call(cusparseSpSM_analysis, allocate(bytes));
    return timed([&] { call(cusparseSpSM_solve); });
  }

  /// Only the numbers: unlike Ingot's, these factors are not yet ready to solve with.
  template <class Plan>
  double factor(cusparseStatus_t (*create)(Plan*), auto size, auto analyse, auto compute) {
    Plan plan = nullptr;
    check(create(&plan));
    const auto call = [&](auto function, auto... more) {
      check(function(handle_, order_, entries_, general_, factors_, offsets_, columns_, plan, more...));
    };
    int bytes = 0;
    call(size, &bytes);
    void* const work = allocate(bytes);
    call(analyse, CUSPARSE_SOLVE_POLICY_USE_LEVEL, work);
    return timed([&] {
      check(cudaMemcpyAsync(factors_, values_, sizeof(double) * entries_, cudaMemcpyDeviceToDevice));
      call(compute, CUSPARSE_SOLVE_POLICY_USE_LEVEL, work);
    });
  }

 private:
  static double timed(const std::function<void()>& call) {
    return median_seconds([&] {
      call();
      check(cudaDeviceSynchronize());
    });
  }

  void* allocate(std::size_t bytes) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes));
    return owned_.emplace_back(memory, cudaFree).get();
  }

  template <class T>
  T* upload(const std::vector<T>& values) {
    void* memory = allocate(sizeof(T) * values.size());
    check(cudaMemcpy(memory, values.data(), sizeof(T) * values.size(), cudaMemcpyHostToDevice));
    return static_cast<T*>(memory);
  }

  std::vector<std::shared_ptr<void>> owned_;
  int order_;
  int entries_;
  int sides_;
  int* offsets_;
  int* columns_;
  double* values_;
  double* factors_;
  double* b_;
  double* x_;
  cusparseHandle_t handle_ = nullptr;
  cusparseMatDescr_t general_ = nullptr;
  cusparseSpMatDescr_t lower_ = nullptr;
};

figure triangular(const std::string& name) {
  const triangle_case host(name);
  problem p(host);
  if (host.work == "ilu0") {
    return {p.factor(cusparseCreateCsrilu02Info, cusparseDcsrilu02_bufferSize, cusparseDcsrilu02_analysis,
                     cusparseDcsrilu02)};
  }
  if (host.work == "ic0") {
    return {p.factor(cusparseCreateCsric02Info, cusparseDcsric02_bufferSize, cusparseDcsric02_analysis,
                     cusparseDcsric02)};
  }
  return {host.sides() > 1 ? p.solve_many() : p.solve(host.work == "analyse")};
}

const case_family family{"shapes.trisolve.", triangular};

}  // namespace

std::map<std::string, std::string> about() { return {{"version", std::to_string(CUSPARSE_VERSION)}}; }

}  // namespace bench
