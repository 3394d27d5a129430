#include "sparse/csr.hpp"

#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "sparse/entries.hpp"

namespace ingot::detail::sparse {
namespace {

struct conjugate {
  csr value;
};

template <class T>
struct in_type {
  csr value;
};

}  // namespace

std::shared_ptr<const pattern> make_pattern(std::int64_t rows, std::int64_t cols, array offsets,
                                            array columns) {
  const dtype index = index_type_for(rows, cols, columns.size());
  offsets = stored_as(offsets, index);
  columns = stored_as(columns, index);
  // NOLINTNEXTLINE(modernize-make-shared): an aggregate that cannot be moved.
  return std::shared_ptr<const pattern>(new pattern{rows, cols, std::move(offsets), std::move(columns)});
}

csr conjugated(const csr& a) {
  if (!is_complex(a.type())) return a;
  return a.derived->get<conjugate>([&] { return conjugate{{a.places, eval(conj(a.values))}}; })->value;
}

csr converted(const csr& a, dtype type) {
  if (type == a.type()) return a;
  return with_value(type, [&]<class T>(T) {
    return a.derived->get<in_type<T>>([&] {
                      return in_type<T>{{a.places, copied_as(a.values, type)}};
                    })
        ->value;
  });
}

}  // namespace ingot::detail::sparse
