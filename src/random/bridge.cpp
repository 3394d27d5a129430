#include "random/bridge.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "fusion/arguments.hpp"
#include "fusion/visit.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/matmul.hpp"
#include "ingot/views.hpp"
#include "parallel/step.hpp"
#include "random/transforms.hpp"

namespace ingot::detail {
namespace {

namespace bridge = kernel::bridge;

/// A GPU's thread has registers for so many motions, and so many factors.
constexpr std::int64_t most_in_registers = 32;

/// Adds the steps for the times between two known ones, where -1 is time 0. A step's rank is its depth for
/// now.
void bisect(const std::vector<double>& times, int earlier, int later, int depth,
            std::vector<bridge::step>& steps) {
  if (later - earlier < 2) return;
  const int middle = earlier + (later - earlier) / 2;
  const double before = times[middle] - (earlier < 0 ? 0 : times[earlier]);
  const double after = times[later] - times[middle];
  const double share = before / (before + after);
  steps.push_back({middle, depth, earlier, later, share, std::sqrt(share * after)});
  bisect(times, earlier, middle, depth + 1, steps);
  bisect(times, middle, later, depth + 1, steps);
}

array in_one_kernel(const std::vector<bridge::step>& steps, const word_tables& words, std::int64_t count,
                    const array& mixing) {
  const device where = mixing.device();
  const array plan = from_host(steps.data(), {std::ssize(steps), sizeof(bridge::step)}, uint8, uint8, where);
  array out = empty({std::ssize(steps), mixing.shape(0), count}, mixing.dtype(), where);
  step call("brownian paths", where);
  bridge::arguments arguments{
      call.read<bridge::step>(plan), static_cast<int>(steps.size()), static_cast<int>(words.lead), count,
      call.read<void>(words.high),   call.read<void>(words.low),     call.write<void>(out),        {}};
  const std::vector<double> entries = mixing.to(cpu).to_vector<double>();
  bool is_triangular = true;
  for (std::int64_t at = 0; at < mixing.size(); ++at) {
    if (mixing.dtype() == float32)
      arguments.singles[at] = static_cast<float>(entries[at]);
    else
      arguments.doubles[at] = entries[at];
    is_triangular = is_triangular && (at % mixing.shape(1) <= at / mixing.shape(1) || entries[at] == 0);
  }
  call.launch(bridge_source(mixing.dtype(), words.high.dtype(), mixing.shape(), is_triangular),
              {.blocks = words.high.shape(0), .threads = bridge::period}, &arguments);
  return out;
}

array time_by_time(const std::vector<bridge::step>& steps, const word_tables& words, std::int64_t count,
                   const array& mixing) {
  const std::int64_t factors = mixing.shape(1);
  array out = empty({std::ssize(steps), mixing.shape(0), count}, mixing.dtype(), mixing.device());
  for (const bridge::step& now : steps) {
    const slice own(now.rank * factors, (now.rank + 1) * factors);
    const array draws = normal_quantile(
        transpose(words.high)(own, slice(), newaxis) ^ words.low(own, newaxis), mixing.dtype());
    array value = now.deviation * matmul(mixing, reshape(eval(draws), {factors, -1})(
                                                     slice(), slice(words.lead, words.lead + count)));
    if (now.earlier >= 0) value = std::move(value) + (1 - now.share) * out(now.earlier);
    if (now.later >= 0) value = std::move(value) + now.share * out(now.later);
    out(now.time) = std::move(value);
  }
  return out;
}

}  // namespace

std::string bridge_source(dtype type, dtype word, const dims& mixing, bool is_triangular) {
  return entry_point("random/kernel/bridge.hpp",
                     fmt::format("bridge::paths<{}, {}, {}, {}, {}>", kernel::source_name(type),
                                 kernel::source_name(word), mixing[0], mixing[1], is_triangular));
}

std::vector<bridge::step> bridge_steps(const char* operation, const std::vector<double>& times) {
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (!(std::isfinite(times[i]) && times[i] > (i == 0 ? 0 : times[i - 1])))
      fail<value_error>(operation, "the times must be finite and rise from 0, but time {} is {}", i,
                        times[i]);
  }
  const int last = static_cast<int>(times.size()) - 1;
  std::vector<bridge::step> steps{{last, 0, -1, -1, 0, std::sqrt(times[last])}};
  bisect(times, -1, last, 1, steps);
  // The first dimensions are the most even, so they go to the longest spans.
  std::vector<bridge::step*> by_depth;
  by_depth.reserve(steps.size());
  for (bridge::step& each : steps) by_depth.push_back(&each);
  std::ranges::stable_sort(by_depth, {}, &bridge::step::rank);
  for (int rank = 0; rank <= last; ++rank) by_depth[rank]->rank = rank;
  return steps;
}

array bridged_paths(const std::vector<bridge::step>& steps, const word_tables& words, std::int64_t count,
                    const array& mixing) {
  const bool fits = mixing.device().is_gpu() &&
                    std::max(mixing.shape(0), mixing.shape(1)) <= most_in_registers &&
                    mixing.size() * itemsize(mixing.dtype()) <= bridge::most_mixing_bytes;
  return (fits ? in_one_kernel : time_by_time)(steps, words, count, mixing);
}

}  // namespace ingot::detail
