#pragma once

// Its successor needs a process for each GPU, so this is still the engine for one process.
#define DISABLE_CUSOLVERMG_DEPRECATED
#include <cusolverMg.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "core/cuda/check.hpp"
#include "core/cuda/data_type.hpp"
#include "core/pool.hpp"
#include "core/trace.hpp"
#include "distributed/engine.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/creation.hpp"

// What surrounds a routine of cuSOLVERMg.
namespace ingot::detail::distributed {

inline void check_status(std::string_view operation, cusolverStatus_t status) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  if (status == CUSOLVER_STATUS_ALLOC_FAILED) fail<memory_error>(operation, "a GPU is out of memory");
  fail<device_error>(operation, "cuSOLVERMg failed with status {}", static_cast<int>(status));
}

/// The library leaves any GPU of the grid current, so this puts back the caller's.
class callers_gpu {
 public:
  callers_gpu() { cudaGetDevice(&index_); }
  callers_gpu(const callers_gpu&) = delete;
  callers_gpu& operator=(const callers_gpu&) = delete;
  ~callers_gpu() {
    if (int now = index_; cudaGetDevice(&now) == cudaSuccess && now != index_) cudaSetDevice(index_);
  }

 private:
  int index_ = 0;
};

/// The library's state for one grid.
struct session {
  session() = default;
  session(const session&) = delete;
  session& operator=(const session&) = delete;
  ~session() {
    const callers_gpu restored;
    if (grid != nullptr) cusolverMgDestroyGrid(grid);
    if (handle != nullptr) cusolverMgDestroy(handle);
  }

  /// Starts the library unless that is done. It takes far longer than a copy or a product, which do not use
  /// it.
  void open(std::string_view operation, const std::vector<place>& places) {
    if (grid != nullptr) return;
    if (handle != nullptr) cusolverMgDestroy(std::exchange(handle, nullptr));
    std::vector<int> ids(places.size());
    std::ranges::transform(places, ids.begin(), [](const place& at) { return at.where.index(); });
    const auto count = static_cast<int>(ids.size());
    check_status(operation, cusolverMgCreate(&handle));
    const cusolverStatus_t status = cusolverMgDeviceSelect(handle, count, ids.data());
    if (status == CUSOLVER_STATUS_INVALID_VALUE)
      fail<device_error>(operation, "cuSOLVERMg refuses a grid of these {} GPUs", count);
    check_status(operation, status);
    check_status(operation,
                 cusolverMgCreateDeviceGrid(&grid, 1, count, ids.data(), CUDALIBMG_GRID_MAPPING_COL_MAJOR));
  }

  std::mutex mutex;
  cusolverMgHandle_t handle = nullptr;
  cudaLibMgGrid_t grid = nullptr;
};

/// One call, with its descriptors and workspace. The library has streams of its own, so all waits for it.
class call {
 public:
  struct operand {
    void** parts;
    cudaLibMgMatrixDesc_t descriptor;
  };

  call(std::string_view operation, session& state, const storage& a)
      : operation_(operation),
        state_(state),
        lock_(state.mutex),
        places_(a.grid->places),
        gpu_(places_[0].where),
        type_(a.type),
        tile_(std::min(a.columns.block, a.columns.length)) {
    retry_if_out_of_memory(places_[0].where, [&] { state.open(operation, places_); });
    check(cudaSetDevice(places_[0].where.index()), operation);
  }
  call(const call&) = delete;
  call& operator=(const call&) = delete;
  ~call() {
    for (cudaLibMgMatrixDesc_t descriptor : descriptors_) cusolverMgDestroyMatrixDesc(descriptor);
  }

  cusolverMgHandle_t handle() const { return state_.handle; }
  cudaDataType type() const { return data_type(type_); }

  /// An empty part has no address of its own, and gets that of a block of scratch.
  void** addresses(const std::vector<array>& parts, std::int64_t block_size, bool writes = true) {
    std::vector<void*>& list = lists_.emplace_back();
    for (const array& part : parts) {
      const array& used =
          held_.emplace_back(part.size() > 0 ? part : empty({block_size}, part.dtype(), part.device()));
      queue& stream = current_queue(part.device());
      list.push_back(writes || part.size() == 0 ? address_for_write(used, stream)
                                                : const_cast<void*>(address_for_read(used, stream)));
    }
    return list.data();
  }

  operand bind(const std::vector<array>& parts, std::int64_t rows, std::int64_t columns, bool writes = true) {
    cudaLibMgMatrixDesc_t descriptor = nullptr;
    check_status(operation_,
                 cusolverMgCreateMatrixDesc(&descriptor, rows, columns, rows, tile_, type(), state_.grid));
    descriptors_.push_back(descriptor);
    return {addresses(parts, rows * tile_, writes), descriptor};
  }
  operand bind(const storage& a, bool writes = true) {
    return bind(a.parts, a.rows.length, a.columns.length, writes);
  }

  /// Asks for the workspace's size, and runs. Returns the routine's `info`.
  template <class Query, class Routine>
  int run(Query query, Routine routine) {
    std::int64_t size = 0;
    check_status(operation_, query(&size));
    std::vector<array> workspace;
    workspace.reserve(places_.size());
    for (const place& at : places_) workspace.push_back(empty({size}, type_, at.where));
    void** const work = addresses(workspace, 1);
    for (const place& at : places_) check(cudaStreamSynchronize(current_queue(at.where).native), operation_);
    report_launch(places_[0].where, {}, [&] { return operation_; });
    int info = 0;
    const cusolverStatus_t status = routine(work, size, &info);
    for (const place& at : places_) {
      check(cudaSetDevice(at.where.index()), operation_);
      check(cudaDeviceSynchronize(), operation_);
    }

    // A failed pivot comes with the status of an internal error.
    if (info <= 0) check_status(operation_, status);
    return info;
  }

 private:
  std::string_view operation_;
  session& state_;
  std::lock_guard<std::mutex> lock_;
  const std::vector<place>& places_;
  callers_gpu restored_;
  current_gpu gpu_;
  dtype type_;
  std::int64_t tile_;
  std::vector<array> held_;
  std::vector<std::vector<void*>> lists_;
  std::vector<cudaLibMgMatrixDesc_t> descriptors_;
};

}  // namespace ingot::detail::distributed
