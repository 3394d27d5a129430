#include "ingot/sparse/matrix.hpp"

#include "core/fail.hpp"
#include "core/node.hpp"
#include "ingot/eval.hpp"
#include "sparse/storage.hpp"

namespace ingot::detail::sparse {

using ingot::sparse::format;
using ingot::sparse::matrix;

const storage& access::of(const matrix& a) {
  if (!a.storage_) fail<value_error>("sparse::matrix", "the handle refers to no matrix");
  return *a.storage_;
}

matrix access::make(storage stored) {
  matrix result;
  result.storage_ = std::make_shared<const storage>(std::move(stored));
  return result;
}

csr csr_of(const matrix& a) {
  const storage& stored = access::of(a);
  return stored.kind == format::csr ? stored.compressed : transposed(stored.compressed);
}

matrix matrix_of(csr a) { return access::make({format::csr, std::move(a)}); }

}  // namespace ingot::detail::sparse

namespace ingot::sparse {

using namespace detail::sparse;

std::int64_t matrix::rows() const {
  const csr& a = access::of(*this).compressed;
  return format() == format::csr ? a.rows() : a.cols();
}
std::int64_t matrix::cols() const { return transpose(*this).rows(); }
std::int64_t matrix::nnz() const { return access::of(*this).compressed.entries(); }
dtype matrix::dtype() const { return access::of(*this).compressed.type(); }
device matrix::device() const { return access::of(*this).compressed.where(); }
format matrix::format() const { return access::of(*this).kind; }

matrix matrix::to(ingot::device where) const {
  if (where == device()) return *this;
  const csr& a = access::of(*this).compressed;
  const auto places = make_pattern(a.rows(), a.cols(), a.offsets().to(where), a.columns().to(where));
  return access::make({format(), {places, a.values.to(where)}});
}

matrix matrix::astype(ingot::dtype type) const {
  if (type != value_type_for(type)) detail::fail<type_error>("astype", "a sparse matrix cannot hold {}", type);
  return type == dtype() ? *this : with_values(values().astype(type));
}

array matrix::values() const {
  const array& all = access::of(*this).compressed.values;
  array view = detail::make_view(all, all.shape(), all.strides(), 0);
  detail::node_of(view).read_only = true;
  return view;
}

matrix matrix::with_values(const array& values) const {
  const csr& a = access::of(*this).compressed;
  detail::require_same_device("with_values", device(), values.device());
  if (values.shape() != a.values.shape()) {
    detail::fail<shape_error>("with_values", "the values have shape {}, not {}", values.shape(),
                              a.values.shape());
  }
  return access::make({format(), {a.places, eval(values.astype(value_type_for(values.dtype())).copy())}});
}

matrix transpose(const matrix& a) {
  const storage& stored = access::of(a);
  return access::make({stored.kind == format::csr ? format::csc : format::csr, stored.compressed});
}

matrix conj(const matrix& a) { return access::make({a.format(), conjugated(access::of(a).compressed)}); }

matrix adjoint(const matrix& a) { return transpose(conj(a)); }

}  // namespace ingot::sparse
