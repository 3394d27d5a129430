#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/views.hpp"

namespace ingot {
namespace {

enum class side : bool { lower, upper };

array triangle(std::string_view operation, array x, std::int64_t k, side kept) {
  if (x.ndim() < 2) detail::fail<shape_error>(operation, "needs two or more axes, not shape {}", x.shape());
  if (x.size() == 0) return empty_like(x);
  const std::int64_t rows = x.shape(-2);
  const std::int64_t columns = x.shape(-1);
  k = std::clamp(k, -rows, columns);

  const array column = arange(columns, int64, x.device());
  const array column_of_diagonal = reshape(arange(k, k + rows, 1, int64, x.device()), {rows, 1});
  // `false` is the zero that leaves every type as it is.
  return where(kept == side::lower ? column <= column_of_diagonal : column >= column_of_diagonal,
               std::move(x), false);
}

}  // namespace

array tril(array x, std::int64_t k) { return triangle("tril", std::move(x), k, side::lower); }

array triu(array x, std::int64_t k) { return triangle("triu", std::move(x), k, side::upper); }

}  // namespace ingot
