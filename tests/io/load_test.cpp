#include <sys/stat.h>

#include "io/scratch_file.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

using namespace std::string_literals;

DEVICE_SUITE(Load);

/// A version 2.0 file.
std::string npy(const std::string& header, const std::string& data = "") {
  std::string bytes = "\x93NUMPY\2\0"s;
  for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(header.size() >> shift);
  return bytes + header + data;
}

std::string dict(const std::string& descr, const std::string& shape) {
  return "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + ", }\n";
}

std::string one_and_two() { return "\1\0\2\0"s; }
std::string good_file() { return npy(dict("'<i2'", "(2,)"), one_and_two()); }

ig::array load_bytes(const std::string& bytes) { return ig::load(scratch_file().holding(bytes)); }

/// Refused with a message that names the file and the cause, before any memory is taken.
void expect_refused(const std::string& bytes, const std::string& cause) {
  const scratch_file file;
  const std::int64_t allocations = ig::memory_stats().allocations;
  EXPECT_FAILS(file, cause, ig::load(file.holding(bytes)));
  EXPECT_FAILS(file, "load: '" + file.path + "'", ig::load(file.path));
  EXPECT_EQ(ig::memory_stats().allocations, allocations);
}

TEST_P(Load, TakesHeadersAsOtherToolsWriteThem) {
  for (const std::string& header : {
           "{'shape':(2,),'fortran_order':False,'descr':'<i2'}"s,
           R"({"descr": "=i2", "fortran_order": True, "shape": [2]})"s,
           "{u'descr': u'|i2', u'fortran_order': False, u'shape': (2L,), }    \n"s,
           " {\r\n\t'descr' : 'int16' ,\r\n\t'fortran_order' : False ,\r\n\t'shape' : ( 2 , )\r\n}\r\n"s,
           "{'descr': '<h', 'fortran_order': False, 'shape': (2)}\0\0\0"s,
           dict("'i2'", "(2,)") + std::string(70'000, ' '),
       }) {
    EXPECT_TRUE(matches(load_bytes(npy(header, one_and_two())), host_array{ig::int16, {2}, {1, 2}}))
        << header;
  }
}

TEST_P(Load, SwapsEachPartOfABigEndianComplex) {
  EXPECT_TRUE(has(load_bytes(npy(dict("'>c8'", "()"), "\x3f\x80\0\0\xc0\0\0\0"s)), {}, {number(1, -2)}));
}

TEST_P(Load, KeepsColumnMajorDataInPlace) {
  const ig::array x =
      load_bytes(npy("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3)}", "\1\2\3\4\5\6"));
  EXPECT_EQ(x.strides(), ig::dims(1, 2));
  EXPECT_TRUE(has(x, {2, 3}, {1, 3, 5, 2, 4, 6}));
}

TEST_P(Load, AnyByteButZeroIsTrue) {
  const ig::array x = load_bytes(npy(dict("'|b1'", "(4,)"), "\0\1\2\xff"s)).to(ig::cpu);
  EXPECT_EQ(std::string(static_cast<const char*>(x.data<const void>()), 4), "\0\1\1\1"s);
}

TEST_P(Load, GivesAnOrdinaryArrayOnTheDeviceAskedFor) {
  ig::array x = load_bytes(good_file());
  EXPECT_EQ(x.device(), ig::default_device());
  EXPECT_TRUE(ig::is_pending(x + 1));
  EXPECT_TRUE(holds(x += 1, {2, 3}));
  EXPECT_EQ(ig::load(scratch_file().holding(good_file()), ig::cpu).device(), ig::cpu);
}

TEST_P(Load, ReadsALargeFileIntoOneAllocation) {
  const scratch_file file;
  const ig::array counted = ig::arange(17'000'001, ig::int32);  // more than one upload's worth
  ig::save(file.path, counted);
  const std::int64_t allocations = ig::memory_stats().allocations;
  const ig::array x = ig::load(file.path);
  EXPECT_EQ(ig::memory_stats().allocations - allocations, 1);
  EXPECT_TRUE(ig::all(x == counted).item<bool>());
}

TEST_P(Load, ReadsTheFirstOfSeveralArrays) {
  EXPECT_TRUE(holds(load_bytes(good_file() + npy(dict("'|u1'", "()"), "\7")), {1, 2}));
}

TEST_P(Load, RefusesAFileCutAnywhere) {
  const std::string whole = good_file();
  expect_refused("", "empty");
  for (std::size_t size = 1; size < whole.size(); ++size) {
    expect_refused(whole.substr(0, size), size < 6 ? "not a .npy file" : "truncated");
  }
}

TEST_P(Load, RefusesOtherFormats) {
  expect_refused("1,2,3\n4,5,6\n", "not a .npy file");
  expect_refused("PK\3\4 and more", ".npz");
  expect_refused("\x1f\x8b\x08 and more", "gzip");
  expect_refused(good_file().replace(6, 1, "\4"), "version 4.0");
}

TEST_P(Load, RefusesSizesThatTheFileDoesNotHave) {
  expect_refused(npy(dict("'<f8'", "(1000000, 1000000)")), "8000000000000 bytes");
  expect_refused(npy(dict("'<f8'", "(4294967296, 4294967296)")), "(4294967296, 4294967296)");
  expect_refused(npy(dict("'<f8'", "(99999999999999999999,)")), "a length");
  expect_refused(npy(dict("'<f8'", "(-1,)")), "a length");
  expect_refused(good_file().replace(8, 4, "\xff\xff\xff\xff"), "inside the header");
  expect_refused(npy(dict("'<i2'", "(0,)") + std::string(1 << 20, ' ')), "1 MiB");
  std::string axes;
  for (int i = 0; i <= ig::max_rank; ++i) axes += "1,";
  expect_refused(npy(dict("'|u1'", "(" + axes + ")"), "\1"), "32 axes");
}

TEST_P(Load, RefusesAFileCopiedInTextMode) {
  std::string bytes = good_file();
  expect_refused(bytes.insert(bytes.rfind('\n'), "\r"), "takes 4 bytes, and the file holds 5");
}

TEST_P(Load, RefusesTypesThatItLacks) {
  expect_refused(npy(dict("'|O'", "(2,)")), "Python objects");
  expect_refused(npy(dict("'<U5'", "(2,)")), "strings");
  expect_refused(npy(dict("'<M8[ns]'", "(2,)")), "dates");
  expect_refused(npy(dict("'<f16'", "(2,)")), "long doubles");
  expect_refused(npy(dict("'<V2'", "(2,)"), one_and_two()), "bfloat16");
  expect_refused(npy(dict("[('x', '<f4'), ('y', '<f4')]", "(2,)")), "structured");
  expect_refused(npy(dict("''", "(2,)")), "type ''");
  expect_refused(npy(dict("'\x1b[2J'", "(2,)")), "type '?[2J'");
}

TEST_P(Load, RefusesMalformedHeaders) {
  expect_refused(npy(""), "expected '{'");
  expect_refused(npy("{'descr': '<f8', 'shape': (0,)}"), "no 'fortran_order'");
  expect_refused(npy("{'shape': (0,), 'shape': (0,)}"), "repeated key 'shape'");
  expect_refused(npy("{'units': 'm'}"), "key 'units'");
  expect_refused(npy("{'fortran_order': maybe}"), "True or False");
  expect_refused(npy("{'descr': '<f8"), "quoted string");
  expect_refused(npy(dict("'<f8'", "(2.5,)")), "expected ')'");
  expect_refused(npy(dict("'<f8'", "(0,)") + "x"), "the end of the header");
}

TEST_P(Load, RefusesWhatIsNotAFile) {
  const scratch_file file;
  EXPECT_FAILS(file, "No such file", ig::load(file.path));
  EXPECT_FAILS(file, "a directory", ig::load(file.folder.path()));
  ASSERT_EQ(mkfifo(file.path.c_str(), 0600), 0);
  EXPECT_FAILS(file, "not a regular file", ig::load(file.path));
  EXPECT_FAILS(file, "NUL", ig::load(file.path + "\0.bak"s));
}

TEST_P(Load, RandomDamageGivesAFileErrorOrTheSameAmountOfData) {
  std::mt19937 engine(7);
  const scratch_file file;
  for (int round = 0; round < 500; ++round) {
    std::string bytes = good_file();
    const std::size_t place = engine() % bytes.size();
    bytes[place] = static_cast<char>(engine());
    auto loaded = ig::attempt([&] { return ig::load(file.holding(bytes)); });
    if (loaded) {
      EXPECT_EQ(loaded.value().size() * ig::itemsize(loaded.value().dtype()), 4) << bytes;
    } else {
      EXPECT_EQ(loaded.error().code(), ig::error_code::file) << loaded.error().what();
    }
  }
}

}  // namespace
}  // namespace ingot_test
