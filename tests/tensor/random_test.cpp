#include "model.hpp"

namespace ingot_test::tensors {
namespace {

DEVICE_SUITE(RandomEinsums);

/// What the expressions of one test may have.
struct family {
  int least_operands = 2;
  int most_operands = 3;
  int most_rank = 4;
  std::string letters = "abcABC";
  std::int64_t longest = 4;
  bool diagonals = false;
  bool broadcasts = false;
  bool ellipses = false;
  bool layouts = false;
  ig::dtype type = ig::float64;
  ig::einsum_options options{};
};

/// The model names the axes under an ellipsis, by digits, which sort before letters.
const std::string unnamed = "01";

class random_einsum {
 public:
  random_einsum(const family& kind, std::uint64_t seed) : kind_(kind), engine_(seed) {
    for (const char label : unnamed + kind.letters) lengths_[label] = 2 + below(kind.longest - 1);
    const auto count = kind.least_operands + below(kind.most_operands - kind.least_operands + 1);
    for (int i = 0; i < count; ++i) add_operand();
    add_result();
  }

  void check() {
    SCOPED_TRACE(text_);
    host_arrays values;
    arrays views;
    for (const guarded_array& x : operands_) {
      values.push_back(x.initial());
      views.push_back(x.view());
    }
    const host_array expected = naive_einsum(named_, values, kind_.type);
    if (kind_.layouts) {
      const guarded_array d(sample(kind_.type, expected.shape),
                            writable_layouts[below(std::size(writable_layouts))]);
      ig::einsum_into(d.view(), text_, views, {}, kind_.options);
      EXPECT_TRUE(d.holds(expected));
    } else {
      const ig::array result = ig::einsum(text_, views, kind_.options);
      EXPECT_TRUE(matches(result, expected));
      EXPECT_TRUE(result.is_contiguous());
    }
    for (const guarded_array& x : operands_) EXPECT_TRUE(x.unchanged());
  }

 private:
  std::int64_t below(std::uint64_t limit) { return static_cast<std::int64_t>(engine_() % limit); }

  /// Appends a term to both texts, and returns the model's.
  std::string write(const std::string& labels, std::optional<std::size_t> unnamed_axes) {
    std::string named = labels;
    std::string written = labels;
    if (unnamed_axes) {
      const auto place = below(labels.size() + 1);
      named.insert(place, unnamed.substr(unnamed.size() - *unnamed_axes));
      written.insert(place, "...");
    }
    named_ += named;
    text_ += below(4) == 0 ? " " + written + " " : written;
    return named;
  }

  void add_operand() {
    std::string labels;
    for (auto rank = below(kind_.most_rank) + 1; rank > 0; --rank) {
      const char label = kind_.letters[below(kind_.letters.size())];
      if (!kind_.diagonals && labels.find(label) != std::string::npos) continue;
      labels += label;
      ++counts_[label];
    }
    std::optional<std::size_t> unnamed_axes;
    if (kind_.ellipses && below(4) != 0) unnamed_axes = below(unnamed.size() + 1);
    most_unnamed_ = std::max(most_unnamed_, unnamed_axes);
    if (!operands_.empty()) {
      text_ += ',';
      named_ += ',';
    }
    lengths own = lengths_;
    for (auto& [label, length] : own) length = kind_.broadcasts && below(4) == 0 ? 1 : length;
    const ig::dims shape = shape_of(write(labels, unnamed_axes), own);
    // The first six keep the shape.
    const layout how = kind_.layouts ? all_layouts[below(6)] : layout::contiguous;
    operands_.emplace_back(sample(kind_.type, shape, engine_(), domain::small), how);
  }

  void add_result() {
    const bool implicit = below(4) == 0;
    std::string labels;
    for (const auto& [label, count] : counts_) {
      if (implicit ? count == 1 : below(count + 1) < 2 - below(2))
        labels.insert(implicit ? labels.size() : below(labels.size() + 1), 1, label);
    }
    named_ += "->";
    if (implicit) {
      named_ += unnamed.substr(unnamed.size() - most_unnamed_.value_or(0)) + labels;
    } else {
      text_ += "->";
      write(labels, most_unnamed_);
    }
  }

  const family& kind_;
  std::mt19937_64 engine_;
  lengths lengths_;
  std::map<char, int> counts_;
  std::optional<std::size_t> most_unnamed_;
  std::string text_;
  std::string named_;
  std::vector<guarded_array> operands_;
};

/// A GPU compiles a few kernels for each expression, so it gets fewer.
void check_family(const family& kind) {
  const int count = ig::default_device().is_gpu() ? 30 : 200;
  for (int seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) random_einsum(kind, seed).check();
}

/// It sends every step that it can to a matrix product, however small.
constexpr ig::einsum_options by_matrices{.method = {.split_k = 1}};

TEST_P(RandomEinsums, OfOneOperand) {
  check_family({.least_operands = 1, .most_operands = 1, .letters = "abcD", .diagonals = true});
}

TEST_P(RandomEinsums, OfPairs) { check_family({.most_operands = 2, .most_rank = 6, .type = ig::float32}); }

TEST_P(RandomEinsums, WithDiagonals) { check_family({.diagonals = true, .type = ig::int32}); }

TEST_P(RandomEinsums, WithEllipsesThatBroadcast) {
  check_family({.most_rank = 3, .letters = "abZ", .broadcasts = true, .ellipses = true});
}

TEST_P(RandomEinsums, OfSeveralOperands) { check_family({.least_operands = 4, .most_operands = 6}); }

TEST_P(RandomEinsums, OfMoreThanASearchTakes) {
  check_family(
      {.least_operands = 13, .most_operands = 20, .most_rank = 2, .letters = "abcdefghi", .longest = 2});
}

TEST_P(RandomEinsums, InLeastMemory) {
  check_family({.least_operands = 3, .most_operands = 5, .options = {.minimize = ig::einsum_goal::memory}});
}

TEST_P(RandomEinsums, InAnyLayout) { check_family({.diagonals = true, .layouts = true}); }

TEST_P(RandomEinsums, AsMatrixProducts) {
  check_family({.most_operands = 4, .most_rank = 6, .letters = "abcdefg", .options = by_matrices});
}

TEST_P(RandomEinsums, AsMatrixProductsInAnyLayout) {
  check_family({.most_rank = 6,
                .diagonals = true,
                .broadcasts = true,
                .layouts = true,
                .type = ig::complex64,
                .options = by_matrices});
}

}  // namespace
}  // namespace ingot_test::tensors
