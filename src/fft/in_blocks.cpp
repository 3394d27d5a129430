#include <algorithm>
#include <bit>

#include "core/fail.hpp"
#include "fft/cache.hpp"
#include "fft/engines.hpp"
#include "fft/lengths.hpp"
#include "fusion/visit.hpp"

namespace ingot::detail::fourier {
namespace {

constexpr int largest_prime = 13;
constexpr int most_threads = 1024;
constexpr int registers = 1 << 16;
constexpr int sector_bytes = 32;

/// Fills the stages from `stage` on with radices that do not rise, each as small as it can be.
bool find_radices(schedule& plan, int stage, int rest, int largest) {
  if (stage >= std::min(plan.stages, schedule::max_stages)) return rest == 1;
  for (int radix = 2; radix <= largest; ++radix) {
    plan.radices[stage] = radix;
    if (rest % radix == 0 && find_radices(plan, stage + 1, rest / radix, radix)) return true;
  }
  return false;
}

int value_bytes(const schedule& plan) { return 128 / plan.banks; }

int shared_bytes(const schedule& plan) {
  return plan.stages == 1 ? 0 : plan.pitch() * plan.lines * value_bytes(plan);
}

/// A thread's values, and room for its twiddles and addresses.
int registers_wanted(const schedule& plan) {
  return plan.values_per_thread() * value_bytes(plan) / 4 * 3 / 2 + 16;
}

/// Across memory, a thread with more values has more loads under way, and leaves its block room for more
/// lines.
schedule with_busier_threads(const schedule& plan) {
  if (plan.threads_per_line % 2 != 0 || value_bytes(plan) > 8) return plan;
  schedule busier = plan;
  busier.threads_per_line /= 2;
  return busier.values_per_thread() <= (plan.threads_per_line < 64 ? 20 : 32) ? busier : plan;
}

std::optional<schedule> with_radices_up_to(int largest, schedule plan, int length) {
  plan.stages = 1;
  while (!find_radices(plan, 0, length, largest)) {
    if (++plan.stages > schedule::max_stages) return std::nullopt;
  }
  // The fewest threads that leave none with more values than the first stage does.
  for (int stage = 0; stage < plan.stages; ++stage) {
    plan.threads_per_line = plan.butterflies(stage);
    if (plan.values_per_thread() <= std::max(plan.radices[0], 16)) break;
  }
  if (plan.across) plan = with_busier_threads(plan);
  const int members = plan.threads_per_line;
  if (plan.across) {
    // As many as fill a cache line or two, if the registers allow.
    const int room = std::min(most_threads, registers / registers_wanted(plan)) / members;
    const int widest = std::max<int>(32, std::bit_floor<unsigned>(128 / members));
    plan.lines = std::clamp<int>(std::bit_floor<unsigned>(room), sector_bytes / value_bytes(plan), widest);
    if (plan.lines > plan.banks && plan.lines * members > most_threads / 2) plan.lines /= 2;
  } else {
    // A larger block wastes less of its last warp.
    plan.lines = std::max((std::has_single_bit<unsigned>(members) ? 128 : 256) / members, 1);
  }
  const int threads = plan.lines * plan.threads_per_line;
  if (threads > most_threads || threads * registers_wanted(plan) > registers + registers / 8)
    return std::nullopt;
  return plan;
}

array stage_twiddles(const schedule& plan, dtype type, device where) {
  table_parameters radices{};
  std::copy_n(plan.radices, plan.stages, radices.begin());
  return cached_table(table_id::stage_twiddles, radices, type, where, [&] {
    const int length = plan.length();
    const schedule orders[] = {plan, plan.reversed()};
    return root_table({2, length}, type, where, false, [&](std::int64_t index) {
      const schedule& order = orders[index / length];
      const std::int64_t i = index % length;
      int stage = 0;
      while (order.done_before(stage + 1) <= i) ++stage;
      const std::int64_t done = order.done_before(stage);
      return std::pair(i / done * (i % done), done * order.radices[stage]);
    });
  });
}

}  // namespace

std::optional<schedule> schedule_for(std::int64_t length, dtype precision, bool across, std::int64_t room) {
  const int bytes = 2 * itemsize(precision);
  if (length < 2 || length * bytes > room || !is_smooth(length, largest_prime)) return std::nullopt;
  const int n = static_cast<int>(length);
  const schedule start{.banks = 128 / bytes, .across = across};
  // Neighbouring threads read neighbouring values, so a short line needs several of them.
  if (!across && length * bytes < 4 * sector_bytes) return std::nullopt;
  const int most = precision == float32 && !std::has_single_bit<unsigned>(n) ? 20 : 16;
  std::optional<schedule> plan =
      with_radices_up_to(across ? most : std::clamp(n * bytes / (2 * sector_bytes), 4, most), start, n);
  if (!plan) plan = with_radices_up_to(16, start, n);
  // At these two lengths a radix of 32 saves a stage, and leaves room for whole cache lines.
  const bool saves_a_stage = across && (n == 32 || n == 512);
  if (precision == float32 && (!plan || plan->threads_per_line > most_threads / 2 || saves_a_stage)) {
    if (const auto wide = with_radices_up_to(32, start, n)) plan = wide;
  }
  while (plan && plan->lines * bytes > sector_bytes && shared_bytes(*plan) > room) plan->lines /= 2;
  return plan && shared_bytes(*plan) <= room ? plan : std::nullopt;
}

std::int64_t shared_bytes_of(device gpu) {
  static std::atomic<int> known[max_gpus];
  std::atomic<int>& kibibytes = known[gpu.index()];
  if (kibibytes == 0) {
    const int architecture = std::stoi(properties(gpu).architecture.substr(3));
    kibibytes = architecture < 80                                   ? 64
                : architecture == 80                                ? 163
                : architecture / 10 == 9 || architecture / 10 == 10 ? 227
                                                                    : 99;
  }
  return std::int64_t{kibibytes} << 10;
}

std::string cursor_name(const side& end) {
  return fmt::format("fourier::cursor<{}, fourier::form({}), fourier::weighting({})",
                     kernel::source_name(real_type(end.values.dtype())), static_cast<int>(end.how),
                     static_cast<int>(end.weighted()));
}

std::string block_kernel(const line_job& work, const lines& arranged, const schedule& plan) {
  const auto is_packed = [](const side& end, const kernel::fourier::port& bound) {
    return bound.values.step == 1 && (!end.weights || bound.weights.step == 1);
  };
  const int rank = std::max(arranged.rank, 1);
  const std::string type = fmt::format(
      "fourier::block_transform<fourier::task({}), fourier::stages<{}, {}, {}, {}, {}>, {}, {}, int, "
      "{rank}>, "
      "{}, {}, int, {rank}>, {}, {rank}>",
      static_cast<int>(work.what), kernel::source_name(work.precision()), plan.threads_per_line, plan.lines,
      plan.across, fmt::join(plan.radices, plan.radices + plan.stages, ", "), cursor_name(work.in),
      is_packed(work.in, arranged.in), cursor_name(work.out), is_packed(work.out, arranged.out),
      arranged.gain.step == 1, fmt::arg("rank", rank));
  const int threads = static_cast<int>(divide_up(std::int64_t{plan.lines} * plan.threads_per_line, 32)) * 32;
  // Small blocks of complex values gain more from spare registers than from company.
  const int spare = threads <= 256 && !takes_reals(work.what) && !gives_reals(work.what) ? 16 : 0;
  const int resident =
      std::clamp(registers / (threads * (registers_wanted(plan) + spare)), 1, most_threads / threads);
  return entry_point("fft/kernel/block_transform.cuh", type, resident);
}

void run_in_blocks(const line_job& work, lines& arranged, const schedule& plan) {
  step call(work.gain ? "spectral filter" : "fft", work.where());
  const array twiddles = stage_twiddles(plan, complex_type(work.precision()), work.where());
  bind_output(work, arranged, call);
  bind_input(work, arranged, call);
  const kernel::fourier::block_arguments arguments{arranged, call.read<void>(twiddles)};
  call.launch(
      block_kernel(work, arranged, plan),
      {divide_up(arranged.count, plan.lines), 1, plan.lines * plan.threads_per_line, shared_bytes(plan)},
      &arguments);
}

}  // namespace ingot::detail::fourier
