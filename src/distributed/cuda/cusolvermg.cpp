#include <cuda.h>

#include <algorithm>
#include <mutex>
#include <numeric>

#include "core/cuda/check.hpp"
#include "core/cuda/data_type.hpp"
#include "core/cuda/driver.hpp"
#include "core/shape.hpp"
#include "distributed/cuda/call.hpp"
#include "distributed/in_process.hpp"
#include "fusion/transfer.hpp"
#include "ingot/creation.hpp"

namespace ingot::detail::distributed {
namespace {

constexpr cublasFillMode_t lower_half = CUBLAS_FILL_MODE_LOWER;

/// Lets each GPU reach the others' memory, and Ingot's pools there, where the hardware can.
void connect(const std::vector<device>& gpus) {
  for (const device owner : gpus) {
    for (const device reader : gpus) {
      int can_reach = 0;
      if (reader != owner) check(cudaDeviceCanAccessPeer(&can_reach, reader.index(), owner.index()), "grid");
      if (can_reach == 0) continue;
      const current_gpu gpu(reader);
      const cudaError_t status = cudaDeviceEnablePeerAccess(owner.index(), 0);
      check(status == cudaErrorPeerAccessAlreadyEnabled ? cudaSuccess : status, "grid");
      cudaGetLastError();

      INGOT_DRIVER_CALL(cuPointerGetAttribute);
      const array sample = empty({1}, uint8, owner);
      cudaMemPool_t pool = nullptr;
      cuPointerGetAttribute(&pool, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE,
                            reinterpret_cast<CUdeviceptr>(sample.data<const void>()));
      const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, reader.index()},
                                     cudaMemAccessFlagsProtReadWrite};
      if (pool != nullptr) check(cudaMemPoolSetAccess(pool, &access, 1), "grid");
    }
  }
}

int order_of(const storage& a) { return static_cast<int>(a.rows.length); }

class gpu_factors final : public factors {
 public:
  gpu_factors(std::string_view operation, session& state, const storage& a, bool is_lu)
      : factors(a), state_(state) {
    call use(operation, state, a);
    const call::operand m = use.bind(a);
    const int n = order_of(a);
    if (!is_lu) {
      failed_at = use.run(
          [&](auto* size) {
            return cusolverMgPotrf_bufferSize(use.handle(), lower_half, n, m.parts, 1, 1, m.descriptor,
                                              use.type(), size);
          },
          [&](auto... rest) {
            return cusolverMgPotrf(use.handle(), lower_half, n, m.parts, 1, 1, m.descriptor, use.type(),
                                   rest...);
          });
      return;
    }
    for (const array& part : a.parts)
      pivots_.push_back(empty({part.shape(1) + a.columns.block}, int32, part.device()));
    int** const pivots = pivots_for(use);
    failed_at = use.run(
        [&](auto* size) {
          return cusolverMgGetrf_bufferSize(use.handle(), n, n, m.parts, 1, 1, m.descriptor, pivots,
                                            use.type(), size);
        },
        [&](auto... rest) {
          return cusolverMgGetrf(use.handle(), n, n, m.parts, 1, 1, m.descriptor, pivots, use.type(),
                                 rest...);
        });
  }

  void solve(std::string_view operation, const storage& b, transposition how) const override {
    // The library refuses these.
    if (how != transposition::none)
      return solve_transposed(packed, row_order(), b, how == transposition::conjugate);
    // It wants b in whole tiles of the factors' width.
    const int n = order_of(packed);
    const auto sides = static_cast<int>(b.columns.length);
    const std::int64_t tile = std::min<std::int64_t>(packed.columns.block, n);
    const region padded = [&] {
      region all(allocate(b.grid, n, divide_up(sides, tile) * tile, {tile, tile}, b.type));
      all.columns = sides;
      return all;
    }();
    b.grid->copy(operation, padded, b);
    {
      call use(operation, state_, packed);
      const call::operand m = use.bind(packed, false);
      const call::operand x = use.bind(padded.whole.parts, n, sides);
      if (pivots_.empty()) {
        use.run(
            [&](auto* size) {
              return cusolverMgPotrs_bufferSize(use.handle(), lower_half, n, sides, m.parts, 1, 1,
                                                m.descriptor, x.parts, 1, 1, x.descriptor, use.type(), size);
            },
            [&](auto... rest) {
              return cusolverMgPotrs(use.handle(), lower_half, n, sides, m.parts, 1, 1, m.descriptor, x.parts,
                                     1, 1, x.descriptor, use.type(), rest...);
            });
      } else {
        int** const pivots = pivots_for(use);
        use.run(
            [&](auto* size) {
              return cusolverMgGetrs_bufferSize(use.handle(), CUBLAS_OP_N, n, sides, m.parts, 1, 1,
                                                m.descriptor, pivots, x.parts, 1, 1, x.descriptor, use.type(),
                                                size);
            },
            [&](auto... rest) {
              return cusolverMgGetrs(use.handle(), CUBLAS_OP_N, n, sides, m.parts, 1, 1, m.descriptor, pivots,
                                     x.parts, 1, 1, x.descriptor, use.type(), rest...);
            });
      }
    }
    b.grid->copy(operation, b, padded);
  }

