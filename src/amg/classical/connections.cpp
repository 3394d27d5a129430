#include "amg/classical/interpolate.hpp"
#include "ingot/eval.hpp"
#include "ingot/math.hpp"
#include "ingot/sparse/arithmetic.hpp"
#include "sparse/spgemm/multiply.hpp"

namespace ingot::detail::amg {

connections::connections(const csr& matrix, double threshold)
    : a(matrix),
      rows(sparse::entry_rows(*a.places)),
      strong(strong_entries(a, threshold)),
      graph(sparse::filtered(a, strong)),
      diagonal(ingot::sparse::diagonal(sparse::matrix_of(a))),
      is_isolated(eval(sparse::row_lengths(graph.offsets()) == 0)) {}

array connections::on_diagonal() const { return rows == a.columns(); }

array connections::nearest(const array& is_coarse) const {
  return eval(at_columns(is_coarse) && where(at_rows(is_coarse), on_diagonal(), strong));
}

csr two_steps(const connections& links, const array& first, const csr& second) {
  const array passable = eval(sparse::row_lengths(second.offsets()) <= crowded_row);
  return require_narrow(
      sparse::multiply(sparse::filtered(links.a, eval(first && links.at_columns(passable))), second));
}

csr on_coarse_columns(const csr& p, const array& is_coarse) {
  const array numbers = sparse::offsets_from_lengths(is_coarse, int32);
  return {sparse::make_pattern(p.rows(), numbers(-1).item<std::int64_t>(), p.offsets(),
                               sparse::gathered(numbers, p.columns())),
          p.values};
}

}  // namespace ingot::detail::amg
