#include <cctype>
#include <cmath>
#include <filesystem>

#include "fusion/disk_cache.hpp"
#include "fuzz/target.hpp"
#include "support/system.hpp"

namespace ingot_test::fuzz {
namespace {

std::vector<std::string> einsum_seeds() {
  return {"ij,jk->ik", "ii", "...a, aB ,B...->...", "abc,cd,dea,e->b", ",i->i"};
}

/// Each operand has an axis of 2 for each letter, and one for an ellipsis.
bool read_einsum(std::string_view text) {
  constexpr std::size_t most_letters = 24;
  std::vector<ig::dims> shapes(1);
  if (text.size() > most_letters) return false;
  const std::string_view inputs = text.substr(0, text.find('-'));
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] == ',') shapes.emplace_back();
    if (std::isalpha(static_cast<unsigned char>(inputs[i])) != 0 || inputs.substr(i, 3) == "...")
      shapes.back().push_back(2);
  }
  std::vector<ig::array> operands;
  operands.reserve(shapes.size());
  for (const ig::dims& shape : shapes) operands.push_back(ig::broadcast_to(ig::asarray(1.0), shape));
  const auto result = unless_refused({ig::error_code::value, ig::error_code::shape},
                                     [&] { return ig::einsum(text, operands); });
  if (!result) return false;
  std::string labels;
  for (const char c : inputs) {
    if (c != ',' && c != ' ' && labels.find(c) == std::string::npos) labels += c;
  }
  const double terms = std::ldexp(1.0, static_cast<int>(labels.size())) / static_cast<double>(result->size());
  require(ig::all(*result == terms).item<bool>(), "a contraction of ones counts its terms");
  return true;
}

constexpr std::string_view key = "a kernel's source";
constexpr std::string_view code = "its machine code";

/// A cache with one kernel in it, and that kernel's file.
const std::pair<ig::detail::disk_cache, std::string>& filled_cache() {
  static const auto filled = [] {
    const ig::detail::disk_cache cache(scratch_path("kernels"), 1 << 20);
    cache.store(key, code);
    return std::pair(cache, std::filesystem::directory_iterator(scratch_path("kernels"))->path().string());
  }();
  return filled;
}

std::vector<std::string> cache_seeds() {
  const auto& [cache, path] = filled_cache();
  cache.store(key, code);
  return {read_file(path)};
}

bool read_cache(std::string_view bytes) {
  const auto& [cache, path] = filled_cache();
  write_bytes(path, bytes);
  const auto found = cache.find(key);
  // A fuzzer can learn a checksum from the comparison that fails, so other code may come back, but only
  // whole.
  require(!found || bytes.ends_with(std::string(key) + *found), "a hit is the code after its key");
  return found.has_value();
}

}  // namespace

std::vector<target> text_targets() {
  return {{"einsum", einsum_seeds, read_einsum}, {"kernel_cache", cache_seeds, read_cache}};
}

}  // namespace ingot_test::fuzz