 private:
  int** pivots_for(call& use) const { return reinterpret_cast<int**>(use.addresses(pivots_, 1)); }

  /// The pivots lie as the columns do, and are swaps of rows counted from 1.
  std::vector<std::int64_t> row_order() const {
    std::vector<std::vector<int>> swaps;
    {
      const std::lock_guard lock(state_.mutex);
      for (const array& part : pivots_) swaps.push_back(part.to_vector<int>());
    }
    std::vector<std::int64_t> order(packed.rows.length);
    std::iota(order.begin(), order.end(), 0);
    for (std::int64_t row = 0; row < packed.rows.length; ++row) {
      const int owner = packed.columns.owner(row);
      std::swap(order[row], order.at(swaps[owner][packed.columns.count_before(row, owner)] - 1));
    }
    return order;
  }

  /// The engine's, which `packed` keeps alive.
  session& state_;
  std::vector<array> pivots_;
};

class gpu_engine final : public device_row {
 public:
  explicit gpu_engine(const std::vector<device>& gpus) : device_row(gpus) {
    largest_block = 512;
    connect(gpus);
  }

  std::string name() const override { return "cuSOLVERMg"; }

  std::shared_ptr<factors> lu(std::string_view operation, const storage& a,
                              bool /*is_spare*/) const override {
    return std::make_shared<gpu_factors>(operation, state_, a, true);
  }

  std::shared_ptr<factors> cholesky(std::string_view operation, const storage& a) const override {
    return std::make_shared<gpu_factors>(operation, state_, a, false);
  }

  void invert(std::string_view operation, const storage& factor) const override {
    call use(operation, state_, factor);
    const call::operand m = use.bind(factor);
    const int n = order_of(factor);
    use.run(
        [&](auto* size) {
          return cusolverMgPotri_bufferSize(use.handle(), lower_half, n, m.parts, 1, 1, m.descriptor,
                                            use.type(), size);
        },
        [&](auto... rest) {
          return cusolverMgPotri(use.handle(), lower_half, n, m.parts, 1, 1, m.descriptor, use.type(),
                                 rest...);
        });
  }

  array eigh(std::string_view operation, storage& a, bool wants_vectors) const override {
    call use(operation, state_, a);
    const call::operand m = use.bind(a);
    const int n = order_of(a);
    const array values = empty({n}, real_type(a.type), cpu);
    void* const w = host_bytes(values);
    const cusolverEigMode_t mode = wants_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
    const cudaDataType real = data_type(values.dtype());
    const int info = use.run(
        [&](auto* size) {
          return cusolverMgSyevd_bufferSize(use.handle(), mode, lower_half, n, m.parts, 1, 1, m.descriptor, w,
                                            real, use.type(), size);
        },
        [&](auto... rest) {
          return cusolverMgSyevd(use.handle(), mode, lower_half, n, m.parts, 1, 1, m.descriptor, w, real,
                                 use.type(), rest...);
        });
    if (info > 0) fail<convergence_error>(operation, "the iteration did not converge");
    return values.to(places[0].where);
  }

 private:
  mutable session state_;
};

class cusolvermg_backend final : public distributed_backend {
 public:
  std::string describe() const override {
    return fmt::format("cuSOLVERMg {}.{}", CUSOLVER_VER_MAJOR, CUSOLVER_VER_MINOR);
  }

  std::shared_ptr<engine> make_engine(const std::vector<device>& gpus) override {
    return std::make_shared<gpu_engine>(gpus);
  }
};

}  // namespace
}  // namespace ingot::detail::distributed

INGOT_DEFINE_MODULE(ingot::detail::distributed::cusolvermg_backend);
