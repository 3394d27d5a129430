#include "ingot/sparse/arithmetic.hpp"

#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "sparse/checks.hpp"
#include "sparse/entries.hpp"
#include "sparse/kernel/entries_combine.hpp"

namespace ingot::sparse {

using namespace detail::sparse;
using detail::stored_as;
using namespace kernel::entrywise;
using detail::fail;
using detail::step;

namespace {

/// A term of a sum, in the sum's types.
struct term {
  array offsets;
  array columns;
  array values;
};

/// Each entry finds its own place by a search in the other matrix's row, so that long rows are shared out.
csr merged(const csr& first, const csr& second, const array& second_values) {
  const device where = first.where();
  const dtype index = index_type_for(first.rows(), first.cols(), first.entries() + second.entries());
  const dtype type = result_type(first.type(), second.type());
  const auto term_of = [&](const csr& x, const array& values) {
    return term{stored_as(x.offsets(), index), stored_as(x.columns(), index), stored_as(values, type)};
  };
  const term a = term_of(first, first.values);
  const term b = term_of(second, second_values);

  const array places = empty_like(b.columns);
  const array extra = empty(places.shape(), boolean, where);
  with_index_type(index, [&]<class Index>(Index) {
    step call("match entries", where);
    for_each_entry<Index>(
        call, b.offsets, places.size(),
        mark_extra<Index>{read_rows<Index>(call, a.offsets, a.columns), call.read<Index>(b.columns),
                          call.write<Index>(places), call.write<bool>(extra)});
  });
  const array extra_before = offsets_from_lengths(extra, index);
  const std::int64_t entries = first.entries() + extra_before(-1).item<std::int64_t>();

  const array columns = empty({entries}, index, where);
  const array values = empty({entries}, type, where);
  with_index_and_value(index, type, [&]<class Index, class T>(Index, T) {
    step call("add entries", where);
    const place_sum<Index, T> sums{call.read<Index>(a.columns),
                                   call.read<T>(a.values),
                                   read_rows<Index>(call, b.offsets, b.columns),
                                   call.read<T>(b.values),
                                   call.read<Index>(extra_before),
                                   call.write<Index>(columns),
                                   call.write<T>(values)};
    for_each_entry<Index>(call, a.offsets, first.entries(), sums);
    if (entries == first.entries()) return;
    call.for_each(places.size(),
                  place_extra<Index, T>{sums.b.columns, sums.b_values, call.read<Index>(places),
                                        sums.extra_before, sums.columns, sums.values});
  });
  // Keeping a pattern keeps what was worked out from it.
  if (entries == first.entries()) return {first.places, values};
  if (entries == second.entries()) return {second.places, values};
  return {make_pattern(first.rows(), first.cols(), a.offsets + gathered(extra_before, b.offsets), columns),
          values};
}

matrix sum_of(const char* operation, const matrix& a, const matrix& b, bool subtract) {
  detail::require_same_device(operation, a.device(), b.device());
  if (a.shape() != b.shape()) fail<shape_error>(operation, "shapes {} and {} differ", a.shape(), b.shape());
  const csr first = csr_of(a);
  const csr second = csr_of(b);
  const array addend = subtract ? -second.values : second.values;
  if (first.places == second.places) return matrix_of({first.places, eval(first.values + addend)});
  refuse_recording(operation);
  return matrix_of(merged(first, second, addend));
}

}  // namespace

matrix operator+(const matrix& a, const matrix& b) { return sum_of("add", a, b, false); }
matrix operator-(const matrix& a, const matrix& b) { return sum_of("subtract", a, b, true); }
matrix operator-(const matrix& a) { return a.with_values(-a.values()); }
matrix operator*(const matrix& a, scalar factor) { return a.with_values(a.values() * factor); }
matrix operator*(scalar factor, const matrix& a) { return a * factor; }
matrix operator/(const matrix& a, scalar divisor) { return a.with_values(a.values() / divisor); }

matrix scale(const matrix& a, const line_vectors& factors) {
  dtype type = a.dtype();
  for (const auto& [given, length] : {std::pair(factors.rows, a.rows()), {factors.columns, a.cols()}}) {
    if (!given) continue;
    require_values("scale", *given, {length}, a.device(), "factors");
    type = result_type(type, given->dtype());
  }
  const csr x = csr_of(a);
  const array scaled = empty({x.entries()}, type, x.where());
  with_index_and_value(x.offsets().dtype(), type, [&]<class Index, class T>(Index, T) {
    step call("scale", x.where());
    const auto read = [&](const std::optional<array>& given) {
      return given ? call.read<T>(stored_as(*given, type)) : nullptr;
    };
    for_each_entry<Index>(
        call, x.offsets(), x.entries(),
        scale_entry<Index, T>{call.read<Index>(x.columns()), read(x.values), read(factors.rows),
                              read(factors.columns), call.write<T>(scaled)});
  });
  return matrix_of({x.places, scaled});
}

}  // namespace ingot::sparse
