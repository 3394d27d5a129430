#include "amg/classical/truncate.hpp"

#include "amg/classical/graph.hpp"
#include "amg/kernel/truncation.hpp"
#include "ingot/creation.hpp"

namespace ingot::detail::amg {

csr truncated(const csr& p, double threshold, int most) {
  using kernel::i32;
  if (p.entries() == 0) return p;
  return sparse::with_value(p.type(), [&]<class T>(T) -> csr {
    using body = kernel::classical::truncate_row<T>;
    const array lengths = empty({p.rows()}, int32, p.where());
    step call("truncate weights", p.where());
    body pass{};
    pass.p = read_graph(call, p);
    pass.values = call.read<T>(p.values);
    pass.threshold = static_cast<typename body::real>(threshold);
    pass.most = most;
    pass.kept = call.write<bool>(empty({p.entries()}, boolean, p.where()));
    pass.lengths = call.write<i32>(lengths);
    call.for_each(p.rows(), pass, row_grain(p));

    const array offsets = sparse::offsets_from_lengths(lengths, int32);
    const auto entries = offsets(-1).item<std::int64_t>();
    if (entries == p.entries()) return p;
    const array columns = empty({entries}, int32, p.where());
    const array values = empty({entries}, p.type(), p.where());
    pass.lengths = nullptr;
    pass.new_offsets = call.read<i32>(offsets);
    pass.new_columns = call.write<i32>(columns);
    pass.new_values = call.write<T>(values);
    call.for_each(p.rows(), pass, row_grain(p));
    return {sparse::make_pattern(p.rows(), p.cols(), offsets, columns), values};
  });
}

}  // namespace ingot::detail::amg
