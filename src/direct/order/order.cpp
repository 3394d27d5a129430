#include "direct/order/order.hpp"

#include <array>
#include <numeric>

#include "core/fail.hpp"
#include "core/queue.hpp"
#include "direct/order/backend.hpp"
#include "ingot/creation.hpp"

namespace ingot::detail::direct {
namespace {

using ingot::sparse::ordering;
using ingot::sparse::ordering_options;

constexpr const char* operation = "order";

ordering method_for(const ordering_options& options) {
  const bool has_box = !options.box.empty();
  const bool has_permutation = options.permutation.has_value();
  ordering method = options.method;
  if (method == ordering::automatic) {
    if (has_box) method = ordering::geometric;
    if (has_permutation) method = ordering::given;
  }
  const auto require = [&](bool has, ordering user, const char* what) {
    if (has == (method == user)) return;
    fail<value_error>(operation, "the ordering '{}' {} {}", to_string(method), has ? "takes no" : "needs a",
                      what);
  };
  require(has_box, ordering::geometric, "box");
  require(has_permutation, ordering::given, "permutation");
  return method;
}

void check_box(const dims& box, std::int64_t size) {
  double points = 1;
  for (const std::int64_t extent : box) {
    if (extent < 0) fail<value_error>(operation, "the box {} has a negative extent", box);
    points *= static_cast<double>(extent);
  }
  if (points != static_cast<double>(size)) {
    fail<shape_error>(operation, "the box {} has {} points, but there are {} unknowns", box, points, size);
  }
}

std::vector<std::int32_t> checked_permutation(const array& given, std::int64_t size) {
  if (!is_integer(given.dtype()))
    fail<type_error>(operation, "the permutation is {}, not integer", given.dtype());
  if (given.shape() != dims{size}) {
    fail<shape_error>(operation, "the permutation has shape {}, but there are {} unknowns", given.shape(),
                      size);
  }
  const auto unknowns = given.to_vector<std::int64_t>();
  std::vector<bool> seen(size);
  for (const std::int64_t unknown : unknowns) {
    if (unknown < 0 || unknown >= size) {
      fail<index_error>(operation, "the permutation names {}, but there are {} unknowns", unknown, size);
    }
    if (seen[unknown]) fail<value_error>(operation, "the permutation names {} twice", unknown);
    seen[unknown] = true;
  }
  return {unknowns.begin(), unknowns.end()};
}

array on_host(const array& indices) { return indices.device() == cpu ? indices : indices.to(cpu); }

std::span<const std::int32_t> span_of(const array& indices) {
  return {indices.data<const std::int32_t>(), static_cast<std::size_t>(indices.size())};
}

}  // namespace

elimination_order order_unknowns(const sparse::pattern& places, const ordering_options& options,
                                 int tree_levels) {
  refuse_if_recording(operation, "it works on the host");
  if (places.rows != places.cols) {
    fail<shape_error>(operation, "the matrix is {} x {}, not square", places.rows, places.cols);
  }
  if (places.offsets.dtype() != int32) fail<size_error>(operation, "the limit is 2^31 - 2 rows and entries");

  elimination_order order{{}, method_for(options), {}};
  if (order.method == ordering::geometric) check_box(options.box, places.rows);
  if (options.permutation) {
    order.unknowns = checked_permutation(*options.permutation, places.rows);
  } else {
    order.unknowns.resize(places.rows);
    std::iota(order.unknowns.begin(), order.unknowns.end(), 0);
  }
  const bool is_settled = order.method == ordering::natural || order.method == ordering::given;
  if (places.rows == 0 || (is_settled && tree_levels == 0)) return order;

  const array offsets = on_host(places.offsets);
  const array columns = on_host(places.columns);
  load<order_backend>(module_id::order_cpu)
      .complete(span_of(offsets), span_of(columns), options.box, tree_levels, order);
  return order;
}

}  // namespace ingot::detail::direct

namespace ingot::sparse {

const char* to_string(ordering method) {
  constexpr std::array names{"automatic", "natural",   "amd", "dissection",
                             "metis",     "geometric", "rcm", "given"};
  return names.at(static_cast<std::size_t>(method));
}

array order(const matrix& a, const ordering_options& options) {
  const auto found = detail::direct::order_unknowns(*detail::sparse::csr_of(a).places, options);
  return asarray(found.unknowns, int64, a.device());
}

}  // namespace ingot::sparse
