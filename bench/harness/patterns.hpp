#pragma once

#include <numeric>

#include "bench/harness/workload.hpp"

// Kinds of workload that several areas use, each with its check.
namespace bench {

inline workload addition(const ig::array& a, const ig::array& b, int batch = 1) {
  return {.reads = {a, b},
          .call = [=] { return a + b; },
          .check = sampled([=](const ig::dims& i) { return at(a, i) + at(b, i); }),
          .batch = batch};
}

inline workload permuted_copy(const ig::array& x, const ig::dims& order) {
  return {.reads = {x},
          .call = [=] { return ig::permute_dims(x, order).copy(); },
          .check = sampled([=](const ig::dims& index) {
            ig::dims source = index;
            for (int axis = 0; axis < order.size(); ++axis) source[order[axis]] = index[axis];
            return at(x, source);
          })};
}

using lane = std::vector<float>;

/// A reduction over one axis, checked by `on_host` of the values that lead to an element.
inline workload reduction(const ig::array& x, int axis, std::function<ig::array()> call,
                          double (*on_host)(const lane&)) {
  const auto expected = [=](const ig::dims& index) {
    std::vector<ig::subscript> subscripts(index.begin(), index.end());
    subscripts.insert(subscripts.begin() + axis, ig::slice());
    return on_host(x.at(subscripts).to_vector<float>());
  };
  return {.reads = {x}, .call = std::move(call), .check = sampled(expected, {.count = 4})};
}

inline double host_sum(const lane& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

inline workload summation(const ig::array& x, int axis = 0) {
  return reduction(
      x, axis, [=] { return ig::sum(x, {.axis = axis}); }, host_sum);
}

}  // namespace bench
