#include "amg/colouring.hpp"

#include "amg/classical/graph.hpp"
#include "amg/kernel/colours.hpp"
#include "ingot/creation.hpp"
#include "ingot/sparse/arithmetic.hpp"

// Jones and Plassmann's rounds, with the first colour that fits.
namespace ingot::detail::amg {

array colouring(const csr& a) {
  using namespace kernel::classical;
  using kernel::i32;
  constexpr int rounds_between_waits = 4;
  array colours = full({a.rows()}, no_colour, int32, a.where());
  const array unfinished = zeros({}, int32, a.where());
  step call("colour points", a.where());
  take_colour body{read_graph(call, a), {}, call.write<i32>(colours), nullptr, 0};
  if (!ingot::sparse::symmetry(sparse::matrix_of(a)).pattern) {
    const sparse::grouping by_column = sparse::group_by(a.columns(), a.cols(), sparse::entry_rows(*a.places));
    body.columns = sparse::read_rows<i32>(call, by_column.offsets, by_column.moved);
  }
  do {
    body.unfinished = call.write<i32>(unfinished);
    for (int k = 0; k < rounds_between_waits; ++k) {
      ++body.round;
      call.for_each(a.rows(), body, row_grain(a));
    }
  } while (unfinished.item<i32>() == body.round);
  return colours;
}

}  // namespace ingot::detail::amg
