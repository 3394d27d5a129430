#include "amg/aggregate.hpp"

#include "amg/kernel/aggregate.hpp"
#include "amg/rows.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/views.hpp"
#include "sparse/entries.hpp"

namespace ingot::detail::amg {
namespace {

using namespace kernel::amg;
using kernel::i32;
using kernel::u32;

strong_graph read_graph(step& call, const csr& a, const array& strong) {
  return {call.read<i32>(a.offsets()), call.read<i32>(a.columns()), call.read<bool>(strong)};
}

array find_roots(const csr& a, const array& strong) {
  const array keys = empty({a.rows()}, uint32, a.where());
  const array near = empty_like(keys);
  {
    step call("aggregate keys", a.where());
    call.for_each(a.rows(),
                  draw_keys{read_graph(call, a, strong), call.write<u32>(keys), call.write<u32>(near)});
  }
  // A round with nothing to do costs a GPU less than a wait.
  const int rounds = a.where().is_gpu() ? 4 : 1;
  for (bool is_open = true; is_open;) {
    const array open = zeros({rounds}, uint32, a.where());
    step call("aggregate roots", a.where());
    const strong_graph g = read_graph(call, a, strong);
    u32* const key_of = call.write<u32>(keys);
    u32* const near_of = call.write<u32>(near);
    u32* const flags = call.write<u32>(open);
    for (int round = 0; round < rounds; ++round) {
      call.for_each(a.rows(), spread_keys{g, key_of, near_of}, row_grain(a));
      call.for_each(a.rows(), choose_roots{g, near_of, key_of, {flags + round}}, row_grain(a));
    }
    is_open = open(-1).item<bool>();
  }
  return eval(keys == root);
}

array joined(const csr& a, const array& strong, const array& numbers) {
  array after = empty_like(numbers);
  sparse::with_value(a.type(), [&]<class T>(T) {
    step call("join aggregates", a.where());
    call.for_each(a.rows(),
                  join_aggregates<T>{read_graph(call, a, strong), call.read<T>(a.values),
                                     call.read<i32>(numbers), call.write<i32>(after)},
                  row_grain(a));
  });
  return after;
}

}  // namespace

aggregates aggregate(const csr& a, const array& strong) {
  const array roots = find_roots(a, strong);
  const array places = sparse::offsets_from_lengths(roots, int32);
  const array numbers = joined(a, strong, joined(a, strong, where(roots, places(slice(-1)), -1)));
  return {numbers, places(-1).item<std::int64_t>()};
}

csr spread_over(const aggregates& groups, const array& values) {
  const std::int64_t rows = values.shape(0);
  const std::int64_t width = values.shape(1);
  const device place = values.device();
  const array columns = expand_dims(groups.numbers, 1) * width + arange(width, int32, place);
  const csr all{sparse::make_pattern(rows, groups.count * width, arange(rows + 1, int64, place) * width,
                                     reshape(columns, {-1})),
                stored_as(reshape(values, {-1}), values.dtype())};
  return sparse::filtered(all, all.columns() >= 0);
}

}  // namespace ingot::detail::amg
