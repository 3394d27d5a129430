#include "sparse/spgemm/multiply.hpp"

#include "ingot/creation.hpp"
#include "sparse/spgemm/backend.hpp"

namespace ingot::detail::sparse {
namespace spgemm {

parts problem::allocate(array offsets, std::int64_t entries) const {
  return {std::move(offsets), empty({entries}, index(), where()), empty({entries}, type(), where())};
}

kernel::spgemm::arguments problem::bind(step& call) const {
  kernel::spgemm::arguments bound{};
  bound.a_offsets = call.read<void>(a.offsets);
  bound.a_columns = call.read<void>(a.columns);
  bound.a_values = call.read<void>(a.values);
  bound.b_offsets = call.read<void>(b.offsets);
  bound.b_columns = call.read<void>(b.columns);
  bound.b_values = call.read<void>(b.values);
  bound.count = rows();
  return bound;
}

kernel::spgemm::arguments problem::bind(step& call, const parts& c, bool values_only) const {
  kernel::spgemm::arguments bound = bind(call);
  bound.c_offsets = const_cast<void*>(call.read<void>(c.offsets));
  bound.c_columns = values_only ? const_cast<void*>(call.read<void>(c.columns)) : call.write<void>(c.columns);
  bound.c_values = call.write<void>(c.values);
  bound.values_only = values_only;
  return bound;
}

}  // namespace spgemm

namespace {

spgemm::parts parts_of(const csr& a, dtype index) {
  return {stored_as(a.offsets(), index), stored_as(a.columns(), index), a.values};
}

spgemm::problem problem_of(const csr& a, const csr& b, dtype least_index) {
  const dtype index = a.offsets().dtype() == int64 || b.offsets().dtype() == int64 ? int64 : least_index;
  return {parts_of(a, index), parts_of(b, index), b.cols()};
}

}  // namespace

planned_product plan_product(const csr& a, const csr& b) {
  const device where = a.where();
  const auto attempt = [&](dtype index) -> std::optional<spgemm::outcome> {
    const spgemm::problem work = problem_of(a, b, index);
    if (a.entries() == 0 || b.entries() == 0)
      return {{work.allocate(zeros({a.rows() + 1}, index, where), 0)}};
    return where.is_gpu() ? multiply_on_gpu(work) : multiply_on_cpu(work);
  };
  refuse_if_recording("matmul",
                      "the size of a sparse product is read back; record a product_plan's call instead");
  std::optional<spgemm::outcome> made = attempt(int32);
  if (!made) made = attempt(int64);
  const auto& [c, on_gpu] = made.value();
  return {{make_pattern(a.rows(), b.cols(), c.offsets, c.columns), on_gpu}, c.values};
}

csr multiply(const csr& a, const csr& b) {
  planned_product made = plan_product(a, b);
  return {std::move(made.layout.places), std::move(made.values)};
}

csr multiply(const product_layout& layout, const csr& a, const csr& b) {
  csr c{layout.places, empty({layout.places->columns.size()}, a.type(), a.where())};
  if (c.entries() == 0) return c;
  const spgemm::problem work = problem_of(a, b, c.offsets().dtype());
  const spgemm::parts result = parts_of(c, work.index());
  layout.on_gpu ? refill_on_gpu(work, *layout.on_gpu, result) : refill_on_cpu(work, result);
  return c;
}

}  // namespace ingot::detail::sparse
