#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "bench/harness/cases.hpp"
#include "bench/sweep/calls.hpp"
#include "ingot/npz.hpp"

// peer.py does the same for the Python libraries.
namespace bench::sweep {
namespace {

std::map<std::string, call>& registry() {
  static std::map<std::string, call> all;
  return all;
}

struct variant {
  std::string folder;
  ig::dtype type = ig::float32;
  bool strided = false;

  friend bool operator==(const variant&, const variant&) = default;
};

/// A copy, which if strided is every other element of a longer last axis.
ig::array laid_out(const variant& how, const ig::array& x) {
  return how.strided ? ig::eval(ig::stack({x, x}, -1))(ig::ellipsis, 0) : ig::eval(x.copy());
}

ig::array load(const variant& how, const std::string& name) {
  const ig::array x = ig::load(how.folder + "/" + name + ".npy");
  const bool is_single = how.type == ig::float32;
  switch (x.dtype()) {
    case ig::float64: return laid_out(how, x.astype(how.type));
    case ig::complex128: return laid_out(how, x.astype(is_single ? ig::complex64 : ig::complex128));
    case ig::int32: return laid_out(how, x.astype(is_single ? ig::int32 : ig::int64));
    default: return laid_out(how, x);
  }
}

/// Keeps those of the latest variant.
operands operands_of(const variant& how, const std::vector<std::string>& names) {
  static variant kept_for;
  static std::map<std::string, ig::array> kept;
  static ig::sparse::matrix sparse;
  if (std::exchange(kept_for, how) != how) {
    kept.clear();
    sparse = ig::sparse::load_npz(how.folder + "/sparse.npz").astype(how.type);
  }
  operands found{how.type, {}, sparse};
  for (std::string name : names) {
    if (name == "sparse") continue;
    const bool is_written = name.ends_with('!');
    if (is_written) name.pop_back();
    if (!kept.contains(name)) kept[name] = load(how, name);
    found.x.push_back(is_written ? laid_out(how, kept[name]) : kept[name]);
  }
  return found;
}

figure measure(const std::string& description) {
  const auto job = nlohmann::json::parse(description);
  const variant how{job["folder"], job["type"] == "float32" ? ig::float32 : ig::float64, job["strided"]};
  const operands given = operands_of(how, job["operands"]);
  const call function = registry().at(job["function"]);

  figure found;
  {
    ig::reset_peak_memory();
    const std::int64_t before = ig::memory_stats().bytes_in_use;
    const ig::array result = function(given);
    found.peak_bytes = ig::memory_stats().peak_bytes_in_use - before;
    found.result = ig::to_string(result.shape());
    const ig::array wide = result.astype(ig::is_complex(result.dtype()) ? ig::complex128 : ig::float64);
    found.detail = nlohmann::json(ig::sum(ig::abs(wide)).item<double>()).dump();
    found.bytes = result.size() * ig::itemsize(result.dtype());
  }
  for (const ig::array& x : given.x)
    found.bytes += x.size() * ig::itemsize(x.dtype()) * (how.strided ? 2 : 1);
  if (std::ranges::count(job["operands"], "sparse") > 0)
    found.bytes += given.sparse.nnz() * (ig::itemsize(how.type) + ig::itemsize(ig::int32));

  std::vector<double> times;
  const std::size_t most = job["most_samples"];
  for (double spent = 0; times.size() < most && spent < job[times.size() < 3 ? "patience" : "seconds"];)
    spent += times.emplace_back(seconds_of([&] { function(given), ig::synchronize(); }));
  std::ranges::sort(times);
  if (!times.empty()) found.value = times[(times.size() - 1) / 2];
  return found;
}

const case_family family{"sweep.", measure};

}  // namespace

calls::calls(std::initializer_list<std::pair<const char*, call>> list) {
  registry().insert(list.begin(), list.end());
}

}  // namespace bench::sweep
