#include <cmath>
#include <complex>

#include "bench/harness/workload.hpp"

// One function from each way that the math library is built: a vector library, a shortcut, a definition of
// its own.
namespace bench {
namespace {

ig::array vector() { return uniform({ig::default_device().is_gpu() ? 1 << 26 : 1 << 24}); }

figure unary(ig::array (*function)(ig::array), double (*on_host)(double)) {
  const ig::array x = vector();
  return measure({.reads = {x}, .call = [=] { return function(x); }, .check = sampled([=](const ig::dims& i) {
                                                                       return on_host(at(x, i));
                                                                     })});
}

figure binary(ig::array (*function)(ig::operand, ig::operand), double (*on_host)(double, double)) {
  const ig::array x = vector();
  const ig::array y = vector();
  return measure({.reads = {x, y},
                  .call = [=] { return function(x, y); },
                  .check = sampled([=](const ig::dims& i) { return on_host(at(x, i), at(y, i)); })});
}

double quantile_by_bisection(double p) {
  double x = 0;
  for (int halvings = 0; halvings < 40; ++halvings) {
    x += std::ldexp(std::erfc(-x / std::sqrt(2.0)) / 2 < p ? 8 : -8, -halvings);
  }
  return x;
}

figure complex_exponential() {
  const ig::array z = ig::eval(vector() * std::complex(1.0, 3.0));
  return measure(
      {.reads = {z},
       .call = [=] { return ig::abs(ig::exp(z)); },
       .check = sampled([x = ig::eval(ig::real(z))](const ig::dims& i) { return std::exp(at(x, i)); })});
}

const cases math = {
    {"shapes.math.sin", [] { return unary(ig::sin, std::sin); }},
    {"shapes.math.pow", [] { return binary(ig::pow, std::pow); }},
    {"shapes.math.remainder", [] { return binary(ig::remainder, std::fmod); }},
    {"shapes.math.erf", [] { return unary(ig::erf, std::erf); }},
    {"shapes.math.ndtri", [] { return unary(ig::ndtri, quantile_by_bisection); }},
    {"shapes.math.lgamma", [] { return unary(ig::lgamma, std::lgamma); }},
    {"shapes.math.complex", complex_exponential},
};

}  // namespace
}  // namespace bench
