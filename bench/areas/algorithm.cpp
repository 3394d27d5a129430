#include "bench/harness/patterns.hpp"

// Scans, indexing, compaction, searches and histograms.
namespace bench {
namespace {

using ig::slice;

constexpr int small_batch = 100;
constexpr std::int64_t row_length = 128;

/// Well past the device's caches.
std::int64_t count() { return ig::default_device().is_gpu() ? 1 << 26 : 1 << 24; }

ig::array vector() { return uniform({count()}); }
ig::array integers(std::int64_t size, std::int64_t below) {
  return ig::eval((uniform({size}, ig::float64) * below).astype(ig::int64));
}
std::int64_t index_at(const ig::array& indices, std::int64_t i) { return indices(i).item<std::int64_t>(); }
double total(const ig::array& x) { return ig::sum(x, {.dtype = ig::float64}).item<double>(); }

figure running_sum(const ig::array& x, int axis = 0, int batch = 1) {
  const auto expected = [=](const ig::dims& index) {
    std::vector<ig::subscript> subscripts(index.begin(), index.end());
    subscripts[axis] = slice(index[axis] + 1);
    return host_sum(x.at(subscripts).to_vector<float>());
  };
  return measure({.reads = {x},
                  .call = [=] { return ig::cumulative_sum(x, {.axis = axis}); },
                  .check = sampled(expected, {.count = 3}),
                  .batch = batch});
}

figure running_sum_of(std::int64_t columns, int axis) {
  return running_sum(uniform({count() / columns, columns}), axis);
}

/// Random rows of x, or elements if it is a vector.
figure take(const ig::array& x, std::int64_t entries) {
  const ig::array indices = integers(entries, x.shape(0));
  return measure({.reads = {x, indices},
                  .call = [=] { return ig::take(x, indices, {.axis = 0}); },
                  .check = sampled([=](ig::dims i) {
                    i[0] = index_at(indices, i[0]);
                    return at(x, i);
                  })});
}

figure put(bool deterministic) {
  const ig::array target = vector();
  const ig::array indices = integers(count() / 4, count());
  const ig::array values = uniform({indices.size()});
  const auto check = [=](const ig::array& result) {
    const std::int64_t last = index_at(indices, -1);
    expect_near(ig::min(ig::where(indices == last, ig::abs(values - result(last)), 1)).item<double>(), 0, 0);
  };
  return measure({.reads = {indices, values},
                  .call =
                      [=] {
                        ig::put(target, indices, values, {.deterministic = deterministic});
                        return target;
                      },
                  .check = check});
}

figure scatter_add(std::int64_t bins, bool deterministic) {
  const ig::array values = vector();
  const ig::array indices = integers(count(), bins);
  const auto call = [=] {
    const ig::array totals = ig::zeros({bins}, ig::float32);
    ig::scatter_add(totals, indices, values, {.deterministic = deterministic});
    return totals;
  };
  const auto expected = [=](const ig::dims& i) { return total(ig::where(indices == i[0], values, 0)); };
  return measure({.reads = {indices, values},
                  .call = call,
                  .check = sampled(expected, {.tolerance = 1e-4, .count = 3})});
}

/// Exactly half of the flags, so that every contender's result has one shape.
ig::array half_mask() {
  const ig::array flags = uniform({count() / 2}) < 0.5;
  return ig::concat({flags, !flags});
}

figure masked() {
  const ig::array x = vector();
  const ig::array mask = half_mask();
  return measure(
      {.reads = {x, mask},
       .call = [=]() -> ig::array { return x(mask); },
       .check = [=](const ig::array& result) { expect_near(total(result), total(x * mask), 1e-12); }});
}

figure nonzero() {
  const ig::array mask = half_mask();
  return measure({.reads = {mask},
                  .call = [=] { return ig::flatnonzero(mask); },
                  .check =
                      [=](const ig::array& result) {
                        expect_near(total(result), total(ig::arange(count()) * mask), 1e-12);
                      }});
}

figure search(std::int64_t length) {
  const ig::array sorted = ig::sort(uniform({length}));
  const ig::array values = uniform({count() / 16});
  return measure({.reads = {sorted, values},
                  .call = [=] { return ig::searchsorted(sorted, values); },
                  .check = sampled([=](const ig::dims& i) { return total(sorted < values(i[0])); })});
}

figure merge() {
  const ig::array a = ig::sort(uniform({count() / 2}));
  const ig::array b = ig::sort(uniform({count() / 2}));
  const ig::array sorted = ig::sort(ig::concat({a, b}));
  return measure({.reads = {a, b},
                  .call = [=] { return ig::merge(a, b); },
                  .check = sampled([=](const ig::dims& i) { return at(sorted, i); })});
}

figure unique() {
  const ig::array x = integers(count(), 1 << 16).astype(ig::int32);
  return measure({.reads = {x},
                  .call = [=] { return ig::unique(x); },
                  .check = sampled([](const ig::dims& i) { return i[0]; })});
}

figure reduce_by_key() {
  const ig::array keys = ig::sort(integers(count(), 1 << 16).astype(ig::int32));
  const ig::array values = vector();
  return measure(
      {.reads = {keys, values},
       .call = [=] { return ig::reduce_by_key(keys, values).values; },
       .check = sampled([=](const ig::dims& i) { return total(values * (keys == i[0])); }, {.count = 3})});
}

figure bincount(std::int64_t bins) {
  const ig::array x = integers(count(), bins);
  return measure({.reads = {x},
                  .call = [=] { return ig::bincount(x, {.minlength = bins}); },
                  .check = sampled([=](const ig::dims& i) { return total(x == i[0]); }, {.count = 3})});
}

figure histogram() {
  constexpr int bins = 256;
  const ig::array x = vector();
  return measure(
      {.reads = {x},
       .call =
           [=] {
             return ig::histogram(x, bins, {.range = {{0, 1}}}).counts;
           },
       .check = sampled([=](const ig::dims& i) { return total((x * bins).astype(ig::int32) == i[0]); },
                        {.count = 3})});
}

const cases algorithm_cases = {
    {"A5", [] { return running_sum(uniform({1 << 27})); }},
    {"shapes.scan.float64", [] { return running_sum(ig::eval(vector().astype(ig::float64))); }},
    {"shapes.scan.int64", [] { return running_sum(integers(count(), 100)); }},
    {"shapes.scan.rows", [] { return running_sum_of(4096, 1); }},
    {"shapes.scan.short", [] { return running_sum_of(8, 1); }},
    {"shapes.scan.columns", [] { return running_sum_of(4096, 0); }},
    {"shapes.scan.64k", [] { return running_sum(uniform({1 << 16}), 0, small_batch); }},
    {"shapes.take.random", [] { return take(vector(), count() / 4); }},
    {"shapes.take.table", [] { return take(uniform({1024}), count()); }},
    {"shapes.take.rows",
     [] {
       return take(uniform({count() / row_length, row_length}), count() / row_length);
     }},
    {"shapes.put.ordered", [] { return put(true); }},
    {"shapes.put.unordered", [] { return put(false); }},
    {"shapes.scatter.few", [] { return scatter_add(256, true); }},
    {"shapes.scatter.many", [] { return scatter_add(1 << 20, true); }},
    {"shapes.scatter.unordered", [] { return scatter_add(1 << 20, false); }},
    {"shapes.mask", masked},
    {"shapes.nonzero", nonzero},
    {"shapes.search.short", [] { return search(1024); }},
    {"shapes.search.long", [] { return search(count() / 16); }},
    {"shapes.merge", merge},
    {"shapes.unique", unique},
    {"shapes.by_key", reduce_by_key},
    {"shapes.bincount.few", [] { return bincount(256); }},
    {"shapes.bincount.many", [] { return bincount(1 << 20); }},
    {"shapes.histogram", histogram},
};

}  // namespace
}  // namespace bench
