#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "blas/cpu/loops.hpp"
#include "blas/cuda/tiled.hpp"
#include "blas/product.hpp"
#include "parallel/threads.hpp"

// Lists of products. The small ones share a launch on a GPU, and the threads on the CPU.
namespace ingot::detail {
namespace {

/// Fewer launches cost less than uploading their table.
constexpr std::size_t shortest_list = 6;

/// Whether it would gain little from having the device to itself, and would not outlast the others.
bool is_small(const product_call& call) {
  if (call.method.split_k > 1) return false;
  if (!call.stream->where.is_gpu())
    return std::max({call.m, call.n, call.k}) <= 128 && call.multiplications() <= 0x1p21;
  return call.multiplications() <= 0x1p25 && call.k <= 2048 &&
         call.method.algorithm != product_algorithm::tensor_cores;
}

void multiply_on_threads(const std::vector<product_call>& calls) {
  constexpr double multiplications_per_step = 16;
  double steps = 0;
  for (const product_call& call : calls) steps += call.multiplications() / multiplications_per_step;
  const auto grain = static_cast<std::int64_t>(default_grain * static_cast<double>(calls.size()) / steps);
  for_ranges(std::ssize(calls), grain + 1, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t i = first; i < end; ++i) host::multiply_by_loops(calls[i]);
  });
}

}  // namespace

void multiply_each(std::span<product> list) {
  // The list keeps their arrays alive.
  std::map<std::tuple<queue*, dtype, dtype>, std::vector<product_call>> alike;
  for (product& each : list) {
    if (!prepare(each)) continue;
    const std::optional<product_call> call = list.size() >= shortest_list ? call_of(each) : std::nullopt;
    if (call && is_small(*call)) {
      std::vector<product_call>& calls = alike[{call->stream, call->input, call->output}];
      if (alike.size() == 1) calls.reserve(list.size());
      calls.push_back(*call);
    } else {
      multiply_prepared(each);
    }
  }
  for (const auto& [kind, calls] : alike) {
    if (!calls.front().stream->where.is_gpu()) {
      multiply_on_threads(calls);
    } else if (calls.size() >= shortest_list) {
      multiply_listed(calls);
    } else {
      for (const product_call& call : calls) multiply_tiled(call);
    }
  }
}

}  // namespace ingot::detail
