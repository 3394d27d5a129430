#include <set>

#include "amg/classical/truncate.hpp"
#include "amg/classical_systems.hpp"
#include "amg/transfer.hpp"
#include "support/test.hpp"

namespace ingot_test::classical {
namespace {

namespace sp = ig::sparse;
namespace amg = ig::detail::amg;
using method = sp::interpolation;
using weights = std::map<int, double>;

DEVICE_SUITE(ClassicalInterpolation);

constexpr method methods[] = {method::direct, method::classical, method::modified_classical,
                              method::extended_i, method::multipass};

/// The published formulas, for a positive diagonal. Columns are numbered as on the fine level.
struct formulas {
  rows a;
  std::vector<int> is_coarse;
  std::vector<std::vector<int>> strong = strong_columns(a);

  double at(int i, int j) const { return a[i].contains(j) ? a[i].at(j) : 0; }

  weights direct(int i, const std::vector<int>& known, bool separates_signs) const {
    double scaled = 0;
    double diagonal = 0;
    for (const auto& [j, value] : a[i])
      (j == i || (separates_signs && value > 0) ? diagonal : scaled) += value;
    double used = 0;
    for (const int j : strong[i]) used += known[j] * at(i, j);
    weights w;
    for (const int j : strong[i]) {
      if (known[j] != 0) w[j] = -scaled / used * at(i, j) / diagonal;
    }
    return w;
  }

  weights distributed(int i, method kind) const {
    weights w;
    for (const int k : strong[i]) {
      if (is_coarse[k] != 0) w[k] = 0;
      if (is_coarse[k] != 0 || kind != method::extended_i) continue;
      for (const int j : strong[k]) {
        if (is_coarse[j] != 0) w[j] = 0;
      }
    }
    if (kind == method::extended_i) w[i] = 0;
    const auto bar = [&](int k, int j) {
      return kind == method::classical ? at(k, j) : std::min(at(k, j), 0.0);
    };
    double diagonal = 0;
    for (const auto& [k, value] : a[i]) {
      double sum = 0;
      for (const auto& entry : w) sum += bar(k, entry.first);
      if (w.contains(k)) {
        w[k] += value;
      } else if (sum == 0 || !std::ranges::binary_search(strong[i], k)) {
        diagonal += value;
      } else {
        for (auto& [j, weight] : w) weight += value * bar(k, j) / sum;
      }
    }
    diagonal += w[i];
    w.erase(i);
    for (auto& entry : w) entry.second /= -diagonal;
    return w;
  }

  /// Fills the empty rows from those that are not, and says whether any was filled.
  bool pass(rows& p) const {
    std::vector<int> known;
    for (const weights& row : p) known.push_back(row.empty() ? 0 : 1);
    bool filled = false;
    for (int i = 0; i < std::ssize(p); ++i) {
      if (known[i] != 0) continue;
      for (const auto& [k, share] : direct(i, known, false)) {
        for (const auto& [j, weight] : p[k]) p[i][j] += share * weight;
        filled = true;
      }
    }
    return filled;
  }

