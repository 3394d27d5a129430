#include <algorithm>
#include <cmath>

#include "bench/harness/patterns.hpp"

// Shapes and types that no target names, to show whether speed is general.
namespace bench {
namespace {

using ig::slice;

constexpr int small_batch = 100;

/// The side of a square that is well past the device's caches, and its elements.
std::int64_t side() { return ig::default_device().is_gpu() ? 8192 : 4096; }
std::int64_t count() { return side() * side(); }

ig::array vector() { return uniform({count()}); }
ig::array square() { return uniform({side(), side()}); }
ig::array tall() { return uniform({count() / 8, 8}); }
ig::array wide() { return uniform({8, count() / 8}); }
ig::array box() { return uniform({count() / 256 / 256, 256, 256}); }
/// Whole numbers below 60, so that the sum of two fits in any type.
ig::array whole(ig::dtype type) {
  return ig::eval((60 * draws().uniform({count()}, ig::float32)).astype(type));
}

figure add(const ig::dims& shape, ig::dtype type = ig::float32, int batch = 1) {
  return measure(addition(uniform(shape, type), uniform(shape, type), batch));
}

/// A square plus a row (axis 1) or a column (axis 0).
figure add_broadcast(int axis) {
  const ig::array matrix = square();
  const ig::array line = uniform({side()});
  const ig::array spread = ig::expand_dims(line, 1 - axis);
  return measure({.reads = {matrix, line},
                  .call = [=] { return matrix + spread; },
                  .check = sampled([=](const ig::dims& i) { return at(matrix, i) + at(line, {i[axis]}); })});
}

figure cast() {
  const ig::array x = vector();
  return measure({.reads = {x},
                  .call = [=] { return x.astype(ig::float16); },
                  .check = sampled([=](const ig::dims& i) { return at(x, i); })});
}

figure reverse() {
  const ig::array x = vector();
  return measure({.reads = {x},
                  .call = [=] { return ig::flip(x).copy(); },
                  .check = sampled([=](const ig::dims& i) { return at(x, {x.size() - 1 - i[0]}); })});
}

figure axpy() {
  const ig::array x = vector();
  ig::array y = vector();
  const auto update = [&] { return y += 0.5 * x; };
  const auto check = [&](const ig::array& result) {
    const ig::array before = ig::eval(result.copy());
    sampled([&](const ig::dims& i) { return at(before, i) + 0.5 * at(x, i); })(update());
  };
  return measure({.reads = {x, y}, .call = update, .check = check});
}

figure stencil() {
  const ig::array u = box();
  const auto laplacian = [=] {
    const slice low(0, -2), mid(1, -1), high(2, ig::none);
    return u(low, mid, mid) + u(high, mid, mid) + u(mid, low, mid) + u(mid, high, mid) + u(mid, mid, low) +
           u(mid, mid, high) - 6 * u(mid, mid, mid);
  };
  const auto expected = [=](const ig::dims& index) {
    const ig::dims centre{index[0] + 1, index[1] + 1, index[2] + 1};
    double total = -6 * at(u, centre);
    for (int neighbour = 0; neighbour < 6; ++neighbour) {
      ig::dims beside = centre;
      beside[neighbour / 2] += neighbour % 2 == 0 ? -1 : 1;
      total += at(u, beside);
    }
    return total;
  };
  return measure({.reads = {u}, .call = laplacian, .check = sampled(expected)});
}

double host_max(const lane& values) { return std::ranges::max(values); }
double host_argmax(const lane& values) { return std::ranges::max_element(values) - values.begin(); }
double host_norm(const lane& values) {
  double squares = 0;
  for (const double value : values) squares += value * value;
  return std::sqrt(squares);
}
double host_variance(const lane& values) {
  return std::pow(host_norm(values), 2) / values.size() - std::pow(host_sum(values) / values.size(), 2);
}

template <class Options>
figure reduce(ig::array (*function)(const ig::array&, const Options&), const ig::array& x,
              double (*on_host)(const lane&)) {
  const int last = x.ndim() - 1;
  const auto call = [=] { return function(x, {.axis = last}); };
  return measure(reduction(x, last, call, on_host));
}

/// True in the last place alone, so that no search can end early.
ig::array needle() {
  const ig::array flags = ig::eval(vector() < 0);
  flags(-1) = true;
  return flags;
}

figure small_sum(std::int64_t size) {
  workload work = summation(uniform({size}));
  work.batch = small_batch;
  return measure(work);
}

/// A copy into an array that exists. Its bytes cross the bus once, and count once.
figure transfer(const ig::array& target, const ig::array& source) {
  const auto copy = [=] {
    ig::copy_to(target, source);
    return target;
  };
  return measure(
      {.reads = {}, .call = copy, .check = sampled([=](const ig::dims& i) { return at(source, i); })});
}

constexpr std::int64_t transfer_count = 1 << 24;
ig::array on_device() { return uniform({transfer_count}); }
ig::array on_host(bool pinned) { return on_device().to(ig::cpu, {.pinned = pinned}); }

figure item() {
  const ig::array x = uniform({1});
  float value = -1;
  const auto read = [&] {
    value = x.item<float>();
    return x;
  };
  const auto check = [&](const ig::array& result) { expect_near(value, result.to_vector<float>()[0], 0); };
  return measure({.reads = {}, .call = read, .check = check, .batch = small_batch});
}

const cases shapes{
    {"shapes.add.float32", [] { return add({count()}); }},
    {"shapes.add.float64", [] { return add({count()}, ig::float64); }},
    {"shapes.add.float16", [] { return add({count()}, ig::float16); }},
    {"shapes.add.int8", [] { return measure(addition(whole(ig::int8), whole(ig::int8))); }},
    {"shapes.add.odd",
     [] {
       return add({side() - 1, side() + 3});
     }},
    {"shapes.add.unaligned",
     [] { return measure(addition(vector()(slice(1, -2)), vector()(slice(3, ig::none)))); }},
    {"shapes.add.inner",
     [] {
       return measure(addition(square()(slice(), slice(1, -1)), square()(slice(), slice(2, ig::none))));
     }},
    {"shapes.add.row", [] { return add_broadcast(1); }},
    {"shapes.add.column", [] { return add_broadcast(0); }},
    {"shapes.add.transposed", [] { return measure(addition(square(), ig::transpose(square()))); }},
    {"shapes.add.64k", [] { return add({1 << 16}, ig::float32, small_batch); }},
    {"shapes.add.1m", [] { return add({1 << 20}, ig::float32, small_batch); }},
    {"shapes.cast", cast},
    {"shapes.axpy", axpy},
    {"shapes.stencil", stencil},
    {"shapes.copy.reversed", reverse},
    {"shapes.copy.square",
     [] {
       return measure(permuted_copy(square(), {1, 0}));
     }},
    {"shapes.copy.tall",
     [] {
       return measure(permuted_copy(tall(), {1, 0}));
     }},
    {"shapes.copy.wide",
     [] {
       return measure(permuted_copy(wide(), {1, 0}));
     }},
    {"shapes.copy.102",
     [] {
       return measure(permuted_copy(box(), {1, 0, 2}));
     }},
    {"shapes.copy.210",
     [] {
       return measure(permuted_copy(box(), {2, 1, 0}));
     }},
    {"shapes.copy.channels",
     [] {
       return measure(permuted_copy(uniform({count() >> 18, 224, 224, 3}), {0, 3, 1, 2}));
     }},
    {"shapes.sum.square0", [] { return measure(summation(square(), 0)); }},
    {"shapes.sum.square1", [] { return measure(summation(square(), 1)); }},
    {"shapes.sum.tall0", [] { return measure(summation(tall(), 0)); }},
    {"shapes.sum.tall1", [] { return measure(summation(tall(), 1)); }},
    {"shapes.sum.wide0", [] { return measure(summation(wide(), 0)); }},
    {"shapes.sum.wide1", [] { return measure(summation(wide(), 1)); }},
    {"shapes.sum.middle", [] { return measure(summation(box(), 1)); }},
    {"shapes.sum.64k", [] { return small_sum(1 << 16); }},
    {"shapes.sum.1m", [] { return small_sum(1 << 20); }},
    {"shapes.max", [] { return reduce(ig::max, vector(), host_max); }},
    {"shapes.argmax.all", [] { return reduce(ig::argmax, vector(), host_argmax); }},
    {"shapes.argmax.rows", [] { return reduce(ig::argmax, square(), host_argmax); }},
    {"shapes.var", [] { return reduce(ig::var, vector(), host_variance); }},
    {"shapes.norm", [] { return reduce(ig::linalg::vector_norm, vector(), host_norm); }},
    {"shapes.any", [] { return reduce(ig::any, needle(), host_max); }},
    {"shapes.count", [] { return reduce(ig::count_nonzero, ig::eval(vector() < 0.5), host_sum); }},
    {"shapes.upload.pageable", [] { return transfer(on_device(), on_host(false)); }},
    {"shapes.upload.pinned", [] { return transfer(on_device(), on_host(true)); }},
    {"shapes.download.pageable", [] { return transfer(on_host(false), on_device()); }},
    {"shapes.download.pinned", [] { return transfer(on_host(true), on_device()); }},
    {"shapes.item", item},
};

}  // namespace
}  // namespace bench
