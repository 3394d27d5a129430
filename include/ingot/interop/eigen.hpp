#pragma once

#include <Eigen/Core>
#include <memory>

#include "ingot/interop/sharing.hpp"
#include "ingot/views.hpp"

// Eigen's dense matrices and arrays. A type that is a vector at compile time has one axis, and any other two.
namespace ingot {

template <>
struct element_for<Eigen::half> {
  using type = half;
};
template <>
struct element_for<Eigen::bfloat16> {
  using type = bhalf;
};

namespace detail {

template <class Derived>
void as_dense_base(const Eigen::DenseBase<Derived>& m);

/// Not derived_from, since VectorBlock and users' subclasses derive from the base of another type.
template <class Dense>
concept eigen_dense = requires(const Dense& m) {
  detail::as_dense_base(m);
};

/// A Matrix or an Array, which owns its elements.
template <class Dense>
concept eigen_plain = std::is_base_of_v<Eigen::PlainObjectBase<typename Dense::PlainObject>, Dense> &&
    shareable<typename Dense::Scalar>;

template <class Dense>
inline constexpr bool may_own_elements = eigen_plain<Dense>;
template <class Plain, int Options, class Stride>
inline constexpr bool may_own_elements<Eigen::Ref<const Plain, Options, Stride>> = true;

/// For a forwarding reference: it has elements in memory, which outlive the call.
template <class Given, class Dense = std::remove_cvref_t<Given>>
concept lasting_elements = eigen_dense<Dense> && bool(Dense::Flags& Eigen::DirectAccessBit) &&
                           (std::is_lvalue_reference_v<Given> || !may_own_elements<Dense>);

template <class Given>
concept eigen_temporary = eigen_dense<Given> && !std::is_reference_v<Given>;

template <class Plain>
inline constexpr int eigen_rank = Plain::IsVectorAtCompileTime ? 1 : 2;

/// The rows and columns that x has as a Plain, whose fixed sizes it must match.
template <class Plain>
std::pair<Eigen::Index, Eigen::Index> eigen_sizes(const char* operation, const array& x) {
  const bool is_row = Plain::RowsAtCompileTime == 1;
  const Eigen::Index rows = x.ndim() == 1 && is_row ? 1 : x.shape(0);
  const Eigen::Index cols = x.ndim() == 1 && !is_row ? 1 : x.shape(-1);
  const auto fits = [](Eigen::Index length, int fixed, int most) {
    return (fixed == Eigen::Dynamic || fixed == length) && (most == Eigen::Dynamic || length <= most);
  };
  if (!fits(rows, Plain::RowsAtCompileTime, Plain::MaxRowsAtCompileTime) ||
      !fits(cols, Plain::ColsAtCompileTime, Plain::MaxColsAtCompileTime)) {
    fail_layout(operation, x, "the Eigen type has other fixed sizes");
  }
  return {rows, cols};
}

}  // namespace detail

/// An array over a matrix, Map, Ref or block, whose elements must outlive it; read-only if they are const.
/// It refuses a temporary that may own its elements, and an expression that has none: use adopt().
template <detail::lasting_elements Dense>
array wrap(Dense&& m) {
  if constexpr (std::remove_cvref_t<Dense>::IsVectorAtCompileTime) {
    return detail::wrap_shared(m.data(), {m.size()}, {.strides = dims{m.innerStride()}});
  } else {
    return detail::wrap_shared(m.data(), {m.rows(), m.cols()},
                               {.strides = dims{m.rowStride(), m.colStride()}});
  }
}

/// A CPU array that takes over a temporary or moved matrix, or holds the value of an expression.
template <detail::eigen_temporary Dense>
array adopt(Dense&& m) {
  using Plain = typename Dense::PlainObject;
  auto holder = std::make_unique<Plain>(std::forward<Dense>(m));
  Plain& held = *holder;
  array flat = detail::wrap_owned(std::move(holder), held.data(), held.size());
  detail::claim_memory(flat);
  if (Plain::IsVectorAtCompileTime) return flat;
  return as_strided(flat, {held.rows(), held.cols()}, {held.rowStride(), held.colStride()});
}

using any_eigen_stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;

/// A Map over a CPU array, which must outlive it. Plain, such as Eigen::MatrixXd, is const unless you will
/// write. Eigen is faster with a stricter Stride, which x must then have: Eigen::OuterStride<>, or none.
template <detail::eigen_plain Plain, class Stride = any_eigen_stride>
Eigen::Map<Plain, Eigen::Unaligned, Stride> as_eigen(const array& x) {
  constexpr const char* operation = "as_eigen";
  using T = std::conditional_t<std::is_const_v<Plain>, const typename Plain::Scalar, typename Plain::Scalar>;
  detail::require_form(operation, x, shared_dtype<T>, detail::side::host, detail::eigen_rank<Plain>);
  const auto [rows, cols] = detail::eigen_sizes<Plain>(operation, x);

  // What to tell Eigen of one stride. At compile time, 0 stands for `packed`.
  const auto choose = [&](int axis, int fixed, Eigen::Index packed) -> Eigen::Index {
    const Eigen::Index usual = fixed == 0 || fixed == Eigen::Dynamic ? packed : fixed;
    if (axis == x.ndim() || x.size() == 0 || x.shape(axis) == 1) return usual;
    const Eigen::Index stride = x.strides()[axis];
    if (stride == 0) detail::fail_layout(operation, x, "Eigen misreads a stride of 0; copy() it");
    if (fixed != Eigen::Dynamic && stride != usual) {
      detail::fail_layout(operation, x, "the Map has another storage order or stride");
    }
    return stride;
  };
  constexpr int inner_axis = Plain::IsRowMajor && !Plain::IsVectorAtCompileTime ? 1 : 0;
  constexpr int fixed_inner = Stride::InnerStrideAtCompileTime;
  constexpr int fixed_outer = Stride::OuterStrideAtCompileTime;
  const Eigen::Index inner = choose(inner_axis, fixed_inner, 1);
  const Eigen::Index outer = choose(1 - inner_axis, fixed_outer, inner * x.shape(inner_axis));
  Stride stride = [&] {
    if constexpr (std::is_constructible_v<Stride, Eigen::Index, Eigen::Index>) {
      return Stride(fixed_outer == 0 ? 0 : outer, fixed_inner == 0 ? 0 : inner);
    } else {
      return Stride(fixed_inner == 0 ? outer : inner);
    }
  }();
  return {detail::lend<T>(operation, x), rows, cols, stride};
}

/// A temporary would be gone before the Map: give it a name, or use to_eigen().
template <class Plain, class Stride = any_eigen_stride>
void as_eigen(const array&& x) = delete;

/// A copy of an array of any device, layout and type.
template <detail::eigen_plain Plain>
Plain to_eigen(const array& x) {
  constexpr const char* operation = "to_eigen";
  if (x.ndim() != detail::eigen_rank<Plain>) {
    detail::fail_layout(operation, x,
                        Plain::IsVectorAtCompileTime ? "a vector has one axis" : "a matrix has two axes");
  }
  const auto [rows, cols] = detail::eigen_sizes<Plain>(operation, x);
  Plain result;
  result.resize(rows, cols);
  const array target = wrap(result);
  const array source = x.dtype() == target.dtype() ? x : x.astype(target.dtype());
  // The two meet in Eigen's order, so that a GPU transposes and the host only receives.
  Plain::IsRowMajor ? copy_to(target, source) : copy_to(transpose(target), transpose(source));
  return result;
}

}  // namespace ingot
