#include "linalg/cuda/cusolver.hpp"

#include <algorithm>

#include "core/immortal.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/linalg/status.hpp"
#include "linalg/spectral/backend.hpp"

namespace ingot::detail::dense {
namespace {

/// The batched routine gives each matrix a small part of the GPU, so it needs a few to win.
bool is_worth_batching(std::int64_t items, std::int64_t order) {
  return order <= 1024 && items >= std::clamp<std::int64_t>(order / 64, 2, 7);
}

/// The items of a contiguous array that cuSOLVER writes.
class items_of {
 public:
  items_of(const array& x, const cusolver_call& call)
      : first_(static_cast<std::byte*>(address_for_write(x, call.stream()))),
        bytes_(x.size() / x.shape(0) * itemsize(x.dtype())) {}

  void* operator[](std::int64_t item) const { return first_ + item * bytes_; }
  std::int64_t bytes() const { return bytes_; }

 private:
  std::byte* first_;
  std::int64_t bytes_;
};

/// Scratch on both sides, of the sizes that query(device, host) gives.
struct workspace {
  template <class Query>
  workspace(cusolver_call& call, std::string_view operation, const array& a, Query query) {
    refuse_if_recording(operation, "cuSOLVER cannot be recorded at this order");
    const cusolverStatus_t status = query(&device_bytes, &host_bytes);
    if (status == CUSOLVER_STATUS_INVALID_VALUE)
      fail<size_error>(operation, "cuSOLVER cannot take a matrix of order {}", a.shape(1));
    call.check(status);
    on_device = call.device_workspace(device_bytes);
    on_host = call.host_workspace(host_bytes);
  }

  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  void* on_device;
  void* on_host;
};

cusolverEigMode_t mode(bool with_vectors) {
  return with_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

/// cuSOLVER's info becomes a status code.
void translate(array codes) {
  codes.assign(where(codes == 0, codes, static_cast<int>(linalg::not_converged)));
}

class library final : public spectral_library {
 public:
  void hermitian(std::string_view operation, const array& a, bool with_vectors, const array& values,
                 const array& codes) override {
    cusolver_call call(operation, a.device());
    const items_of matrices(a, call);
    const items_of spectra(values, call);
    const items_of infos(codes, call);
    const std::int64_t items = a.shape(0);
    const std::int64_t n = a.shape(1);
    const auto with_problem = [&](auto routine, std::int64_t item, auto... rest) {
      return routine(call.handle(), call.parameters(), mode(with_vectors), CUBLAS_FILL_MODE_LOWER, n,
                     data_type(a.dtype()), matrices[item], n, data_type(values.dtype()), spectra[item],
                     data_type(a.dtype()), rest...);
    };
    // The batched routine indexes with 32 bits, its scratch included, and has a grid's limit on its count.
    constexpr std::int64_t most_bytes = std::int64_t{1} << 28;
    constexpr std::int64_t most_items = 16384;
    const std::int64_t group = std::min({items, most_items, most_bytes / matrices.bytes()});
    if (!is_worth_batching(group, n)) {
      const workspace work(call, operation, a, [&](auto... sizes) {
        return with_problem(cusolverDnXsyevd_bufferSize, 0, sizes...);
      });
      for (std::int64_t item = 0; item < items; ++item) {
        call.check(with_problem(cusolverDnXsyevd, item, work.on_device, work.device_bytes, work.on_host,
                                work.host_bytes, static_cast<int*>(infos[item])));
      }
    } else {
      const workspace work(call, operation, a, [&](auto... sizes) {
        return with_problem(cusolverDnXsyevBatched_bufferSize, 0, sizes..., group);
      });
      for (std::int64_t item = 0; item < items; item += group) {
        call.check(with_problem(cusolverDnXsyevBatched, item, work.on_device, work.device_bytes, work.on_host,
                                work.host_bytes, static_cast<int*>(infos[item]),
                                std::min(group, items - item)));
      }
    }
    translate(codes);
  }

  void general(std::string_view operation, const array& a, const array& values, const array* vectors,
               const array& codes) override {
    cusolver_call call(operation, a.device());
    const items_of matrices(a, call);
    const items_of spectra(values, call);
    const items_of rows(vectors == nullptr ? a : *vectors, call);
    const items_of infos(codes, call);
    const std::int64_t n = a.shape(1);
    const cudaDataType type = data_type(a.dtype());
    const auto with_problem = [&](auto routine, std::int64_t item, auto... rest) {
      return routine(call.handle(), call.parameters(), mode(false), mode(vectors != nullptr), n, type,
                     matrices[item], n, type, spectra[item], type, nullptr, 1, type,
                     vectors == nullptr ? nullptr : rows[item], n, type, rest...);
    };
    const workspace work(call, operation, a, [&](auto... sizes) {
      return with_problem(cusolverDnXgeev_bufferSize, 0, sizes...);
    });
    for (std::int64_t item = 0; item < a.shape(0); ++item) {
      call.check(with_problem(cusolverDnXgeev, item, work.on_device, work.device_bytes, work.on_host,
                              work.host_bytes, static_cast<int*>(infos[item])));
      // Its copies from the host's scratch may still be queued.
      check(cudaStreamSynchronize(call.stream().native), operation);
    }
    translate(codes);
  }

  /// Its polar method perturbs a matrix that is near singular, by far more than rounding, and its others are
  /// slow.
  lapack_routines* lapack_only() override { return nullptr; }
};

}  // namespace

spectral_library& cusolver_spectra() { return immortal<library>(); }

}  // namespace ingot::detail::dense
