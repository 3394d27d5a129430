#pragma once

#include <memory>
#include <span>

#include "ingot/creation.hpp"
#include "iterative/kernel/vectors.hpp"
#include "iterative/linear_map.hpp"
#include "parallel/step.hpp"
#include "sparse/product/plan.hpp"
#include "sparse/product/types.hpp"

// A run takes a method from a zero start toward the d of a d = r, where r is a true residual scaled to a norm
// of about 1. Nothing in it waits for the device.
namespace ingot::detail::iterative {

namespace krylov = kernel::krylov;
using sparse::element_type;

/// The matrix and the preconditioner, ready for vectors of one type.
struct system {
  const linear_map& a;
  /// Null if there is none.
  std::shared_ptr<const linear_map> preconditioner;
  /// Null unless a is a sparse matrix of the vectors' type.
  std::shared_ptr<const sparse::product_plan> plan;
  dtype type;
  int restart;
  int shadows;
};

/// Scalars on the device, which start as zeros.
class scalar_store {
 public:
  scalar_store(std::int64_t bytes, device where);

  template <class T>
  T* as() const {
    return static_cast<T*>(first_);
  }

 private:
  array memory_;
  void* first_;
};

struct product_with_inner {
  array product;
  /// Of rank 0, in double precision.
  array inner;
};

class run {
 public:
  /// How many iterations the host may be behind the device.
  static constexpr int log_length = 16;

  run(const system& equations, double first_residual, double target, int patience);

  const system& equations;

  /// Kernels issued from now on belong to this iteration.
  void enter(int iteration);
  /// Kernels issued from now on run even though the device has stopped.
  void enter_epilogue();
  const krylov::control& control() const { return control_; }
  /// Valid once the iteration's work has ended, and for log_length iterations.
  krylov::log_entry logged(int iteration) const { return entries_[iteration % log_length]; }

  device where() const { return equations.a.where; }
  array blank() const { return empty({equations.a.rows}, equations.type, where()); }
  array zero() const;

  bool is_plain() const { return equations.preconditioner == nullptr; }
  /// x itself if there is no preconditioner. The result may be pending.
  array precondition(const array& x) const;
  array multiply(const array& x) const;
  /// a x, and the inner product of w with that.
  product_with_inner multiply(const array& x, const array& w) const;
  /// a* b, of rank 0, in double precision.
  array inner(const array& a, const array& b) const;

  /// See kernel/pass.hpp.
  template <class Pass>
  void sweep(step& call, const Pass& pass) const {
    using body = krylov::sweep<Pass>;
    const body work{pass, control_, equations.a.rows, static_cast<typename body::numbers*>(first_partial_),
                    ended_};
    if (call.on_gpu()) {
      const std::int64_t blocks =
          std::min(tiles_, body::has_sums ? Pass::resident_blocks * processors_ : most_blocks);
      call.for_each_on_gpu(blocks * kernel::loop<body>::threads, work);
    } else if (!control_.stopped()) {
      call.for_each_in_vectors(tiles_, work, tile_grain);
      work.close(tiles_);
    }
  }

  /// out = base - the sum of factors[j] vectors[j], where a null base is zero. `factors` and `squared_norm`,
  /// which gets |out|^2 unless it is null, are on the device, in double precision.
  void subtract(const array& out, const array* base, std::span<const array> vectors, const void* factors,
                double* squared_norm = nullptr) const;
  /// See krylov::shortest_residual.
  void find_omega(const array& t, const array& r, double least_cosine, void* omega) const;

 private:
  static constexpr std::int64_t most_blocks = 1 << 30;
  static constexpr std::int64_t tile_grain = 8;

  std::int64_t tiles_;
  std::int64_t processors_;
  scalar_store state_;
  array partials_;
  array log_;
  void* first_partial_;
  krylov::log_entry* entries_;
  kernel::u32* ended_;
  krylov::control control_;
};

/// The first group_size of them, at most.
template <class X>
krylov::vector_group<X> read_group(step& call, std::span<const array> vectors) {
  krylov::vector_group<X> group{{},
                                static_cast<int>(std::min<std::size_t>(vectors.size(), krylov::group_size))};
  for (int j = 0; j < group.count; ++j) group.at[j] = call.read<X>(vectors[j]);
  return group;
}

/// If x is a pending cast from single precision, what it is cast from, which a kernel can read instead.
/// Otherwise x.
array before_cast(const array& x);

}  // namespace ingot::detail::iterative
