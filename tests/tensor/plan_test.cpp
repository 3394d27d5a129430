#include "model.hpp"

namespace ingot_test::tensors {
namespace {

DEVICE_SUITE(EinsumPlans);

/// Pending, so they take no memory.
arrays stand_ins(const std::string& expression, const lengths& of) {
  std::vector<std::string> terms = terms_of(expression);
  terms.pop_back();
  arrays operands;
  for (const std::string& term : terms) operands.push_back(ig::ones(shape_of(term, of), ig::float32));
  return operands;
}

/// What a plan for time minimises.
double cost_of(const ig::einsum_plan& plan) {
  double elements = 0;
  for (const ig::einsum_step& step : plan.order()) elements += static_cast<double>(step.elements);
  return plan.flops() + 16 * (elements - static_cast<double>(element_count(plan.shape())));
}

int copies_of(const ig::einsum_plan& plan) {
  int copies = 0;
  for (const ig::einsum_step& step : plan.order()) copies += step.copies;
  return copies;
}

ig::einsum_plan chain_plan(const std::vector<std::int64_t>& sides,
                           ig::einsum_goal goal = ig::einsum_goal::time) {
  std::vector<ig::dims> modes;
  arrays operands;
  for (std::size_t i = 0; i + 1 < sides.size(); ++i) {
    modes.push_back({i, i + 1});
    operands.push_back(ig::ones({sides[i], sides[i + 1]}, ig::float32));
  }
  return {{modes, {0, operands.size()}}, operands, {.minimize = goal}};
}

/// The textbook recurrence for a chain of matrices.
double best_chain_cost(const std::vector<std::int64_t>& sides) {
  const std::size_t count = sides.size() - 1;
  std::vector best(count + 1, std::vector<double>(count + 1));
  for (std::size_t span = 2; span <= count; ++span) {
    for (std::size_t first = 0, end = span; end <= count; ++first, ++end) {
      const auto size = static_cast<double>(sides[first] * sides[end]);
      double& cost = best[first][end] = infinity;
      for (std::size_t cut = first + 1; cut < end; ++cut)
        cost = std::min(cost, best[first][cut] + best[cut][end] + 2 * size * static_cast<double>(sides[cut]));
      if (span < count) cost += 16 * size;
    }
  }
  return best[0][count];
}

struct chain_memory {
  std::int64_t peak = 0;
  std::int64_t held = 0;
};

/// The least elements alive at one time, over every bracketing of these matrices of a chain.
chain_memory least_chain_memory(const std::vector<std::int64_t>& sides, std::size_t first, std::size_t end) {
  if (end - first == 1) return {};
  chain_memory best{INT64_MAX, end - first + 1 < sides.size() ? sides[first] * sides[end] : 0};
  for (std::size_t cut = first + 1; cut < end; ++cut) {
    const chain_memory a = least_chain_memory(sides, first, cut);
    const chain_memory b = least_chain_memory(sides, cut, end);
    const std::int64_t both = std::min(std::max(a.peak, a.held + b.peak), std::max(b.peak, b.held + a.peak));
    best.peak = std::min(best.peak, std::max(both, a.held + b.held + best.held));
  }
  return best;
}

std::vector<std::int64_t> random_sides(int count, std::mt19937& engine) {
  std::vector<std::int64_t> sides;
  for (int i = 0; i <= count; ++i) sides.push_back(20 + static_cast<std::int64_t>(engine() % 200));
  return sides;
}

TEST_P(EinsumPlans, ReportOrderFlopsAndWorkspace) {
  const ig::einsum_plan plan = chain_plan({600, 50, 300, 100});
  const std::vector<ig::einsum_step> order = plan.order();
  ASSERT_EQ(order.size(), 2);
  EXPECT_EQ(std::pair(order[0].left, order[0].right), std::pair(1, std::optional(2)));
  EXPECT_EQ(std::pair(order[1].left, order[1].right), std::pair(0, std::optional(3)));
  EXPECT_EQ(plan.flops(), 2 * (50 * 300 * 100 + 600 * 50 * 100));
  EXPECT_EQ(plan.workspace_bytes(), 4 * 50 * 100);
  EXPECT_EQ(plan.shape(), ig::dims(600, 100));
  EXPECT_EQ(plan.dtype(), ig::float32);
}

TEST_P(EinsumPlans, AreOptimalForFewOperandsAndCloseForMany) {
  std::mt19937 engine(3);
  for (const int count : {3, 4, 5, 7, 9, 12, 13, 20, 50, 200}) {
    const std::vector<std::int64_t> sides = random_sides(count, engine);
    EXPECT_LE(cost_of(chain_plan(sides)), (count <= 12 ? 1 : 1.25) * best_chain_cost(sides)) << count;
  }
}

TEST_P(EinsumPlans, CrossALatticeWithAShortFront) {
  constexpr int side = 16;
  std::vector<ig::dims> modes(side * side);
  int bond = 0;
  for (int site = 0; site < side * side; ++site) {
    for (const int next : {site % side + 1 < side ? site + 1 : side * side, site + side}) {
      if (next >= side * side) continue;
      modes[site].push_back(bond);
      modes[next].push_back(bond++);
    }
  }
  std::ranges::shuffle(modes, std::mt19937(5));
  arrays operands;
  for (const ig::dims& own : modes) operands.push_back(ig::ones(ig::dims::filled(own.size(), 2)));
  // Row by row, each site meets a front of side + 1 bonds and adds two.
  EXPECT_LT(ig::einsum_plan({modes, {}}, operands).flops(), 2.0 * side * side * (1 << (side + 2)));
}

TEST_P(EinsumPlans, TakeTheMostOperandsOnOneLabel) {
  const std::vector<ig::dims> modes(ig::max_einsum_operands, {0});
  const ig::einsum_plan plan({modes, {}}, arrays(modes.size(), ig::ones({10})));
  EXPECT_EQ(plan.flops(), 10 * ig::max_einsum_operands);
}

TEST_P(EinsumPlans, CanMinimiseMemory) {
  std::mt19937 engine(4);
  int leaner = 0;
  for (int round = 0; round < 60; ++round) {
    const std::vector<std::int64_t> sides = random_sides(4 + round % 12, engine);
    const std::int64_t quick = chain_plan(sides).workspace_bytes();
    const std::int64_t lean = chain_plan(sides, ig::einsum_goal::memory).workspace_bytes();
    EXPECT_LE(lean, quick);
    if (sides.size() <= 13) {
      EXPECT_LE(lean, 4 * least_chain_memory(sides, 0, sides.size() - 1).peak);
    }
    leaner += lean < quick ? 1 : 0;
  }
  EXPECT_GT(leaner, 0);
}

TEST_P(EinsumPlans, FoldPermutationsIntoStrides) {
  lengths of;
  for (const char label : std::string("abcdijkl")) of[label] = 64;
  for (const std::string expression : {"ij,kj->ki", "iaj,jak->kai", "aibj,akbj->abik", "ajb,jk->akb",
                                       "ij,jk,kl->li", "abcd,ai,bj,ck,dl->ijkl", "aib,bjc,ckd,dla->ijkl"}) {
    const ig::einsum_plan plan(expression, stand_ins(expression, of));
    EXPECT_LE(copies_of(plan), expression.starts_with("aib,") ? 1 : 0) << expression;
  }
}

TEST_P(EinsumPlans, HoldTheWorkspaceThatTheyReport) {
  const std::string expression = "aebf,dfce,cg->abgd";
  const arrays operands =
      stand_ins(expression, {{'a', 32}, {'b', 32}, {'c', 32}, {'d', 32}, {'e', 32}, {'f', 32}, {'g', 32}});
  const ig::einsum_plan plan(expression, operands);
  EXPECT_TRUE(ig::all(plan(operands) == 32 * 32 * 32));
  const work_meter meter;
  const ig::array result = plan(operands);
  EXPECT_GT(plan.workspace_bytes(), 0);
  EXPECT_GE(meter.peak_bytes(), plan.workspace_bytes());
  // A library may take some of its own.
  if (!on_gpu()) {
    EXPECT_LE(meter.peak_bytes(), plan.workspace_bytes() + 4 * result.size());
  }
}

TEST_P(EinsumPlans, DropEachIntermediateOnceItIsRead) {
  const arrays operands(9, ig::eval(ig::eye(256, ig::float32)));
  const ig::einsum_plan plan("ab,bc,cd,de,ef,fg,gh,hi,ij", operands, {.minimize = ig::einsum_goal::memory});
  constexpr std::int64_t matrix_bytes = std::int64_t{4} * 256 * 256;
  EXPECT_EQ(plan.workspace_bytes(), 2 * matrix_bytes);
  const work_meter meter;
  const ig::array result = plan(operands);
  if (!on_gpu()) {
    EXPECT_EQ(meter.peak_bytes(), 2 * matrix_bytes);
  }
  EXPECT_TRUE(ig::all(result == operands[0]));
}

TEST_P(EinsumPlans, RunAgainOnOtherStrides) {
  const std::string expression = "ijl,jk,kl->li";
  const host_arrays x = samples_for(expression, {{'i', 30}, {'j', 20}, {'k', 17}, {'l', 6}}, ig::float32);
  const host_array expected = naive_einsum(expression, x, ig::float32);
  ig::einsum_plan plan("i", {ig::ones({1})});
  plan = ig::einsum_plan(expression, upload_all(x));
  for (const layout how : writable_layouts) {
    const arrays operands{guarded_array(x[0], how).view(), upload(x[1]), guarded_array(x[2], how).view()};
    EXPECT_TRUE(matches(plan(operands), expected)) << how;
    const guarded_array d(sample(ig::float32, expected.shape), how);
    plan.into(d.view(), operands);
    EXPECT_TRUE(d.holds(expected)) << how;
  }
}

}  // namespace
}  // namespace ingot_test::tensors
