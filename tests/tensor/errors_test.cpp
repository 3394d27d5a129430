#include "model.hpp"

namespace ingot_test::tensors {
namespace {

DEVICE_SUITE(EinsumErrors);

TEST_P(EinsumErrors, PointAtTheLabel) {
  const ig::array a = ig::ones({2, 3});
  EXPECT_FAILS(shape,
               "einsum: label 'j' has length 3 in operand 0 but 2 in operand 1, at position 3 of\n"
               "  \"ij,jk->ik\"\n"
               "      ^",
               ig::einsum("ij,jk->ik", a, a));
  EXPECT_FAILS(shape,
               "mode 70 has length 3 in operand 0 but 2 in operand 1, at position 5 of\n  \"0 70,70 2->\"",
               ig::einsum({{{0, 70}, {70, 2}}, {}}, a, a));
  EXPECT_FAILS(shape, "label 'i' has lengths 1 and 3 in operand 0, at position 1",
               ig::einsum("ii", ig::ones({1, 3})));
  EXPECT_FAILS(shape, "too many labels for it, at position 2", ig::einsum("ijk", a));
  EXPECT_FAILS(shape, "too few labels for it, at position 4", ig::einsum("ij, k", a, a));
  EXPECT_FAILS(shape, "an axis under \"...\" has length 3", ig::einsum("...,...", a, ig::transpose(a)(0)));
  EXPECT_FAILS(value, "label 'k' is in no operand, at position 5", ig::einsum("ij->ik", a));
  EXPECT_FAILS(value, "label 'i' repeats, at position 5", ig::einsum("ij->ii", a));
  EXPECT_FAILS(value, "the result needs \"...\"", ig::einsum("i...->i", a));
  EXPECT_FAILS(value, "operands is 1, but the expression has labels for 2, at position 3",
               ig::einsum("ij,jk", a));
  EXPECT_FAILS(value, "operands is 0", ig::einsum(""));
  EXPECT_FAILS(value, "mode -2", ig::einsum({{{0, -2}}, {}}, a));
}

TEST_P(EinsumErrors, NameWhatIsMalformed) {
  const std::pair<std::string, std::string> cases[] = {
      {"i1", "\"1\" is not a label; those are a to z and A to Z, at position 1"},
      {"i..j", "a dot is not part of \"...\", at position 1"},
      {"...i...", "second ellipsis, at position 4"},
      {"ij-i", "'-' is not part of \"->\", at position 2"},
      {"ij>i", "'>' is not part of \"->\", at position 2"},
      {"ij->i->j", "second \"->\", at position 5"},
      {"ij->i,j", "the result has a comma, at position 5"},
      {"iα->α", "\"α\" is not a label; those are a to z and A to Z, at position 1 of\n  \"iα->α\"\n    ^"},
      {"i\nj\x1b", R"("i\nj\x1b")"},
      {std::string("i\0j", 3), R"("i\x00j")"},
      {"i\xff", R"("i\xff")"},
      {"i{}", "\"i{}\""},
      {std::string(1 << 20, 'i'), "more than 32 labels"},
      {std::string(1 << 20, ','),
       "at most 4096 operands, at position 4096 of\n  (cut) \"" + std::string(80, ',') + "\" (cut)"},
  };
  for (const auto& each : cases) EXPECT_FAILS(value, each.second, ig::einsum(each.first, ig::ones({2, 3})));
}

TEST_P(EinsumErrors, RefuseWhatCannotBeStored) {
  const ig::array line = ig::broadcast_to(ig::ones({}), {1 << 30});
  EXPECT_FAILS(size, "einsum", ig::einsum("i,j,k", line, line, line));
  for (const int count : {24, 90}) {
    std::vector<ig::dims> every_pair;
    for (int i = 0; i < count; ++i) {
      for (int j = 0; j < i; ++j) every_pair.push_back({i, j});
    }
    const arrays operands(every_pair.size(), ig::ones({8, 8}));
    EXPECT_FAILS(size, "no order was found", ig::einsum({every_pair, {}}, operands));
  }
}

TEST_P(EinsumErrors, LeaveTheTargetAlone) {
  const ig::array a = ig::ones({2, 2});
  const guarded_array target(counting({2, 2}, ig::float64), layout::offset);
  const ig::array& d = target.view();
  EXPECT_FAILS(shape, "shape (2,), but d has (2, 2)", ig::einsum_into(d, "ij->i", {a}));
  EXPECT_FAILS(shape, "c of shape (3,)", ig::einsum_into(d, "ij", {a}, {.beta = 1, .c = ig::ones({3})}));
  EXPECT_FAILS(shape, "rank 0", ig::einsum_into(d, "ij", {a}, {.alpha = a}));
  EXPECT_FAILS(type, "complex", ig::einsum_into(d, "ij", {a.astype(ig::complex64)}));
  EXPECT_FAILS(type, "complex", ig::einsum_into(d, "ij", {a}, {.beta = std::complex(0.0, 1.0)}));
  EXPECT_FAILS(type, "but d is float64", ig::einsum_into(d, "ij", {a}, {}, {.dtype = ig::float32}));
  EXPECT_FAILS(value, "split_k", ig::einsum_into(d, "ij", {a}, {}, {.method = {.split_k = -1}}));
  EXPECT_FAILS(value, "broadcast", ig::einsum_into(ig::broadcast_to(d(0), {2, 2}), "ij", {a}));
  if (on_gpu()) {
    EXPECT_FAILS(device, "cpu", ig::einsum_into(d, "ij,jk", {a, a.to(ig::cpu)}));
  }
  EXPECT_TRUE(target.unchanged());
}

TEST_P(EinsumErrors, APlanTakesOnlyWhatItIsFor) {
  const ig::array a = ig::ones({2, 2});
  const ig::einsum_plan plan("ij,jk", {a, a});
  EXPECT_FAILS(value, "for 2 operands, not 1", plan(a));
  EXPECT_FAILS(shape, "operand 1 has shape (2, 1), but the plan is for (2, 2)", plan(a, ig::ones({2, 1})));
  EXPECT_FAILS(type, "operand 0 is float32", plan(a.astype(ig::float32), a));
}

}  // namespace
}  // namespace ingot_test::tensors
