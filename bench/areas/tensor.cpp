#include <complex>
#include <map>
#include <sstream>

#include "bench/harness/workload.hpp"

namespace bench {
namespace {

using lengths = std::map<char, std::int64_t>;

/// Each of these labels with one length, and then the exceptions.
lengths sides(std::string_view labels, std::int64_t length, lengths others = {}) {
  for (const char label : labels) others.emplace(label, length);
  return others;
}

/// One element of the result, from products that are not contracted at all.
double element(const std::vector<std::string>& terms, const std::vector<ig::array>& operands,
               const std::string& result, const ig::dims& index) {
  std::string summed;
  for (const std::string& term : terms) {
    for (const char label : term) {
      if ((result + summed).find(label) == std::string::npos) summed += label;
    }
  }
  ig::array product = ig::ones({}, ig::complex128);
  for (std::size_t i = 0; i < terms.size(); ++i) {
    ig::dims shape = ig::dims::filled(static_cast<int>(summed.size()), 1);
    ig::dims strides = ig::dims::filled(shape.size(), 0);
    std::int64_t offset = 0;
    for (int axis = 0; axis < operands[i].ndim(); ++axis) {
      const std::int64_t stride = operands[i].strides()[axis];
      if (const auto place = static_cast<std::int64_t>(summed.find(terms[i][axis])); place >= 0) {
        shape[place] = operands[i].shape(axis);
        strides[place] = stride;
      } else {
        offset += stride * index[static_cast<std::int64_t>(result.find(terms[i][axis]))];
      }
    }
    product = product * ig::as_strided(operands[i], shape, strides, offset);
  }
  return ig::real(ig::sum(product)).item<double>();
}

figure time_einsum(const std::string& expression, const lengths& of, ig::dtype type = ig::float32,
                   int batch = 1) {
  const std::size_t arrow = expression.find("->");
  std::vector<std::string> terms;
  std::vector<ig::array> operands;
  std::istringstream inputs(expression.substr(0, arrow));
  for (std::string term; std::getline(inputs, term, ',');) {
    ig::dims shape;
    for (const char label : terms.emplace_back(term)) shape.push_back(of.at(label));
    const auto part = [&] { return uniform(shape, ig::real_type(type)); };
    operands.push_back(ig::is_complex(type) ? ig::eval(part() + std::complex(0.0, 1.0) * part()) : part());
  }
  const auto expected = [&](const ig::dims& index) {
    return element(terms, operands, expression.substr(arrow + 2), index);
  };
  const checker real_part =
      sampled(expected, {.tolerance = ig::real_type(type) == ig::float64 ? 1e-12 : 1e-4, .count = 4});
  return measure({.reads = operands,
                  .call = [&] { return ig::einsum(expression, operands); },
                  .check = [&](const ig::array& result) { real_part(ig::real(result)); },
                  .batch = batch});
}

/// A cube of side 384 by a thin matrix.
figure time_thin(const std::string& expression, std::int64_t columns = 24, ig::dtype type = ig::float32) {
  return time_einsum(expression, sides("abd", 384, {{'c', columns}}), type);
}

const cases tensor{
    {"B5", [] { return time_einsum("aebf,dfce->abcd", sides("abcdef", 64), ig::float64); }},
    {"B6", [] { return time_thin("bda,dc->abc"); }},
    {"shapes.einsum.thin.cab", [] { return time_thin("bda,dc->cab"); }},
    {"shapes.einsum.thin.last", [] { return time_thin("abd,dc->cba"); }},
    {"shapes.einsum.thin.plain", [] { return time_thin("abd,dc->abc"); }},
    {"shapes.einsum.thin.1", [] { return time_thin("bda,dc->abc", 1); }},
    {"shapes.einsum.thin.4", [] { return time_thin("bda,dc->abc", 4); }},
    {"shapes.einsum.thin.64", [] { return time_thin("bda,dc->abc", 64); }},
    {"shapes.einsum.thin.float64", [] { return time_thin("bda,dc->abc", 24, ig::float64); }},
    {"shapes.einsum.thin.complex64", [] { return time_thin("bda,dc->abc", 8, ig::complex64); }},
    {"shapes.einsum.thin.odd",
     [] {
       return time_einsum("bda,dc->abc", sides("abd", 383, {{'c', 23}}));
     }},
    {"shapes.einsum.thin.depth",
     [] {
       return time_einsum("bda,dc->acb", sides("abc", 384, {{'d', 8}}));
     }},
    {"shapes.einsum.gate",
     [] { return time_einsum("aibjc,klij->akblc", sides("ijkl", 2, sides("abc", 192)), ig::complex64); }},
    {"shapes.einsum.points",
     [] {
       return time_einsum("nj,ij->ni", sides("ij", 3, {{'n', 1 << 24}}));
     }},
    {"shapes.einsum.fields",
     [] {
       return time_einsum("ijn,jkn->ikn", sides("ijk", 3, {{'n', 1 << 22}}));
     }},
    {"shapes.einsum.dots", [] { return time_einsum("ij,ij->i", sides("ij", 4096)); }},
    {"shapes.einsum.heads",
     [] {
       return time_einsum("bqhd,bkhd->bhqk", sides("qk", 512, sides("bh", 12, {{'d', 64}})));
     }},
    {"shapes.einsum.basis",
     [] { return time_einsum("abcd,ai,bj,ck,dl->ijkl", sides("abcdijkl", 64), ig::float64); }},
    {"shapes.einsum.small", [] { return time_einsum("ij,jk,kl->li", sides("ijkl", 8), ig::float64, 100); }},
};

}  // namespace
}  // namespace bench
