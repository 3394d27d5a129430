#include "algorithm/scan_lines.hpp"

#include <cstring>

#include "algorithm/arguments.hpp"
#include "algorithm/kernel/chunk_scan.hpp"
#include "algorithm/kernel/tile_scan.hpp"
#include "core/fail.hpp"
#include "fusion/promotion.hpp"
#include "fusion/visit.hpp"
#include "ingot/creation.hpp"
#include "ingot/indexing.hpp"
#include "ingot/manipulation.hpp"
#include "parallel/step.hpp"

namespace ingot::detail::algorithm {

using namespace kernel::algorithm;

namespace {

/// Neighbouring lines that the CPU scans together.
constexpr int cpu_band = 1024;

/// The type that totals are kept in: one of the few that with_reducer() knows.
dtype accumulator_for(combine how, dtype type) {
  if (type == int64 || type >= uint64) return arithmetic_type(type);
  return type == uint32 && how >= combine::min ? int64 : int32;
}

template <class T, class Function>
void with_reducer_of(combine how, Function function) {
  namespace reducer = kernel::reducer;
  if (how <= combine::prod) {
    // Sums and products wrap, so one code serves both signs.
    using U = kernel::choose<kernel::same<T, kernel::u64>, kernel::i64, T>;
    if (how == combine::prod) return function(reducer::plain_prod<U>());
    return function(kernel::choose<kernel::same<T, float>, wide_sum, reducer::sum<U>>());
  }
  if constexpr (!kernel::is_complex<T>) {
    how == combine::min ? function(running_extreme<T, false>()) : function(running_extreme<T, true>());
  }
}

template <class Function>
void with_reducer(combine how, dtype accumulator, Function function) {
  kernel::visit(accumulator, [&]<class T, dtype Type>() {
    if constexpr (Type == int32 || Type == int64 || Type == uint64 || Type >= float32)
      with_reducer_of<T>(how, function);
  });
}

constant initial_of(const scan_job& job) {
  // A uint32 is summed in the bits of an int32.
  return encode("scan", job.initial, job.type == uint32 ? uint32 : accumulator_for(job.how, job.type));
}

/// The GPU's single pass, over x as one vector.
array scan_tiles(const array& x, const scan_job& job, restart when, std::int64_t row, const array* heads) {
  const dtype accumulator = accumulator_for(job.how, job.type);
  const array input = packed(x, result_type(x.dtype(), job.type) == job.type ? x.dtype() : job.type);
  array result = empty({x.size() + job.closing_total}, job.type, x.device());
  const std::int64_t tiles =
      divide_up(result.size(), scan_threads * scan_thread_bytes / itemsize(accumulator));

  step call("scan", x.device());
  tile_scan_arguments arguments{call.read<void>(input),
                                call.write<void>(result),
                                heads != nullptr ? call.read<kernel::u32>(*heads) : nullptr,
                                nullptr,
                                x.size(),
                                result.size(),
                                divisor::of(row),
                                {},
                                job.exclusive};
  std::memcpy(arguments.initial, initial_of(job).words, sizeof(arguments.initial));
  if (tiles > 1) {
    const std::int64_t slots = tiles + tiles / 31;
    arguments.board =
        call.write<kernel::u64>(zeros({slots * scan_words(itemsize(accumulator), when)}, uint64, x.device()));
  }
  call.launch(tile_scan_source(job.how, input.dtype(), job.type, when),
              {.blocks = tiles, .threads = scan_threads}, &arguments);
  return result;
}

/// Lines are cut only if there are too few to keep the device busy. The cut depends on the shape alone.
std::int64_t chunk_length_for(const dims& shape, std::int64_t bands, bool on_gpu) {
  const std::int64_t tasks = shape[0] * bands;
  if (tasks >= (on_gpu ? 1 << 15 : 64)) return shape[1];
  if (on_gpu) return std::max<std::int64_t>(32, shape[1] / ((1 << 17) / tasks));
  return std::max<std::int64_t>(256, (1 << 16) / std::min<std::int64_t>(shape[2], cpu_band));
}

/// Totals the chunks, scans the totals, and then scans each chunk.
array scan_chunks(const array& x, const scan_job& job) {
  const dtype accumulator = accumulator_for(job.how, job.type);
  const array input = packed(as_type(x, job.type), accumulator);
  const dims& shape = x.shape();
  const bool in_bands = !x.device().is_gpu() && shape[2] > 1;
  const std::int64_t bands = in_bands ? divide_up(shape[2], cpu_band) : shape[2];
  // Complex products are not rescaled as real ones are, so the CPU at least takes them in order.
  const bool whole_lines = job.how == combine::prod && is_complex(accumulator) && !x.device().is_gpu();
  const std::int64_t chunk_length =
      whole_lines ? shape[1] : chunk_length_for(shape, bands, x.device().is_gpu());
  const std::int64_t chunks = divide_up(shape[1], chunk_length);
  const std::int64_t tasks = shape[0] * chunks * bands;
  const std::int64_t grain = std::max<std::int64_t>(1, default_grain / (x.size() / tasks));

  const auto pass = [&](const array& output, const array* carries, bool totals_only) {
    with_reducer(job.how, accumulator, [&]<class Reducer>(Reducer) {
      using T = typename Reducer::value;
      step call(totals_only ? "scan totals" : "scan", x.device());
      chunked_lines<T> lines{call.read<T>(input),
                             call.write<T>(output),
                             carries != nullptr ? call.read<T>(*carries) : nullptr,
                             {},
                             shape[1],
                             shape[2],
                             chunk_length,
                             divisor::of(chunks),
                             divisor::of(bands),
                             job.exclusive,
                             totals_only};
      std::memcpy(&lines.initial, initial_of(job).words, sizeof(T));
      if (in_bands) return call.for_each(tasks, chunk_scan<Reducer, cpu_band>{lines}, grain);
      call.for_each(tasks, chunk_scan<Reducer, 1>{lines}, grain);
    });
    return output;
  };
  array carries;
  if (chunks > 1) {
    const array totals = pass(empty({shape[0], chunks, shape[2]}, accumulator, x.device()), nullptr, true);
    scan_job outer{job.how, accumulator, job.initial, true};
    if (accumulator == int32) outer.initial = static_cast<std::int32_t>(job.initial.integer());
    carries = scan_chunks(totals, outer);
  }
  return as_type(pass(empty(shape, accumulator, x.device()), chunks > 1 ? &carries : nullptr, false),
                 job.type);
}

}  // namespace

std::string tile_scan_source(combine how, dtype from, dtype to, restart when) {
  constexpr const char* operations[] = {"plain_sum", "plain_prod", "min", "max"};
  const std::string type =
      fmt::format("algorithm::tile_scan<reducer::{}<{}>, {}, {}, algorithm::restart({})>",
                  operations[static_cast<int>(how)], kernel::source_name(accumulator_for(how, to)),
                  kernel::source_name(from), kernel::source_name(to), static_cast<int>(when));
  return entry_point("algorithm/kernel/tile_scan.cuh", type, scan_resident_blocks);
}

scalar identity_of(combine how, dtype type) {
  if (how <= combine::prod) return how == combine::prod;
  const bool highest = how == combine::min;
  return kernel::visit(type, [&]<class T, dtype>() -> scalar {
    if constexpr (kernel::is_integer<T>)
      return highest ? kernel::highest_integer<T> : kernel::lowest_integer<T>;
    if (type == boolean) return highest;
    return highest ? inf : -inf;
  });
}

array scan_lines(const array& x, const scan_job& job) {
  const dims& shape = x.shape();
  const dims result_shape{shape[0], shape[1] + job.closing_total, shape[2]};
  if (x.size() == 0) return full(result_shape, job.initial, job.type, x.device());
  const bool in_tiles = x.device().is_gpu() && shape[2] == 1;
  if (in_tiles && shape[0] == 1) return reshape(scan_tiles(x, job, restart::never, 1, nullptr), result_shape);
  if (job.closing_total) {
    return scan_lines(pad(x, {{0, 0}, {0, 1}, {0, 0}}), {job.how, job.type, job.initial, true});
  }
  return in_tiles ? reshape(scan_tiles(x, job, restart::each_row, shape[1], nullptr), shape)
                  : scan_chunks(x, job);
}

array total_runs(const array& x, const array& heads, const array& bounds, combine how, dtype type) {
  if (x.device().is_gpu()) {
    const array running = scan_tiles(x, {how, type, identity_of(how, type)}, restart::at_flags, 1, &heads);
    return take(running, bounds(slice(1, none)) - 1, {.mode = index_mode::clip});
  }
  const dtype accumulator = accumulator_for(how, type);
  const array totals = empty({bounds.size() - 1}, accumulator, cpu);
  with_reducer(how, accumulator, [&]<class Reducer>(Reducer) {
    using T = typename Reducer::value;
    step call("total runs", cpu);
    const run_totals<Reducer> body{call.read<T>(packed(x, accumulator)), call.read<kernel::i64>(bounds),
                                   call.write<T>(totals)};
    call.for_each(totals.size(), body, divide_up(default_grain, x.size() / totals.size()));
  });
  return as_type(totals, type);
}

}  // namespace ingot::detail::algorithm