  rows prolongation(method kind) const {
    rows p(a.size());
    for (int i = 0, size = static_cast<int>(a.size()); i < size; ++i) {
      if (is_coarse[i] != 0) {
        p[i][i] = 1;
      } else if (kind != method::multipass) {
        p[i] = kind == method::direct ? direct(i, is_coarse, true) : distributed(i, kind);
      }
    }
    for (bool more = kind == method::multipass; more;) more = pass(p);
    return p;
  }
};

void expect_formula(const rows& a, method kind, int aggressive) {
  const sp::amg_options options{.coarsening = sp::coarsening::pmis,
                                .aggressive_levels = aggressive,
                                .interpolation = kind,
                                .max_weights = 0};
  const amg::transfer made = amg::classical_transfer(csr_of(a), options, 0);
  const formulas truth{a, made.is_coarse.value().to_vector<int>()};
  std::vector<int> numbers(a.size());
  std::exclusive_scan(truth.is_coarse.begin(), truth.is_coarse.end(), numbers.begin(), 0);
  const rows actual = rows_of(made.prolongation);
  const rows expected = truth.prolongation(kind);
  for (std::size_t i = 0; i < a.size(); ++i) {
    ASSERT_EQ(actual[i].size(), expected[i].size()) << "row " << i << " of method " << int(kind);
    for (const auto& [j, weight] : expected[i]) {
      ASSERT_NEAR(actual[i].at(numbers[j]), weight, 1e-12) << "row " << i << " of method " << int(kind);
    }
  }
}

/// With entries of both signs, and rows that do not add up to 0.
rows shifted_graph(bool symmetric) {
  rows a = random_graph(300, symmetric, 0.2);
  for (int i = 0; i < 300; ++i) a[i][i] *= 1.05;
  return a;
}

TEST_P(ClassicalInterpolation, WeightsAreThoseOfTheFormulas) {
  for (const rows& a : {shifted_graph(true), shifted_graph(false), jumps(20), anisotropic(16)}) {
    for (const method kind : methods) expect_formula(a, kind, 0);
    expect_formula(a, method::multipass, 1);
  }
}

TEST_P(ClassicalInterpolation, MethodsDifferAndIgnoreTheMatrixSign) {
  const auto a = csr_of(shifted_graph(true));
  std::set<std::vector<float>> distinct;
  for (const method kind : methods) {
    const sp::amg_options options{.coarsening = sp::coarsening::pmis, .interpolation = kind};
    const auto p = amg::classical_transfer(a, options, 0).prolongation;
    distinct.insert(p.values.to_vector<float>());
    EXPECT_EQ(rows_of(amg::classical_transfer({a.places, ig::eval(-a.values)}, options, 0).prolongation),
              rows_of(p));
  }
  EXPECT_EQ(distinct.size(), 5U);
}

TEST_P(ClassicalInterpolation, ConstantsAreExactWithAtMostFourWeights) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    const auto a = csr_of(random_graph(400, type == ig::float32, 0.2), type);
    for (const method kind : methods) {
      const sp::amg_options options{.coarsening = sp::coarsening::pmis,
                                    .aggressive_levels = kind == method::multipass ? 1 : 0,
                                    .interpolation = kind,
                                    .truncation = 0.2};
      for (const weights& row : rows_of(amg::classical_transfer(a, options, 0).prolongation)) {
        double sum = 0;
        for (const auto& entry : row) sum += entry.second;
        ASSERT_NEAR(sum, 1, type == ig::float32 ? 1e-5 : 1e-13);
        ASSERT_LE(row.size(), 4U);
      }
    }
  }
}

TEST_P(ClassicalInterpolation, DenominatorsThatCancelGiveFiniteWeights) {
  // Every point but 0 is fine. Row 1's weak entries cancel its diagonal.
  rows a(8);
  for (int i = 1; i < 8; ++i) a[i] = {{0, -8}, {i, 8}};
  a[0] = {{0, 8}, {1, -8}};
  a[1] = {{0, -8}, {1, 2}, {2, -1}, {3, -1}};
  for (const method kind : {method::classical, method::modified_classical, method::extended_i}) {
    const sp::amg_options options{.coarsening = sp::coarsening::pmis, .interpolation = kind};
    EXPECT_EQ(rows_of(amg::classical_transfer(csr_of(a), options, 0).prolongation), rows(8, {{0, 1}}));
  }
}

TEST_P(ClassicalInterpolation, EachConverges) {
  for (const rows& host : {poisson(48), anisotropic(48), jumps(48)}) {
    const sp::matrix a = matrix_of(host);
    for (const method kind : methods) {
      EXPECT_LE(iterations(a, {.coarsening = sp::coarsening::ruge_stuben, .interpolation = kind}), 12)
          << int(kind);
      EXPECT_LE(iterations(a, {.coarsening = sp::coarsening::pmis, .interpolation = kind}), 28) << int(kind);
    }
  }
}

TEST_P(ClassicalInterpolation, TruncationKeepsTheLargestAndTheSum) {
  const auto p = csr_of(
      {{{0, 0.5}, {1, 0.125}, {2, 0.25}, {3, 0.125}}, {}, {{0, 1}, {1, -1}, {3, 0.25}}, {{1, 0}, {2, 3}}},
      ig::float64, 4);
  for (const rows& kept : {rows_of(amg::truncated(p, 0, 2)), rows_of(amg::truncated(p, 0.5, 0))}) {
    EXPECT_NEAR(kept[0].at(0), 2.0 / 3, 1e-15);
    EXPECT_NEAR(kept[0].at(2), 1.0 / 3, 1e-15);
    EXPECT_EQ(kept[0].size(), 2U);
    EXPECT_EQ(rows(kept.begin() + 1, kept.end()), (rows{{}, {{0, 1.125}, {1, -0.875}}, {{2, 3}}}));
  }
}

TEST_P(ClassicalInterpolation, TruncationDropsEqualsFromBothEnds) {
  const auto p = csr_of({{{0, 1}, {1, 1}, {2, 1}, {3, 1}}}, ig::float64, 4);
  EXPECT_EQ(rows_of(amg::truncated(p, 0, 2)), (rows{{{1, 2}, {2, 2}}}));
}

}  // namespace
}  // namespace ingot_test::classical
