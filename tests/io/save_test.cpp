#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "io/scratch_file.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

namespace fs = std::filesystem;

DEVICE_SUITE(Save);

ig::array filled(int value, std::int64_t count = 3) { return ig::full({count}, value, ig::int32, ig::cpu); }

std::ptrdiff_t files_beside(const scratch_file& file) {
  return std::distance(fs::directory_iterator(file.folder.path()), fs::directory_iterator());
}

ig::array saved_and_loaded(const ig::array& x) {
  const scratch_file file;
  ig::save(file.path, x);
  return ig::load(file.path);
}

TEST_P(Save, KeepsEveryLayout) {
  const operation round_trip{"save", [](const arrays& in) { return saved_and_loaded(in[0]); },
                             [](const host_arrays& in) { return in[0]; }};
  check_over(round_trip, {{2, 3, 4}}, {ig::boolean, ig::complex64});
}

TEST_P(Save, KeepsEveryValueAndWidensBfloat16) {
  for (const ig::dtype type : ig::all_dtypes) {
    const host_array values = special_values(type);
    EXPECT_TRUE(matches(saved_and_loaded(upload(values)),
                        converted(values, type == ig::bfloat16 ? ig::float32 : type),
                        {.signed_zeros = true}));
  }
}

TEST_P(Save, EvaluatesAPendingArrayAndLeavesItFusable) {
  const ig::array x = ig::arange(3) * 2;
  EXPECT_TRUE(holds(saved_and_loaded(x), {0, 2, 4}));
  EXPECT_TRUE(ig::is_pending(x + 1));
}

TEST(SaveFile, KeepsPermissions) {
  const scratch_file file;
  const auto permissions = fs::perms::owner_all | fs::perms::group_read;
  fs::permissions(file.holding("old"), permissions);
  ig::save(file.path, filled(1));
  EXPECT_EQ(fs::status(file.path).permissions(), permissions);
  EXPECT_EQ(files_beside(file), 1);
}

TEST(SaveFile, ANewFileHasTheUsualPermissions) {
  const scratch_file file;
  ig::save(file.path, filled(1));
  EXPECT_EQ(fs::status(file.path).permissions(), fs::status(scratch_file().holding("")).permissions());
}

TEST(SaveFile, RespectsWriteProtection) {
  if (geteuid() == 0) GTEST_SKIP() << "root may write any file";
  const scratch_file file;
  fs::permissions(file.holding("old"), fs::perms::owner_read);
  EXPECT_FAILS(file, "Permission denied", ig::save(file.path, filled(1)));
  EXPECT_EQ(read_file(file.path), "old");
}

TEST(SaveFile, WritesThroughALink) {
  const scratch_file file;
  const fs::path link = file.folder.path() / "link";
  fs::create_symlink("x.npy", link);
  for (const int value : {1, 2}) {  // the target is absent, then present
    ig::save(link, filled(value, 1));
    EXPECT_TRUE(fs::is_symlink(link));
    EXPECT_TRUE(holds(ig::load(file.path), {number(value)}));
  }
}

TEST(SaveFile, WritesIntoAPipeInsteadOfReplacingIt) {
  const scratch_file file;
  ASSERT_EQ(mkfifo(file.path.c_str(), 0600), 0);
  const int reader = open(file.path.c_str(), O_RDONLY | O_NONBLOCK);
  ASSERT_GE(reader, 0);
  ig::save(file.path, filled(1));
  char bytes[256];
  EXPECT_EQ(read(reader, bytes, sizeof bytes), 128 + 12);
  close(reader);
  EXPECT_TRUE(fs::is_fifo(file.path));
}

TEST(SaveFile, TakesTheLongestName) {
  const scratch_directory folder;
  const fs::path path = folder.path() / std::string(255, 'n');
  ig::save(path, filled(1));
  EXPECT_TRUE(holds(ig::load(path), {1, 1, 1}));
}

TEST(SaveFile, RefusesPathsThatCannotHoldAFile) {
  const scratch_file file;
  EXPECT_FAILS(file, "No such file", ig::save(file.path + "/x.npy", filled(1)));
  EXPECT_FAILS(file, "No such file", ig::save("", filled(1)));
  EXPECT_FAILS(file, "Is a directory", ig::save(file.folder.path(), filled(1)));
  EXPECT_FAILS(file, "NUL", ig::save(file.path + '\0', filled(1)));
  fs::create_symlink(file.path, file.path);
  EXPECT_FAILS(file, file.path, ig::save(file.path, filled(1)));
  EXPECT_EQ(files_beside(file), 1);
}

TEST(SaveFile, AFailedWriteLeavesTheOldContentAndNothingElse) {
  const scratch_file file;
  file.holding("old");
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit as_if_disk_were_full{1000, usual.rlim_max};

  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &as_if_disk_were_full);
  const auto outcome =
      fails(ig::error_code::file, "too large", [&] { ig::save(file.path, filled(1, 1000)); });
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_TRUE(outcome);
  EXPECT_EQ(read_file(file.path), "old");
  EXPECT_EQ(files_beside(file), 1);
}

TEST(SaveFile, ConcurrentWritersNeverShowAMixture) {
  const scratch_file file;
  const auto write_and_read = [&](int value) {
    for (int round = 0; round < 10; ++round) {
      ig::save(file.path, filled(value, 1000 * value));
      const std::vector<int> seen = ig::load(file.path, ig::cpu).to_vector<int>();
      EXPECT_EQ(seen, std::vector<int>(1000 * seen.at(0), seen.at(0)));
    }
  };
  std::vector<std::jthread> writers;
  for (const int value : {1, 2, 3, 4}) writers.emplace_back(write_and_read, value);
  writers.clear();
  EXPECT_EQ(files_beside(file), 1);
}

}  // namespace
}  // namespace ingot_test
