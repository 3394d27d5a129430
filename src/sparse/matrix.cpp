#include "ingot/sparse/matrix.hpp"

#include "core/node.hpp"
#include "ingot/elementwise.hpp"
#include "sparse/checks.hpp"
#include "sparse/entries.hpp"
#include "sparse/storage.hpp"

namespace ingot::detail::sparse {

using ingot::sparse::format;
using ingot::sparse::matrix;

namespace {

bool is_borrowed(const array& x) { return node_of(x).owner->external; }

}  // namespace

const storage& access::of(const matrix& a) {
  if (!a.storage_) fail<value_error>("sparse::matrix", "the handle refers to no matrix");
  return *a.storage_;
}

matrix access::make(storage stored) {
  // A matrix with values of its own is no view, so it must not point into the indices of a wrapped one.
  if (const auto old = stored.form.places;
      old && !is_borrowed(stored.values) && (is_borrowed(old->offsets) || is_borrowed(old->columns))) {
    stored.form.places =
        make_pattern(old->rows, old->cols, eval(old->offsets.copy()), eval(old->columns.copy()));
    stored.derived = std::make_shared<memo>();
  }
  matrix result;
  result.storage_ = std::make_shared<const storage>(std::move(stored));
  return result;
}

csr lines_of(const matrix& a) {
  const storage& stored = access::of(a);
  if (stored.form.kind <= format::csc) return {stored.form.places, stored.values, stored.derived};
  return *stored.derived->get<csr>([&] { return to_rows(stored); });
}

csr csr_of(const matrix& a) { return a.format() == format::csc ? transposed(lines_of(a)) : lines_of(a); }

matrix matrix_of(csr a) {
  structure form{format::csr, a.rows(), a.cols(), a.entries(), std::move(a.places)};
  return access::make({std::move(form), std::move(a.values), std::move(a.derived)});
}

matrix unborrowed(const matrix& a) { return is_borrowed(a.values()) ? a.with_values(a.values()) : a; }

matrix matrix_of_columns(csr a) {
  structure form{format::csc, a.cols(), a.rows(), a.entries(), std::move(a.places)};
  return access::make({std::move(form), std::move(a.values), std::move(a.derived)});
}

array read_only(const array& x) {
  array view = make_view(x, x.shape(), x.strides(), 0);
  node_of(view).read_only = true;
  return view;
}

}  // namespace ingot::detail::sparse

namespace ingot::sparse {

using namespace detail::sparse;

std::int64_t matrix::rows() const { return access::of(*this).form.rows; }
std::int64_t matrix::cols() const { return access::of(*this).form.cols; }
std::int64_t matrix::nnz() const { return access::of(*this).form.entries; }
dtype matrix::dtype() const { return access::of(*this).values.dtype(); }
device matrix::device() const { return access::of(*this).values.device(); }
format matrix::format() const { return access::of(*this).form.kind; }
array matrix::values() const { return read_only(access::of(*this).values); }

matrix matrix::to(ingot::device where) const {
  if (where == device()) return unborrowed(*this);
  structure form = access::of(*this).form;
  if (const auto old = form.places) {
    form.places = make_pattern(old->rows, old->cols, old->offsets.to(where), old->columns.to(where));
  } else {
    form.slots = {form.slots.width, form.slots.columns.to(where), form.slots.later_rows.to(where)};
  }
  if (form.derived) form.derived = std::make_shared<memo>();
  return access::make({std::move(form), values().to(where)});
}

matrix matrix::astype(ingot::dtype type) const {
  require_value_type("astype", type);
  return type == dtype() ? unborrowed(*this) : with_values(values().astype(type));
}

matrix matrix::with_values(const array& values) const {
  const storage& stored = access::of(*this);
  require_values("with_values", values, stored.values.shape(), device());
  return access::make({stored.form, copied_as(values, value_type_for(values.dtype()))});
}

matrix transpose(const matrix& a) {
  return (a.format() == format::csc ? matrix_of : matrix_of_columns)(lines_of(a));
}

matrix conj(const matrix& a) {
  if (!is_complex(a.dtype())) return a;
  if (a.format() > format::csc) return a.with_values(ingot::conj(a.values()));
  return (a.format() == format::csr ? matrix_of : matrix_of_columns)(conjugated(lines_of(a)));
}

matrix adjoint(const matrix& a) { return conj(transpose(a)); }

}  // namespace ingot::sparse
