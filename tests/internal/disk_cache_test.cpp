#include "fusion/disk_cache.hpp"

#include <fstream>

#include "support/test.hpp"

namespace ingot_test {
namespace {

namespace fs = std::filesystem;
using ig::detail::disk_cache;

constexpr std::uintmax_t limit = 1 << 20;

TEST(DiskCache, FindsOnlyWhatWasStoredUnderTheKey) {
  const scratch_directory folder;
  const std::string code("a\0b\r\n", 5);
  disk_cache(folder.path() / "new" / "cache", limit).store("key", code);
  const disk_cache again(folder.path() / "new" / "cache", limit);
  EXPECT_EQ(again.find("key"), code);
  EXPECT_EQ(again.find("other"), std::nullopt);
  EXPECT_EQ(fs::status(folder.path() / "new" / "cache").permissions(), fs::perms::owner_all);
}

TEST(DiskCache, AnyTruncationOrChangedByteIsAMiss) {
  const scratch_directory folder;
  const disk_cache cache(folder.path(), limit);
  cache.store("key", "machine code");
  const fs::path file = *fs::directory_iterator(folder.path());
  const std::string whole = read_file(file);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string changed = whole;
    changed[i] ^= 1;
    for (const std::string& damaged : {changed, whole.substr(0, i)}) {
      std::ofstream(file, std::ios::binary) << damaged;
      EXPECT_EQ(cache.find("key"), std::nullopt) << "at byte " << i;
    }
  }
  cache.store("key", "machine code");
  EXPECT_EQ(cache.find("key"), "machine code");
}

TEST(DiskCache, StaysWithinItsLimitAndLeavesOtherFilesAlone) {
  const scratch_directory folder;
  std::ofstream(folder.path() / "notes.txt") << "mine";
  const disk_cache cache(folder.path(), limit);
  const std::string code(4000, 'x');
  for (int i = 0; i < 1000; ++i) cache.store(std::to_string(i), code);
  std::uintmax_t total = 0;
  for (const auto& file : fs::directory_iterator(folder.path())) total += file.file_size();
  EXPECT_LE(total, limit);
  EXPECT_EQ(cache.find("999"), code);
  EXPECT_EQ(read_file(folder.path() / "notes.txt"), "mine");
}

TEST(DiskCache, AFolderThatCannotBeMadeOnlyMisses) {
  const scratch_directory folder;
  std::ofstream(folder.path() / "file") << "not a folder";
  const disk_cache cache(folder.path() / "file" / "cache", limit);
  cache.store("key", "code");
  EXPECT_EQ(cache.find("key"), std::nullopt);
}

}  // namespace
}  // namespace ingot_test
