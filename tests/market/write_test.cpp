// Writing Matrix Market files, and round trips of random matrices.
#include "support/test.hpp"

#include "files.hpp"
#include "sparse/matrices.hpp"

namespace ingot_test {
namespace {

namespace sp = ig::sparse;
using sp::file_field;
using sp::file_symmetry;

/// Any bits at all: subnormals, both zeros, infinities and NaN among them.
long double any_real(ig::dtype type, std::mt19937_64& engine) {
  constexpr double specials[] = {0.0, -0.0, 0.1F, HUGE_VAL, -HUGE_VAL, NAN};
  if (engine() % 8 == 0) return specials[engine() % std::size(specials)];
  if (ig::real_type(type) == ig::float32) return std::bit_cast<float>(static_cast<std::uint32_t>(engine()));
  return std::bit_cast<double>(engine());
}

host_matrix any_matrix(ig::dtype type, file_symmetry symmetry, std::int64_t most, std::mt19937_64& engine) {
  const auto below = [&](std::int64_t end) { return static_cast<std::int64_t>(engine() >> 1) % end; };
  host_matrix a{type, 1 + below(most), 1 + below(most)};
  if (symmetry != file_symmetry::general) a.cols = a.rows;
  for (std::int64_t left = below(5 * most); left > 0; --left) {
    const std::int64_t row = below(a.rows);
    const std::int64_t col = below(a.cols);
    const bool is_hermitian = symmetry == file_symmetry::hermitian;
    if (symmetry == file_symmetry::skew_symmetric && row == col) continue;
    number value = any_real(type, engine);
    if (ig::is_complex(type) && !(is_hermitian && row == col)) value.imag(any_real(type, engine));
    if (symmetry != file_symmetry::general) {
      a.entries[{col, row}] = symmetry == file_symmetry::symmetric ? value
                              : is_hermitian                       ? conj(value)
                                                                   : -value;
    }
    a.entries[{row, col}] = value;
  }
  return a;
}

host_matrix widened(host_matrix a) {
  a.type = ig::is_complex(a.type) ? ig::complex128 : ig::float64;
  return a;
}

template <class Matrix>
std::string text_of(const Matrix& a, const sp::write_options& options = {}) {
  const text_file file("");
  sp::write(file.path(), a, options);
  return read_file(file.path());
}

DEVICE_SUITE(MarketWrite);

TEST_P(MarketWrite, AnyMatrixComesBackExactly) {
  const scratch_directory folder;
  std::mt19937_64 engine(7);
  for (int trial = 0; trial < 96; ++trial) {
    SCOPED_TRACE(trial);
    const auto symmetry = static_cast<file_symmetry>(trial / 4 % 4);
    const bool is_large = trial % 37 == 0;
    const host_matrix a = any_matrix(sparse_types[trial % 4], symmetry, is_large ? 20'000 : 12, engine);
    const std::string path = folder.path() / (trial % 3 == 0 ? "a.mtx.gz" : "a.mtx");
    sp::write(path, upload(a), {.symmetry = symmetry});
    EXPECT_TRUE(matches(sp::read(path), widened(a), {.signed_zeros = true}));
    if (is_large) continue;
    sp::write(path, upload(dense_of(a)), {.symmetry = symmetry});
    EXPECT_TRUE(matches(sp::read_dense(path), dense_of(widened(a))));
  }
}

TEST_P(MarketWrite, AwkwardShapesAndLongArraysComeBack) {
  const text_file file("");
  for (const host_matrix& a : awkward_matrices(ig::float64)) {
    sp::write(file.path(), upload(a));
    EXPECT_TRUE(matches(sp::read(file.path()), a));
  }
  const ig::array x = ig::flip(ig::random::generator(3).normal({701, 99}, ig::float64), 0);
  sp::write(file.path(), x);
  EXPECT_TRUE(matches(sp::read_dense(file.path()), x));
  const ig::array square = ig::matmul(ig::round(x * 9), ig::transpose(ig::round(x * 9)));
  sp::write(file.path(), square, {.field = file_field::integer, .symmetry = file_symmetry::symmetric});
  EXPECT_TRUE(ig::all(sp::read_dense(file.path()) == square));
}

TEST_P(MarketWrite, GivesTheExpectedText) {
  const sp::matrix a = sp::poisson({2});
  EXPECT_EQ(
      text_of(a, {.symmetry = file_symmetry::hermitian, .comment = " one\r\n1 1\r2"}),
      "%%MatrixMarket matrix coordinate real symmetric\n% one\n%1 1\n%2\n2 2 3\n1 1 2\n2 1 -1\n2 2 2\n");
  EXPECT_EQ(text_of(a, {.field = file_field::pattern}),
            "%%MatrixMarket matrix coordinate pattern general\n2 2 4\n1 1\n1 2\n2 1\n2 2\n");
  EXPECT_EQ(text_of(ig::asarray({0.1, 1e300})),
            "%%MatrixMarket matrix array real general\n2 1\n0.1\n1e+300\n");
  EXPECT_EQ(text_of(ig::asarray({{1, 2}, {3, 1'000'000}})),
            "%%MatrixMarket matrix array integer general\n2 2\n1\n3\n2\n1000000\n");
}

TEST(MarketWriteErrors, WhatWouldChangeAValueIsRefusedAndTheOldFileStays) {
  const text_file file("old");
  const std::string path = file.path();
  const sp::matrix a = sp::from_dense(ig::asarray({{1.0, 0.5}, {0.0, 1.0}}));
  const ig::array z = ig::asarray({{std::complex(1.0, 1.0)}});
  EXPECT_FAILS(value, "(0, 1) does not match", sp::write(path, a, {.symmetry = file_symmetry::symmetric}));
  EXPECT_FAILS(value, "(0, 0) does not match",
               sp::write(path, a, {.symmetry = file_symmetry::skew_symmetric}));
  EXPECT_FAILS(value, "(0, 1) is not a whole", sp::write(path, a, {.field = file_field::integer}));
  EXPECT_FAILS(value, "no mirror image",
               sp::write(path, a, {.field = file_field::pattern, .symmetry = file_symmetry::symmetric}));
  EXPECT_FAILS(value, "is not real", sp::write(path, z, {.field = file_field::real}));
  EXPECT_FAILS(value, "does not match", sp::write(path, z, {.symmetry = file_symmetry::hermitian}));
  EXPECT_FAILS(value, "does not match",
               sp::write(path, ig::asarray({NAN}), {.symmetry = file_symmetry::skew_symmetric}));
  EXPECT_FAILS(value, "pattern", sp::write(path, z, {.field = file_field::pattern}));
  EXPECT_FAILS(value, "would round", sp::write(path, ig::asarray({(std::int64_t{1} << 53) + 1})));
  EXPECT_FAILS(shape, "square", sp::write(path, ig::ones({2}), {.symmetry = file_symmetry::symmetric}));
  EXPECT_FAILS(shape, "(1, 1, 1)", sp::write(path, ig::ones({1, 1, 1})));
  EXPECT_FAILS(file, "cannot write", sp::write(path + "/inside.mtx", a));
  EXPECT_EQ(read_file(path), "old");
}

}  // namespace
}  // namespace ingot_test
