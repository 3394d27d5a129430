#include <unistd.h>

#include <filesystem>
#include <string>

#include "bench/harness/workload.hpp"
#include "ingot/npz.hpp"

// .npz files in the page cache.
namespace bench {
namespace {

namespace sp = ig::sparse;

struct scratch_archive {
  ~scratch_archive() { ::unlink(path.c_str()); }

  std::string path =
      std::filesystem::temp_directory_path() / ("ingot-bench-" + std::to_string(::getpid()) + ".npz");
};

/// Times a save or a load, and checks what the file gives back.
template <class Save, class Load, class Check>
figure timed(bool saves, Save save, Load load, Check check) {
  const scratch_archive file;
  save(file.path);
  const double seconds =
      median_seconds([&] { saves ? save(file.path) : static_cast<void>(load(file.path)); });
  check(load(file.path));
  return {.value = seconds};
}

void expect_same(const ig::array& x, const ig::array& y) {
  expect_near(ig::count_nonzero(x != y).item<double>(), 0, 0);
}

/// Floats that hardly compress, and as many integers that do.
figure arrays(bool saves, std::int64_t size, bool compressed, bool wait_for_disk = false) {
  const ig::named_arrays given = {{"values", uniform({size}, ig::float64)},
                                  {"labels", ig::eval((1000 * uniform({size})).astype(ig::int64))}};
  return timed(
      saves,
      [&](const std::string& path) {
        ig::save_npz(path, given, {compressed, wait_for_disk});
      },
      [](const std::string& path) { return ig::load_npz(path); },
      [&](const ig::named_arrays& back) {
        for (const auto& [name, x] : given) expect_same(back.at(name), x);
      });
}

figure matrix(bool saves, std::int64_t side) {
  const sp::matrix a = sp::poisson({side, side, side});
  const ig::array x = uniform({a.cols()}, ig::float64);
  return timed(
      saves, [&](const std::string& path) { sp::save_npz(path, a, {.wait_for_disk = false}); },
      [](const std::string& path) { return sp::load_npz(path); },
      [&](const sp::matrix& back) { expect_same(ig::matmul(back, x), ig::matmul(a, x)); });
}

const cases archives{
    {"npz.load.small", [] { return arrays(false, 1000, false); }},
    {"npz.load.large", [] { return arrays(false, 1 << 24, false); }},
    {"npz.load.small_compressed", [] { return arrays(false, 1000, true); }},
    {"npz.load.large_compressed", [] { return arrays(false, 1 << 21, true); }},
    {"npz.load.small_sparse", [] { return matrix(false, 10); }},
    {"npz.load.large_sparse", [] { return matrix(false, 80); }},
    {"npz.save.small", [] { return arrays(true, 1000, false); }},
    {"npz.save.large", [] { return arrays(true, 1 << 24, false); }},
    {"npz.save.small_compressed", [] { return arrays(true, 1000, true); }},
    {"npz.save.large_compressed", [] { return arrays(true, 1 << 21, true); }},
    {"npz.save.small_sparse", [] { return matrix(true, 10); }},
    {"npz.save.large_sparse", [] { return matrix(true, 80); }},
    {"npz.flushed.small", [] { return arrays(true, 1000, false, true); }},
    {"npz.flushed.large", [] { return arrays(true, 1 << 24, false, true); }},
};

}  // namespace
}  // namespace bench
