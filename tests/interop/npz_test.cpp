// npz_test.py has the tests against NumPy, and those that need archives which Ingot would not write.
#include "support/test.hpp"

#include "ingot/npz.hpp"
#include "io/scratch_file.hpp"

namespace ingot_test {
namespace {

namespace fs = std::filesystem;

DEVICE_SUITE(Npz);
INGOT_SUITE_ON(NpzFile, "cpu");
INGOT_SUITE_ON(LargeNpz, "cpu");

TEST_P(Npz, KeepsEveryTypeAndLayout) {
  const scratch_file file;
  ig::named_arrays arrays;
  for (const ig::dtype type : ig::all_dtypes) arrays[to_string(type)] = upload(sample(type, {2, 3}));
  for (const layout how : all_layouts) {
    arrays[testing::PrintToString(how)] = guarded_array(counting(shape_in(how, {3, 4})), how).view();
  }
  for (const bool compressed : {false, true}) {
    ig::save_npz(file.path, arrays, {.compressed = compressed});
    const ig::named_arrays back = ig::load_npz(file.path);
    ASSERT_EQ(back.size(), arrays.size());
    for (const auto& [name, x] : arrays) {
      EXPECT_TRUE(matches(back.at(name), name == "bfloat16" ? x.astype(ig::float32) : x)) << name;
      EXPECT_EQ(back.at(name).device(), ig::default_device());
    }
  }
}

TEST_P(Npz, SizesAroundEachBufferSurvive) {
  const scratch_file file;
  for (const std::int64_t edge : {1 << 18, 1 << 19, 8 << 20}) {
    const auto bytes = [&](std::int64_t size) {
      return (ig::arange(size) * 7 / 1000 % 251).astype(ig::uint8);
    };
    // The second member's zip header falls across the edge.
    const ig::named_arrays arrays = {{"a", bytes(edge - 170)}, {"b", bytes(edge)}, {"c", bytes(edge + 1)}};
    for (const bool compressed : {false, true}) {
      ig::save_npz(file.path, arrays, {.compressed = compressed, .wait_for_disk = false});
      for (const auto& [name, x] : ig::load_npz(file.path))
        EXPECT_TRUE(ig::all(x == arrays.at(name))) << edge;
    }
  }
}

TEST_P(NpzFile, ReadsOnlyWhatIsAskedForFromAnyThread) {
  const scratch_file file;
  ig::save_npz(file.path, {{"z", ig::zeros({500, 20}, ig::float32)}, {"a/b", ig::arange(3)}},
               {.compressed = true});
  const work_meter meter;
  const ig::npz_file archive(file.path);
  ig::save_npz(file.path, {});
  EXPECT_EQ(archive.names(), (std::vector<std::string>{"z", "a/b"}));
  EXPECT_TRUE(archive.contains("z") && !archive.contains("z.npy"));
  EXPECT_EQ(archive.shape("z"), (ig::dims{500, 20}));
  EXPECT_EQ(archive.dtype("z"), ig::float32);
  EXPECT_EQ(meter.allocations(), 0);
  run_together(4, [&](int) { EXPECT_TRUE(holds(archive.load("a/b"), {0, 1, 2})); });
  EXPECT_FAILS(file, "no array named 'y'; it has 'z', 'a/b'", archive.load("y"));
  EXPECT_TRUE(ig::load_npz(file.path).empty());
}

TEST_P(NpzFile, ARefusalLeavesTheOldFile) {
  const scratch_file file;
  const ig::array x = ig::ones({2});
  file.holding("old");
  for (const std::string& name :
       std::vector<std::string>{"", "/a", "../a", "a/../../b", "a\\b", "a\n", "\xff", std::string("a\0b", 3),
                                std::string(70'000, 'a')}) {
    EXPECT_FAILS(value, "save_npz: the name", ig::save_npz(file.path, {{name, x}}));
  }
  EXPECT_FAILS(value, "two arrays are named 'a'", ig::save_npz(file.path, {{"a", x}, {"a", x}}));
  EXPECT_FAILS(value, "unassigned",
               ig::save_npz(file.path, {{"a", ig::ones({3 << 20})}, {"b", ig::array()}}));
  EXPECT_EQ(read_file(file.path), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(file.folder.path()), {}), 1);
  for (const int size : {1, 3 << 20}) {
    EXPECT_FAILS(file, "No space left", ig::save_npz("/dev/full", {{"a", ig::ones({size})}}));
  }
}

TEST_P(NpzFile, SaysWhatElseAFileIs) {
  const scratch_file file;
  EXPECT_FAILS(file, "No such file", ig::load_npz(file.path));
  EXPECT_FAILS(file, "empty", ig::load_npz(file.holding("")));
  EXPECT_FAILS(file, "not a zip archive", ig::load_npz(file.holding("hello")));
  ig::save(file.path, ig::ones({2}));
  EXPECT_FAILS(file, "read it with load", ig::load_npz(file.path));
}

TEST_P(NpzFile, DamageIsRefusedOrHarmless) {
  const scratch_file file;
  const ig::array x = ig::eval(ig::arange(40) * 3);
  for (const bool compressed : {false, true}) {
    ig::save_npz(file.path, {{"a", x}, {"b", x}}, {.compressed = compressed});
    const std::string whole = read_file(file.path);
    const work_meter meter;
    for (std::size_t at = 0; at < whole.size(); ++at) {
      EXPECT_FAILS(file, "load_npz", ig::load_npz(file.holding(whole.substr(0, at))));
      for (const int bits : {0x01, 0x80, 0xff}) {
        std::string damaged = whole;
        damaged[at] ^= static_cast<char>(bits);
        auto loaded = ig::attempt([&] { return ig::load_npz(file.holding(damaged)); });
        if (!loaded) {
          ASSERT_EQ(loaded.error().code(), ig::error_code::file) << loaded.error().what();
          continue;
        }
        ASSERT_EQ(loaded.value().size(), 2) << at;
        for (const auto& [name, values] : loaded.value()) ASSERT_TRUE(matches(values, x)) << at;
      }
    }
    EXPECT_LT(meter.peak_bytes(), 100'000);
  }
}

TEST_P(NpzFile, AGreatlyCompressedArrayIsAllocatedOnlyOnceItHasProvedWhole) {
  const scratch_file file;
  ig::save_npz(file.path, {{"a", ig::zeros({9 << 20})}}, {.compressed = true});
  EXPECT_EQ(ig::count_nonzero(ig::load_npz(file.path).at("a")).item<int>(), 0);
  std::string damaged = read_file(file.path);
  constexpr int place_of_crc = 16;
  damaged[damaged.rfind("PK\1\2") + place_of_crc] ^= 1;
  const work_meter meter;
  EXPECT_FAILS(file, "damaged", ig::load_npz(file.holding(damaged)));
  EXPECT_EQ(meter.allocations(), 0);
}

TEST_P(Npz, ASparseMatrixKeepsItsFormatWhereSciPyHasIt) {
  namespace sp = ig::sparse;
  const scratch_file file;
  const ig::array dense = ig::tril(upload(sample(ig::complex64, {4, 6})), 1);
  const sp::matrix a = sp::from_dense(dense);
  using enum sp::format;
  for (const sp::format kind : {csr, csc, coo, ell, hybrid, bsr}) {
    for (const bool by_diagonals : {false, true}) {
      const sp::matrix given = a.asformat(kind, {.block = kind == bsr ? ig::dims{2, 3} : ig::dims{}});
      sp::save_npz(file.path, given, {.by_diagonals = by_diagonals});
      const sp::matrix back = sp::load_npz(file.path);
      EXPECT_EQ(back.format(), by_diagonals || kind == ell || kind == hybrid ? csr : kind);
      EXPECT_EQ(back.device(), ig::default_device());
      EXPECT_TRUE(matches(sp::to_dense(back), dense)) << to_string(kind);
    }
  }
}

TEST_P(NpzFile, ColumnsOfAnyHeightCostNoMemory) {
  const scratch_file file;
  const std::int64_t rows = std::int64_t{1} << 33;
  ig::sparse::save_npz(file.path, ig::sparse::from_csc({rows, 1}, ig::asarray({0, 1}),
                                                       ig::asarray({rows - 1}), ig::asarray({7.0})));
  EXPECT_TRUE(holds(csc_parts(ig::sparse::load_npz(file.path)).indices, {rows - 1}));
}

TEST_P(NpzFile, SparseRefusals) {
  namespace sp = ig::sparse;
  const scratch_file file;
  ig::save_npz(file.path, {{"a", ig::ones({2})}});
  EXPECT_FAILS(file, "not a sparse matrix", sp::load_npz(file.path));
  const ig::array places = ig::arange(20'000);
  const sp::matrix reversal = sp::from_triplets({20'000, 20'000}, places, ig::flip(places), places);
  EXPECT_FAILS(size, "20000 diagonals", sp::save_npz(file.path, reversal, {.by_diagonals = true}));
}

TEST_P(LargeNpz, AMemberOverFourGibibytes) {
  const scratch_file file;
  constexpr std::int64_t size = (std::int64_t{1} << 32) + 5;
  {
    const ig::array x = ig::zeros({size}, ig::uint8);
    x(-2) = 9;
    ig::save_npz(file.path, {{"large", x}, {"after", ig::arange(2)}}, {.compressed = true});
  }
  const ig::named_arrays back = ig::load_npz(file.path);
  EXPECT_EQ(back.at("large").size(), size);
  EXPECT_TRUE(holds(back.at("large")(ig::slice(-3, {})), {0, 9, 0}));
  EXPECT_TRUE(holds(back.at("after"), {0, 1}));
}

}  // namespace
}  // namespace ingot_test
