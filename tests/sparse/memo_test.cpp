#include <set>

#include "parallel/step.hpp"
#include "sparse/csr.hpp"
#include "sparse/matrices.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

namespace sp = ig::sparse;
namespace detail = ig::detail;
using detail::sparse::csr_of;

DEVICE_SUITE(SparseMemo);

std::int64_t bytes_in_use() { return ig::memory_stats(ig::default_device()).bytes_in_use; }

TEST_P(SparseMemo, TransposesAreKeptAndFollowThePattern) {
  const auto a = upload(random_matrix(ig::complex64, 20, 30));
  const auto first = csr_of(sp::adjoint(a));
  EXPECT_EQ(csr_of(sp::adjoint(a)).derived, first.derived);
  EXPECT_EQ(csr_of(sp::transpose(a * 2)).places, first.places);
  const auto grid = sp::poisson({5, 6});
  EXPECT_EQ(csr_of(sp::transpose(grid)).places, csr_of(grid).places);
  EXPECT_EQ(csr_of(sp::identity(30) - grid).places, csr_of(grid).places);
}

TEST_P(SparseMemo, MemoryComesBack) {
  const std::int64_t before = bytes_in_use();
  {
    const auto a = sp::poisson({30, 30});
    const std::int64_t alone = bytes_in_use();
    const std::function<void()> clearers[] = {
        ig::clear_caches, [] { EXPECT_FAILS(memory, "out of memory", ig::empty({1L << 50})); }};
    for (const auto& clear : clearers) {
      csr_of(sp::transpose(a));
      EXPECT_GT(bytes_in_use(), alone);
      clear();
      EXPECT_EQ(bytes_in_use(), alone);
    }
    EXPECT_TRUE(matches(sp::transpose(a), download(a)));
  }
  EXPECT_EQ(bytes_in_use(), before);
}

TEST_P(SparseMemo, ThreadsShareAMatrixWhileCachesAreCleared) {
  const host_matrix a = random_matrix(ig::float64, 50, 40);
  const auto shared = upload(a).asformat(sp::format::csc);
  std::array<std::jthread, 3> threads;
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = 0; round < 5; ++round) EXPECT_TRUE(matches(shared, a));
    });
  }
  ig::clear_caches();
}

TEST_P(SparseMemo, ReplaysSeeNewValues) {
  const auto pattern = sp::from_dense(ig::asarray({{1, 1}, {0, 1}}));
  ig::array values = ig::asarray({1.0, 2.0, 3.0});
  ig::array sums = ig::eval(ig::zeros({2}));
  ig::recording work = ig::record([&] {
    const auto a = pattern.with_values(values);
    sums.assign(sp::column_sums(sp::scale(a + a, {.rows = sp::diagonal(a)})));
  });
  EXPECT_TRUE(holds(sums, {2, 22}));
  values += 1;
  ig::clear_caches();
  work.replay();
  EXPECT_TRUE(holds(sums, {8, 44}));
  EXPECT_FAILS(value, "from_triplets", ig::record([&] {
                 const ig::array first = ig::zeros({3}, ig::int32);
                 sp::from_triplets({1, 1}, first, first, values);
               }));
  EXPECT_FAILS(value, "symmetry", ig::record([&] { sp::symmetry(pattern); }));
}

/// It is destroyed after main, and used even then.
struct lasting {
  sp::matrix a;
  ~lasting() {
    const sp::matrix last = sp::transpose(a);
    a = {};
    if (last.nnz() != 33) std::_Exit(3);
  }
};

TEST_P(SparseMemo, StaticMatricesAreSafeAtExit) {
  const auto use_and_exit = [] {
    static lasting held;
    held.a = sp::poisson({3, 3});
    sp::column_sums(held.a);
    std::exit(0);  // NOLINT(concurrency-mt-unsafe)
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(use_and_exit(), testing::ExitedWithCode(0), "");
}

TEST(SparseEntrySource, LoopsCompileForTheGpu) {
  if (detail::try_load_module(detail::module_id::fusion_cuda) == nullptr) GTEST_SKIP() << "no CUDA module";
  static std::set<std::string> entries;
  const ig::device_scope on_cpu(ig::cpu);
  detail::observe_loops([](const detail::kernel_source& source) {
    if (source.instance.find("sparse/kernel") != std::string_view::npos) entries.emplace(source.instance);
  });
  const auto grid = sp::poisson({3, 4}, ig::complex128);
  const auto a = sp::kron(grid, sp::tril(grid).asformat(sp::format::bsr, {.block = {2, 2}}));
  const auto b = sp::scale(a + sp::transpose(a), {.rows = sp::diagonal(a)});
  sp::symmetry(with_wide_indices(b));
  sp::row_sums(b);
  detail::observe_loops(nullptr);
  EXPECT_GE(entries.size(), 16U);
  auto& backend = detail::load<detail::fusion_backend>(detail::module_id::fusion_cuda);
  for (const std::string& entry : entries) {
    EXPECT_TRUE(backend.compile({"#include \"parallel/kernel/loop.hpp\"", entry}, 90).starts_with("\177ELF"));
  }
}

}  // namespace
}  // namespace ingot_test
