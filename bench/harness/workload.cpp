#include "bench/harness/workload.hpp"

#include <algorithm>
#include <random>

namespace bench {
namespace {

std::int64_t bytes_of(const ig::array& x) { return x.size() * ig::itemsize(x.dtype()); }

double default_tolerance(ig::dtype type) {
  switch (ig::real_type(type)) {
    case ig::bfloat16: return 2e-2;
    case ig::float16: return 2e-3;
    case ig::float32: return 1e-5;
    case ig::float64: return 1e-12;
    default: return 0;
  }
}

ig::dims unravel(std::int64_t position, const ig::dims& shape) {
  ig::dims index = shape;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    index[axis] = position % shape[axis];
    position /= shape[axis];
  }
  return index;
}

}  // namespace

std::map<std::string, std::string> about() {
  const ig::device_properties used = ig::properties(ig::default_device());
  return {{"version", ig::version()},
          {"device", ig::to_string(ig::default_device())},
          {"name", used.name},
          {"architecture", used.architecture},
          {"processors", std::to_string(used.processors)},
          {"memory_bytes", std::to_string(used.memory_bytes)}};
}

figure measure(const workload& work) {
  const ig::device where = ig::default_device();
  ig::array result;
  const double seconds = median_seconds([&] {
    for (int i = 0; i < work.batch; ++i) {
      result = {};
      result = ig::eval(work.call());
    }
    ig::synchronize(where);
  });
  work.check(result);

  std::int64_t bytes = bytes_of(result);
  for (const ig::array& input : work.reads) bytes += bytes_of(input);
  return {seconds / work.batch, ig::to_string(result.dtype()) + ig::to_string(result.shape()), bytes};
}

ig::random::generator& draws() {
  static ig::random::generator source(std::random_device{}());
  return source;
}

ig::array uniform(const ig::dims& shape, ig::dtype type) { return ig::eval(draws().uniform(shape, type)); }

double at(const ig::array& x, const ig::dims& index) {
  const std::vector<ig::subscript> subscripts(index.begin(), index.end());
  return x.at(subscripts).item<double>();
}

checker sampled(std::function<double(const ig::dims& index)> expected, const sample_options& options) {
  return [expected = std::move(expected), options](const ig::array& result) {
    const double tolerance = options.tolerance.value_or(default_tolerance(result.dtype()));
    std::mt19937_64 engine(std::random_device{}());
    std::uniform_int_distribution<std::int64_t> anywhere(0, result.size() - 1);
    for (int i = 0; i < std::min<std::int64_t>(options.count, result.size()); ++i) {
      const std::int64_t position = i == 0 ? result.size() - 1 : i == 1 ? 0 : anywhere(engine);
      const ig::dims index = unravel(position, result.shape());
      expect_near(at(result, index), expected(index), tolerance);
    }
  };
}

}  // namespace bench
