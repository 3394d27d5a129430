#include <set>

#include "amg/classical/coarsen.hpp"
#include "amg/classical_systems.hpp"
#include "amg/kernel/independent_sets.hpp"
#include "amg/transfer.hpp"
#include "support/test.hpp"

namespace ingot_test::classical {
namespace {

namespace sp = ig::sparse;
namespace amg = ig::detail::amg;
using enum sp::coarsening;
using ig::kernel::classical::coarse;
using ig::kernel::classical::fine;

DEVICE_SUITE(ClassicalCoarsening);

constexpr sp::coarsening methods[] = {pmis, hmis, ruge_stuben, falgout};

struct splitting {
  std::vector<std::vector<int>> strong;
  std::vector<int> states;

  /// With blocks so small that there are several.
  splitting(const rows& a, sp::coarsening method, std::int64_t block = 100) : strong(strong_columns(a)) {
    rows graph(a.size());
    for (std::size_t i = 0; i < a.size(); ++i) {
      for (const int j : strong[i]) graph[i][j] = 1;
    }
    states = amg::coarsened(csr_of(graph), method, block).to_vector<int>();
  }

  int size() const { return static_cast<int>(states.size()); }
  bool depends(int i, int j) const { return std::ranges::binary_search(strong[i], j); }
  bool share_coarse(int i, int j) const {
    return std::ranges::any_of(strong[i], [&](int k) { return states[k] == coarse && depends(j, k); });
  }
};

std::vector<rows> samples() {
  return {poisson(20), jumps(20), convection(20), random_graph(500, true, 0.2), random_graph(500, false)};
}

TEST_P(ClassicalCoarsening, EveryFinePointDependsOnACoarseOne) {
  for (const rows& a : samples()) {
    for (const sp::coarsening method : methods) {
      const splitting split(a, method);
      EXPECT_GT(std::ranges::count(split.states, fine), split.size() / 4);
      for (int i = 0; i < split.size(); ++i) {
        if (split.strong[i].empty() || split.states[i] == coarse) continue;
        ASSERT_EQ(split.states[i], fine);
        ASSERT_TRUE(split.share_coarse(i, i)) << "point " << i << " of method " << int(method);
      }
    }
  }
}

TEST_P(ClassicalCoarsening, PmisPointsAreIndependent) {
  for (const rows& a : samples()) {
    const splitting split(a, pmis);
    for (int i = 0; i < split.size(); ++i) {
      for (const int j : split.strong[i]) {
        ASSERT_FALSE(split.states[i] == coarse && split.states[j] == coarse && split.depends(j, i));
      }
    }
  }
}

TEST_P(ClassicalCoarsening, FineNeighboursShareACoarsePointAfterRugeStubenAndFalgout) {
  for (const rows& a : samples()) {
    for (const sp::coarsening method : {ruge_stuben, falgout}) {
      const splitting split(a, method);
      for (int i = 0; i < split.size(); ++i) {
        for (const int j : split.strong[i]) {
          ASSERT_TRUE(split.states[i] != fine || split.states[j] != fine || split.share_coarse(i, j))
              << i << ", " << j;
        }
      }
    }
  }
}

TEST_P(ClassicalCoarsening, TheFirstPassMakesAChequerOfFivePoints) {
  for (const sp::coarsening method : {hmis, ruge_stuben, falgout}) {
    const splitting split(poisson(15), method, amg::sequential_block);
    for (int i = 0; i < split.size(); ++i) ASSERT_EQ(split.states[i], i % 2 == 0 ? coarse : fine);
  }
}

TEST_P(ClassicalCoarsening, MethodsDifferAndAgreeWithTheCpu) {
  const rows a = random_graph(2000, false);
  std::set<std::vector<int>> distinct;
  for (const sp::coarsening method : methods) {
    const std::vector<int> states = splitting(a, method).states;
    distinct.insert(states);
    const ig::device_scope on_cpu(ig::cpu);
    EXPECT_EQ(splitting(a, method).states, states);
  }
  EXPECT_EQ(distinct.size(), 4U);
}

TEST_P(ClassicalCoarsening, LevelsDifferOnceThereAreTwoBlocks) {
  const sp::matrix grid = sp::poisson({amg::sequential_block / 256 + 8, 256});
  const ig::array uneven = 1.2 + ig::cos(ig::arange(grid.rows(), ig::float64));
  const auto a = ig::detail::sparse::csr_of(sp::scale(grid, {uneven, uneven}));
  std::set<std::int64_t> sizes;
  for (const sp::coarsening method : methods) {
    sizes.insert(amg::classical_transfer(a, {.coarsening = method}, 0).prolongation.cols());
  }
  EXPECT_EQ(sizes.size(), 4U);
}

TEST_P(ClassicalCoarsening, AggressiveLevelsKeepFewOfTheCoarsePoints) {
  const auto a = csr_of(poisson(30));
  for (const sp::coarsening method : methods) {
    const sp::amg_options options{.coarsening = method, .aggressive_levels = 1};
    const auto few = amg::classical_transfer(a, options, 0).is_coarse.value().to_vector<int>();
    const auto many = amg::classical_transfer(a, options, 1).is_coarse.value().to_vector<int>();
    EXPECT_LT(std::ranges::count(few, 1), 0.55 * static_cast<double>(std::ranges::count(many, 1)));
    for (std::size_t i = 0; i < few.size(); ++i) ASSERT_LE(few[i], many[i]);
  }
}

TEST_P(ClassicalCoarsening, EachConverges) {
  for (const rows& host : {poisson(48), anisotropic(48), jumps(48)}) {
    const sp::matrix a = matrix_of(host);
    for (const sp::coarsening method : methods) {
      EXPECT_LE(iterations(a, {.coarsening = method}), 14) << int(method);
      EXPECT_LE(iterations(a, {.coarsening = method, .aggressive_levels = 1}), 28) << int(method);
    }
  }
}

TEST_P(ClassicalCoarsening, EachConvergesWithUnsymmetricStrength) {
  const sp::matrix a = matrix_of(convection(48));
  for (const sp::coarsening method : methods) {
    EXPECT_LE(iterations(a, {.coarsening = method, .smoother = sp::smoother::l1_jacobi}), 25) << int(method);
  }
}

TEST_P(ClassicalCoarsening, RowsWithNoStrongConnectionStayOffTheNextLevel) {
  rows a = poisson(20);
  for (int i = 0; i < 400; i += 7) a[i] = {{i, 1}};
  rows repelling = poisson(20);
  for (auto& row : repelling) {
    for (auto& entry : row) entry.second = std::abs(entry.second);
  }
  for (const sp::coarsening method : methods) {
    for (const int aggressive : {0, 1}) {
      const sp::amg_options options{.coarsening = method, .aggressive_levels = aggressive};
      const rows p = rows_of(amg::classical_transfer(csr_of(a), options, 0).prolongation);
      for (int i = 0; i < 400; i += 7) ASSERT_TRUE(p[i].empty());
      EXPECT_LE(iterations(matrix_of(a), options), 20);
      EXPECT_EQ(amg::classical_transfer(csr_of(repelling), options, 0).prolongation.cols(), 0);
    }
  }
}

TEST_P(ClassicalCoarsening, AFewLongRowsLeaveTheLevelsSparse) {
  rows a = poisson(60);
  for (const int hub : {5, 6, 2000}) {
    for (int i = hub % 3; i < 3600; i += 2) {
      if (i == hub) continue;
      a[i][hub] = a[hub][i] -= 0.5;
      a[i][i] += 0.5;
      a[hub][hub] += 0.5;
    }
  }
  for (const sp::coarsening method : methods) {
    for (const int aggressive : {0, 1}) {
      const sp::amg_options options{.coarsening = method, .aggressive_levels = aggressive, .max_weights = 0};
      EXPECT_LT(sp::amg(matrix_of(a), options).report().operator_complexity, 4);
      EXPECT_LE(iterations(matrix_of(a), options), 25);
    }
  }
}

}  // namespace
}  // namespace ingot_test::classical
