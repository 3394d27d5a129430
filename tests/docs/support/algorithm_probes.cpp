#include "docs/support/probe.hpp"

namespace ingot_test::support {

probes algorithm_probes() {
  // clang-format off
  return {
    CALL(sum, x), CALL(prod, x), CALL(mean, x), CALL(var, x), CALL(std, x), CALL(min, x), CALL(max, x),
    CALL(argmin, x), CALL(argmax, x), CALL(nanmin, x), CALL(nanmax, x), CALL(nansum, x), CALL(any, x),
    CALL(all, x), CALL(count_nonzero, x), CALL(cumulative_sum, x), CALL(cumulative_prod, x),
    CALL(cumulative_min, x), CALL(cumulative_max, x), CALL(sort, x), CALL(argsort, x), CALL(median, x),
    CALL(nonzero, x), CALL(flatnonzero, x), CALL(unique, x), CALL(unique_values, x),
    CALL(unique_consecutive, x), CALL(bincount, x), PART(unique_counts, values, x),
    PART(unique_inverse, values, x), PART(unique_all, values, x), PART(unique_consecutive_counts, values, x),
    CALL(union1d, x, y), CALL(intersect1d, x, y), CALL(setdiff1d, x, y), CALL(setxor1d, x, y),
    CALL(isin, x, y), CALL(copy_if, x, mask), CALL(find_if, x, mask), CALL(count_if, x, mask),
    CALL(take, x, indices), CALL(take_along_axis, x, indices), INTO(put, x, out, indices, y),
    INTO(put_along_axis, x, out, indices, y), INTO(scatter_add, x, out, indices, y),
    INTO(scatter_add_along_axis, x, out, indices, y), CALL(reduce, x, ig::combine::sum, y(0)),
    PART(reduce_by_key, values, mask, x), PART(sort_by_key, keys, x, y), PART(top_k, values, x, 2),
    CALL(quantile, x, 0.25), PART(stable_partition, values, x, mask), CALL(find, x, y(0)),
    CALL(count, x, y(0)), CALL(transform, x, [](const ig::array& v) { return v * v; }),
    CALL(searchsorted, y, x), CALL(merge, y, y), PART(histogram, counts, x, 4),
  };
  // clang-format on
}

}  // namespace ingot_test::support
