#include <algorithm>
#include <functional>
#include <stdexcept>

#include "bench/harness/workload.hpp"

// Sorting and selection along the last axis of a matrix.
namespace bench {
namespace {

constexpr std::int64_t large = 1 << 27;
constexpr std::int64_t cpu_count = 1 << 24;
constexpr std::int64_t top = 100;

ig::array rows_of(std::int64_t length, ig::dtype type = ig::float32) {
  const std::int64_t count = ig::default_device().is_gpu() ? 1 << 26 : cpu_count;
  if (length == 0) length = count;
  return ig::eval((250 * draws().uniform({count / length, length}, type == ig::float64 ? type : ig::float32))
                      .astype(type));
}

void expect_all(const ig::array& truths) {
  if (!ig::all(truths).item<bool>()) throw std::runtime_error("wrong answer");
}

std::vector<double> last_row(const ig::array& x) { return x(-1).to_vector<double>(); }

/// Every row rises, and the last has elements where counting the input says that they belong.
figure time_sort(const ig::array& x) {
  return measure({.reads = {x},
                  .call = [=] { return ig::sort(x); },
                  .check =
                      [=](const ig::array& sorted) {
                        expect_all(sorted(ig::slice(), ig::slice(-1)) <=
                                   sorted(ig::slice(), ig::slice(1, {})));
                        for (std::int64_t rank = 0; rank < x.shape(1); rank += x.shape(1) / 13 + 1) {
                          const ig::array value = sorted(-1, rank);
                          expect_all(ig::count_nonzero(x(-1) < value) <= rank &&
                                     ig::count_nonzero(x(-1) <= value) > rank);
                        }
                      }});
}

figure time_argsort(const ig::array& x) {
  return measure(
      {.reads = {x},
       .call = [=] { return ig::argsort(x); },
       .check =
           [=](const ig::array& order) {
             const std::vector<double> values = last_row(x);
             const std::vector<std::int64_t> positions = order(-1).to_vector<std::int64_t>();
             const auto out_of_order = [&](std::int64_t a, std::int64_t b) {
               return std::pair(values.at(a), a) >= std::pair(values.at(b), b);
             };
             expect_all(ig::asarray(std::ranges::adjacent_find(positions, out_of_order) == positions.end()));
           }});
}

figure time_top_k(const ig::array& x, std::int64_t k = top) {
  return measure({.reads = {x},
                  .call = [=] { return ig::top_k(x, k).values; },
                  .check =
                      [=](const ig::array& found) {
                        std::vector<double> largest(k);
                        std::ranges::partial_sort_copy(last_row(x), largest, std::greater());
                        expect_all(ig::asarray(last_row(found) == largest));
                      }});
}

/// Rows have an even length.
figure time_median(const ig::array& x) {
  return measure({.reads = {x},
                  .call = [=] { return ig::median(x, {.axis = 1}); },
                  .check =
                      [=](const ig::array& found) {
                        std::vector<double> values = last_row(x);
                        const auto middle = values.begin() + std::ssize(values) / 2;
                        std::ranges::nth_element(values, middle);
                        expect_near(found(-1).item<double>(),
                                    (*std::max_element(values.begin(), middle) + *middle) / 2, 1e-7);
                      }});
}

const cases order{
    {"A1",
     [] {
       return time_sort(uniform({1, large}));
     }},
    {"A2",
     [] {
       return time_sort(uniform({large / 64, 64}));
     }},
    {"A3",
     [] {
       return time_top_k(uniform({1, large}));
     }},
    {"A4",
     [] {
       return time_median(uniform({1, large}));
     }},
    {"C5.sort",
     [] {
       return time_sort(uniform({1, cpu_count}));
     }},
    {"C5.top",
     [] {
       return time_top_k(uniform({1, cpu_count}));
     }},
    {"C5.median",
     [] {
       return time_median(uniform({1, cpu_count}));
     }},
    {"shapes.sort.float64", [] { return time_sort(rows_of(0, ig::float64)); }},
    {"shapes.sort.uint8", [] { return time_sort(rows_of(0, ig::uint8)); }},
    {"shapes.sort.9", [] { return time_sort(rows_of(9)); }},
    {"shapes.sort.1000", [] { return time_sort(rows_of(1000)); }},
    {"shapes.sort.100k", [] { return time_sort(rows_of(100'000)); }},
    {"shapes.argsort.all", [] { return time_argsort(rows_of(0)); }},
    {"shapes.argsort.1000", [] { return time_argsort(rows_of(1000)); }},
    {"shapes.top.256", [] { return time_top_k(rows_of(256), 8); }},
    {"shapes.top.50k", [] { return time_top_k(rows_of(50'000)); }},
    {"shapes.median.100", [] { return time_median(rows_of(100)); }},
    {"shapes.median.10k", [] { return time_median(rows_of(10'000)); }},
};

}  // namespace
}  // namespace bench
