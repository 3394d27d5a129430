// Reading Matrix Market files: what each kind means, the spellings accepted, and the errors.
#include "support/test.hpp"

#include "files.hpp"
#include "sparse/matrices.hpp"

namespace ingot_test {
namespace {

namespace sp = ig::sparse;
using namespace std::string_literals;

constexpr double infinity = std::numeric_limits<double>::infinity();

std::string market(const std::string& kind, const std::string& rest) {
  return "%%MatrixMarket matrix " + kind + "\n" + rest;
}

std::string general(const std::string& rest) { return market("coordinate real general", rest); }

sp::matrix read_text(const std::string& text) { return sp::read(text_file(text).path()); }

/// Both readers give these values.
testing::AssertionResult means(const std::string& text, const ig::dims& shape, const numbers& values) {
  const text_file file(text);
  auto as_sparse = has(sp::to_dense(sp::read(file.path())), shape, values);
  return (as_sparse ? has(sp::read_dense(file.path()), shape, values) : as_sparse) << " for\n" << text;
}

/// A diagonal matrix whose text spans many blocks, with entry i on line 2 + i.
std::string long_text(int entries, int claimed) {
  std::string text = general("200000 200000 " + std::to_string(claimed) + "\n");
  for (int i = 1; i <= entries; ++i) {
    const std::string word = std::to_string(i);
    text.append(word).append(" ").append(word).append(" ").append(word).append(".5\n");
  }
  return text;
}

DEVICE_SUITE(MarketRead);

TEST_P(MarketRead, CoordinateFilesOfEachKind) {
  const number i(0, 1);
  EXPECT_TRUE(means(general("2 3 2\n2 3 -1.5\n1 1 4\n"), {2, 3}, {4, 0, 0, 0, 0, -1.5}));
  EXPECT_TRUE(
      means(market("coordinate integer symmetric", "2 2 2\n1 1 7\n2 1 -3\n"), {2, 2}, {7, -3, -3, 0}));
  EXPECT_TRUE(means(market("coordinate pattern symmetric", "2 2 1\n2 1\n"), {2, 2}, {0, 1, 1, 0}));
  EXPECT_TRUE(
      means(market("coordinate real skew-symmetric", "2 2 2\n2 1 5\n1 1 0\n"), {2, 2}, {0, -5, 5, 0}));
  EXPECT_TRUE(means(market("coordinate real hermitian", "2 2 1\n2 1 5\n"), {2, 2}, {0, 5, 5, 0}));
  EXPECT_TRUE(means(market("coordinate complex symmetric", "2 2 1\n2 1 0 1\n"), {2, 2}, {0, i, i, 0}));
  EXPECT_TRUE(
      means(market("coordinate complex hermitian", "2 2 2\n2 1 0 1\n2 2 3 0\n"), {2, 2}, {0, -i, i, 3}));
  EXPECT_TRUE(means(general("0 0 0\n"), {0, 0}, {}));
  EXPECT_TRUE(means(general("2 1 0\n"), {2, 1}, {0, 0}));
}

TEST_P(MarketRead, ArrayFilesOfEachKind) {
  const number i(0, 1);
  EXPECT_TRUE(means(market("array real general", "2 3\n1\n2\n3\n4\n5\n6\n"), {2, 3}, {1, 3, 5, 2, 4, 6}));
  EXPECT_TRUE(means(market("array integer symmetric", "2 2\n1\n2\n3\n"), {2, 2}, {1, 2, 2, 3}));
  EXPECT_TRUE(
      means(market("array real skew-symmetric", "3 3\n1\n2\n3\n"), {3, 3}, {0, -1, -2, 1, 0, -3, 2, 3, 0}));
  EXPECT_TRUE(means(market("array complex hermitian", "2 2\n1 0\n0 1\n3 0\n"), {2, 2}, {1, -i, i, 3}));
  EXPECT_TRUE(means(market("array real general", "3 0\n"), {3, 0}, {}));
  EXPECT_TRUE(means(market("array real skew-symmetric", "0 0\n"), {0, 0}, {}));
}

TEST_P(MarketRead, RepeatsAddAndZerosStay) {
  const sp::matrix a = read_text(general("2 3 4\n1 3 1\n1 1 5\n1 3 3\n2 2 0\n"));
  EXPECT_EQ(a.device(), ig::default_device());
  EXPECT_TRUE(matches(a, {ig::float64, 2, 3, {{{0, 0}, 5}, {{0, 2}, 4}, {{1, 1}, 0}}}));
}

TEST_P(MarketRead, KeepsAnIndexPast32Bits) {
  EXPECT_TRUE(matches(read_text(general("1 1099511627776 1\n1 2147483652 8\n")),
                      {ig::float64, 1, std::int64_t{1} << 40, {{{0, 2147483651}, 8}}}));
}

TEST_P(MarketRead, EveryPublicMatrixMatchesItsFacts) {
  const auto table = test_data("matrices/FACTS.tsv");
  if (!table) GTEST_SKIP() << "INGOT_TEST_DATA is not set";
  const auto all_facts = read_table(*table);
  ASSERT_EQ(std::ssize(all_facts) + 1,
            std::distance(std::filesystem::directory_iterator(table->parent_path()), {}));
  for (const auto& facts : all_facts) {
    SCOPED_TRACE(facts.at("file"));
    const std::string path = table->parent_path() / facts.at("file");
    const sp::file_header header = sp::read_header(path);
    EXPECT_EQ(to_string(header.format), facts.at("format"));
    EXPECT_EQ(to_string(header.field), facts.at("field"));
    EXPECT_EQ(to_string(header.symmetry), facts.at("symmetry"));

    const sp::matrix a = sp::read(path);
    EXPECT_EQ(a.shape(), ig::dims({std::stoll(facts.at("rows")), std::stoll(facts.at("cols"))}));
    EXPECT_EQ(a.nnz(), std::stoll(facts.at("stored_entries")));
    std::int64_t nonzeros = 0;
    std::int64_t zero_diagonals = a.rows();
    long double squares = 0;
    numbers sums(static_cast<std::size_t>(a.rows()));
    for (const auto& [place, value] : download(a).entries) {
      if (value == number()) continue;
      ++nonzeros;
      if (place.first == place.second) --zero_diagonals;
      squares += std::norm(value);
      sums[static_cast<std::size_t>(place.first)] += value;
    }
    long double squared_sums = 0;
    for (const number sum : sums) squared_sums += std::norm(sum);
    EXPECT_EQ(nonzeros, std::stoll(facts.at("nonzero_entries")));
    EXPECT_EQ(a.rows() == a.cols() ? std::to_string(zero_diagonals) : "NA", facts.at("zero_diagonals"));
    const double norm = std::stod(facts.at("frobenius_norm"));
    EXPECT_NEAR(static_cast<double>(std::sqrt(squares)), norm, 1e-13 * norm);
    EXPECT_NEAR(static_cast<double>(std::sqrt(squared_sums)), std::stod(facts.at("norm2_A_ones")),
                1e-13 * norm);
  }
}

TEST(MarketText, TakesFilesAsTheyAreWritten) {
  for (
      const std::string& text : {
          "%%matrixmarket MATRIX Coordinate REAL General\n2 1 2\n1 1 1.5\n2 1 -2\n"s,
          "\xef\xbb\xbf%%MatrixMarket matrix coordinate real general\r\n%\r\n2 1 2\r\n1 1 1.5\r\n2 1 -2\r\n"s,
          "\n %MatrixMarket\tmatrix coordinate double general \n\n 2\t1  2 \n\t1\t1\t1.5\t\n \n2 1 -2\n\n"s,
          general("2 1 2 % sizes\n% between\n1 1 1.5% after\n2 1 -2\n% caf\xe9"),
          general("2 1 2\n1 1 1.5\n2 1 -2"),
          general("+2 1.0 2e0\n+1 001 +1.5\n2.000e+00 1. -2.\n"),
      }) {
    EXPECT_TRUE(means(text, {2, 1}, {1.5, -2}));
  }
}

TEST(MarketText, TakesEachSpellingOfANumber) {
  const std::pair<std::string, double> spellings[] = {{"1.0D+3", 1e3},
                                                      {"1.5d-2", 0.015},
                                                      {"2Q0", 2},
                                                      {"1.0+003", 1e3},
                                                      {"-.25-100", -0.25e-100},
                                                      {"+.5E+001", 5},
                                                      {"1e-100", 1e-100},
                                                      {"4.9e-324", 5e-324},
                                                      {"1e-999", 0},
                                                      {"-0.0", -0.0},
                                                      {"Inf", infinity},
                                                      {"+inf", infinity},
                                                      {"-Infinity", -infinity},
                                                      {"NaN", std::nan("")},
                                                      {"9007199254740993", 0x1p53},
                                                      {"0." + std::string(400, '3'), 1.0 / 3}};
  for (const auto& [word, value] : spellings) {
    EXPECT_TRUE(holds(read_text(general("1 1 1\n1 1 " + word)).values(), {value}, {.signed_zeros = true}))
        << word;
  }
  for (const char* word :
       {"1,5", "1e", "0x10", "1-100", "1.0+3", "+-1", "1.5.2", "****", "-", "1e999", "1.0+999"}) {
    EXPECT_FAILS(file, "line 3: the value '"s + word, read_text(general("1 1 1\n1 1 "s + word)));
  }
}

TEST(MarketText, NeverRoundsAnInteger) {
  const auto value = [](const std::string& word) {
    return read_text(market("coordinate integer general", "1 1 1\n1 1 " + word)).values().item<double>();
  };
  EXPECT_EQ(value("-9007199254740992"), -0x1p53);
  EXPECT_EQ(value("1152921504606846976"), 0x1p60);
  EXPECT_EQ(value("3.0"), 3);
  for (const char* word : {"9007199254740993", "9007199254740993.0", "9223372036854775807", "1e30", "inf",
                           "18446744073709551617"}) {
    EXPECT_FAILS(file, "too large", value(word));
  }
  EXPECT_FAILS(file, "not a whole number", value("2.5"));
  EXPECT_FAILS(file, "not a whole number", value("nan"));
}

TEST(MarketText, EitherTriangleButNotBothOfAPair) {
  const std::string kind = "coordinate real symmetric";
  EXPECT_TRUE(means(market(kind, "2 2 1\n1 2 5\n"), {2, 2}, {0, 5, 5, 0}));
  EXPECT_TRUE(means(market(kind, "3 3 3\n1 2 5\n3 1 6\n1 2 2\n"), {3, 3}, {0, 7, 6, 7, 0, 0, 6, 0, 0}));
  EXPECT_FAILS(file, "line 6: entry (1, 2) mirrors entry (2, 1) of line 3",
               read_text(market(kind, "2 2 3\n2 1 5\n1 1 1\n\n1 2 5\n")));
}

TEST(MarketText, ManyEntriesInAnyOrderFindTheirRows) {
  constexpr int entries = 150'000;
  host_matrix expected{ig::float64, 1001, 1001};
  std::string text =
      market("coordinate integer skew-symmetric", "1001 1001 " + std::to_string(entries) + "\n");
  std::mt19937 engine(1);
  for (int entry = 0; entry < entries; ++entry) {
    const auto row = static_cast<std::int64_t>(entry % 5 == 0 ? 1000 : 1 + engine() % 1000);
    const auto col = static_cast<std::int64_t>(engine()) % row;
    text += std::to_string(row + 1) + " " + std::to_string(col + 1) + " " + std::to_string(entry) + "\n";
    expected.entries[{row, col}] += entry;
    expected.entries[{col, row}] -= entry;
  }
  EXPECT_TRUE(matches(read_text(text), expected));
}

TEST(MarketText, LongCommentsMayLieAcrossBlocks) {
  std::string text = general("");
  for (int line = 0; line < 9; ++line) text += std::string(200'000, '%') + "\n";
  text += "1 1 600\n";
  for (std::size_t line = 0; line < 600; ++line) text += "1 1 1 %" + std::string(10 * line, '7') + "\n";
  EXPECT_TRUE(holds(read_text(text).values(), {600}));
  EXPECT_FAILS(file, "line 612: more entries", read_text(text + "1 1 1"));
}

TEST(MarketText, GivesTheHeadersFacts) {
  const sp::file_header header =
      sp::read_header(text_file(market("array complex hermitian", "% one\r\n\n%%two\n4 4\nnonsense")).path());
  EXPECT_EQ(header.rows, 4);
  EXPECT_EQ(header.entries, 10);
  EXPECT_EQ(header.symmetry, sp::file_symmetry::hermitian);
  EXPECT_EQ(header.comment, " one\n%two");
}

TEST(MarketErrors, NameTheLineAndTheCause) {
  const std::pair<std::string, std::string> faults[] = {
      {"", "the file is empty"},
      {"1 1 1\n1 1 1\n", "line 1: not a Matrix Market file"},
      {std::string(1 << 20, '\0'), "line 1: not a Matrix Market file"},
      {"\xff\xfe%\0%\0M\0"s, "line 1: the text is UTF-16"},
      {"%%MatrixMarket matrix array real general\r1 1\r1\r", "line 1: the lines end in CR alone"},
      {"%%MatrixMarket vector array real general\n", "line 1: the object is 'vector'"},
      {market("coordinate real", "1 1 0\n"), "line 1: the symmetry is missing"},
      {market("array pattern general", "1 1\n"), "line 1: an array file cannot"},
      {general("% only this\n"), "line 3: the file ends before its sizes"},
      {general("2 2\n"), "line 2: the number of entries is missing"},
      {general("2 -2 0\n"), "line 2: the number of columns -2 is negative"},
      {market("array real general", "2 1 2\n"), "line 2: '2' follows the sizes"},
      {market("array real symmetric", "2 3\n"), "line 2: a symmetric matrix must be square"},
      {general("2 2 1\n0 1 1\n"), "line 3: row 0 is out of range"},
      {general("2 2 1\n\n1 3 1\n"), "line 4: column 3 is out of range"},
      {general("2 2 1\n-1 1 1\n"), "line 3: row -1 is out of range"},
      {general("2 2 1\n18446744073709551617 1 1\n"), "line 3: the row '18446744073709551617' is too large"},
      {general("2 2 1\n1.5 1 1\n"), "line 3: the row '1.5' is not a whole number"},
      {general("2 2 2\n1 1\n2 2 1\n"), "line 3: the value is missing"},
      {general("2 2 1\n1 1 1 7\n"), "line 3: '7' is one number too many"},
      {general("2 2 1\n1 1 1\0\x1b\n"s), "line 3: the value '1\\x00\\x1b' is not a number"},
      {market("coordinate pattern general", "2 2 1\n1 1 7\n"), "line 3: '7' is one number too many"},
      {market("coordinate complex general", "2 2 1\n1 1 7\n"), "line 3: the imaginary part is missing"},
      {general("2 2 2\n1 1 1\n"), "line 3: the file ends after 1 of the 2 entries that line 2"},
      {general("2 2 1\n1 1 1\n%\n2 2 1\n"), "line 5: more entries than the 1 that line 2"},
      {market("coordinate real skew-symmetric", "2 2 1\n2 2 1\n"), "line 3: a skew-symmetric matrix must"},
      {market("coordinate complex hermitian", "2 2 1\n2 2 1 1\n"), "line 3: a hermitian matrix must"},
      {market("array complex hermitian", "2 2\n1 0\n1 1\n1 1\n"), "line 5: a hermitian matrix must"},
      {general("1 1 1\n1 1 " + std::string(1 << 20, '1')), "line 3: the line is longer"},
      {general("%" + std::string(1 << 20, '-')), "line 2: the line is longer"},
  };
  for (const auto& fault : faults) EXPECT_FAILS(file, fault.second, read_text(fault.first));
  const scratch_directory folder;
  EXPECT_FAILS(file, "No such file", sp::read(folder.path() / "absent.mtx"));
  EXPECT_FAILS(file, "a directory", sp::read(folder.path()));
}

TEST(MarketErrors, AHeaderCannotClaimMemory) {
  const ig::device_scope scope(ig::cpu);
  const std::string huge = "1000000000000000000";
  const work_meter meter;
  EXPECT_FAILS(file, "line 3: the file ends after 1 of", read_text(general("9 9 " + huge + "\n1 1 1\n")));
  EXPECT_FAILS(file, "line 2: a " + huge + " x 9", read_text(general(huge + " 9 1\n1 1 1\n")));
  EXPECT_FAILS(file, "ends after 1 of", read_text(general("2000000000 9 2000000000\n1 1 1\n")));
  EXPECT_FAILS(file, "ends after 1 of",
               read_text(market("array real symmetric", "1000000000 1000000000\n1\n")));
  EXPECT_FAILS(file, "no file can hold",
               read_text(market("array real general", huge + " " + huge + "\n1\n")));
  EXPECT_FAILS(file, "max_unlisted", read_text(market("array real general", huge + " 0\n")));
  EXPECT_FAILS(file, "max_unlisted", sp::read_dense(text_file(general("99999 99999 0\n")).path()));
  EXPECT_FAILS(file, "ends after 0 of", sp::read_dense(text_file(general("99999 99999 " + huge)).path()));
  EXPECT_LT(meter.peak_bytes(), 1 << 16);

  const text_file tall(general("11 1 1\n1 1 1\n"));
  EXPECT_EQ(sp::read(tall.path(), {.max_unlisted = 10}).rows(), 11);
  EXPECT_FAILS(file, "max_unlisted", sp::read(tall.path(), {.max_unlisted = 9}));
}

TEST(MarketErrors, ALongFileGivesItsFirstFault) {
  std::string text = long_text(200'000, 200'000);
  EXPECT_TRUE(matches(read_text(text).values(), ig::arange(200'000, ig::float64) + 1.5));
  for (const std::string row : {"190000", "150000", "123456"}) {
    text[text.find("\n" + row + " ") + 1] = 'x';
    EXPECT_FAILS(file, "line " + std::to_string(std::stoi(row) + 2) + ": the row", read_text(text));
  }
  EXPECT_FAILS(file, "line 100003: more entries", read_text(long_text(200'000, 100'000)));
  EXPECT_FAILS(file, "line 100002: the file ends", read_text(long_text(100'000, 200'000)));
}

TEST(MarketErrors, DamagedGzipIsNeverRead) {
  const scratch_directory folder;
  const std::string path = folder.path() / "a.mtx.gz";
  sp::write(path, sp::poisson({40}));
  const std::string whole = read_file(path);
  EXPECT_EQ(read_text(whole).nnz(), 118);
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_FAILS(file, "", read_text(whole.substr(0, size)));
  // The last eight bytes are the checksum and the length.
  for (std::size_t back = 1; back <= 100; ++back) {
    std::string changed = whole;
    changed[whole.size() - back] ^= 1;
    EXPECT_FAILS(file, "the gzip data is damaged", read_text(changed));
  }
}

}  // namespace
}  // namespace ingot_test
