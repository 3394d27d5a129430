#include <ingot/npz.hpp>

#include "fuzz/target.hpp"

namespace ingot_test::fuzz {
namespace {

std::vector<ig::array> samples() {
  const ig::array table = ig::reshape(ig::arange(6), {2, 3});
  return {table, ig::transpose(table.astype(ig::complex64).copy()), table > 2, ig::asarray(1.5, ig::float16),
          ig::zeros({0, 4}, ig::uint8)};
}

/// Printing reads the first and last elements along every axis.
void use(const ig::array& x) {
  require(!ig::to_string(x).empty(), "an array prints");
  if (x.dtype() == ig::boolean && x.size() > 0)
    require(ig::max(x.astype(ig::uint8)).item<int>() <= 1, "a boolean is 0 or 1");
}

std::vector<std::string> npy_seeds() {
  std::vector<std::string> seeds;
  for (const ig::array& x : samples()) seeds.push_back(bytes_from([&](auto& path) { ig::save(path, x); }));
  return seeds;
}

bool read_npy(std::string_view bytes) {
  const auto x = unless_refused({ig::error_code::file}, [&] { return ig::load(file_of(bytes)); });
  if (!x) return false;
  require(x->size() * ig::itemsize(x->dtype()) < std::ssize(bytes), "an array is no larger than its file");
  use(*x);
  return true;
}

std::vector<std::string> npz_seeds() {
  const std::vector<ig::array> x = samples();
  std::vector<std::string> seeds;
  for (const bool compressed : {false, true}) {
    seeds.push_back(bytes_from([&](auto& path) {
      ig::save_npz(path, {{"a", x[0]}, {"b/c", x[1]}, {"d", x[4]}}, {.compressed = compressed});
    }));
  }
  return seeds;
}

bool read_npz(std::string_view bytes) {
  const auto archive = unless_refused({ig::error_code::file}, [&] { return ig::npz_file(file_of(bytes)); });
  if (!archive) return false;
  bool is_whole = true;
  for (const std::string& name : archive->names()) {
    const auto x = unless_refused({ig::error_code::file}, [&] { return archive->load(name); });
    is_whole = is_whole && x;
    if (!x) continue;
    require(x->shape() == archive->shape(name) && x->dtype() == archive->dtype(name), "a header is true");
    use(*x);
  }
  return is_whole;
}

}  // namespace

std::vector<target> array_targets() { return {{"npy", npy_seeds, read_npy}, {"npz", npz_seeds, read_npz}}; }

}  // namespace ingot_test::fuzz
