#include <optional>

#include "blas/routine/arguments.hpp"
#include "blas/routine/call.hpp"
#include "core/fail.hpp"
#include "fusion/arguments.hpp"
#include "ingot/creation.hpp"
#include "ingot/linalg/solve.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"
#include "linalg/kernel/factor_staircase.hpp"
#include "linalg/status.hpp"
#include "parallel/step.hpp"

namespace ingot::detail::dense {
namespace {

constexpr const char* operation = "solve_tridiagonal";

/// Each has one batch axis, and all have one type.
struct tridiagonal_work {
  array lower;
  array diagonal;
  array upper;
  array b;
  array x;

  std::int64_t order() const { return x.shape(1); }
  std::int64_t systems() const { return x.shape(0) * x.shape(2); }

  template <class T>
  kernel::dense::tridiagonal_systems<T> bound_to(step& call) const {
    using line = typename kernel::dense::tridiagonal_systems<T>::line;
    const auto read = [&](const array& y) { return line{call.read<T>(y), y.strides()[0], y.strides()[1]}; };
    return {read(lower),    read(diagonal),   read(upper), read(b),
            b.strides()[2], call.write<T>(x), order(),     x.shape(2)};
  }
};

/// Whether a thread for each system would leave most of a GPU idle for long.
bool suits_reduction(const tridiagonal_work& work) {
  constexpr std::int64_t min_order = 128;
  constexpr std::int64_t systems_that_fill = 8192;
  return work.x.device().is_gpu() && work.order() >= min_order && work.systems() < systems_that_fill;
}

/// Finds the pairs between `count` stairs of each system, which are the matrices' own if `stairs` is null.
template <class T>
void reduce_and_expand(const tridiagonal_work& work, const array& doubts, const array* stairs,
                       std::int64_t count, std::int64_t span) {
  using kernel::dense::stair;
  using kernel::dense::staircase_level;
  constexpr int group = staircase_level<T, false>::group;
  const std::int64_t groups = divide_up(count, group);
  const auto run = [&]<bool Expands>(const array* joined) {
    step call(Expands ? "expand tridiagonal systems" : "reduce tridiagonal systems", doubts.device());
    call.for_each_on_gpu(
        work.systems() * groups,
        staircase_level<T, Expands>{work.bound_to<T>(call),
                                    stairs == nullptr ? nullptr : call.read<stair<T>>(*stairs),
                                    joined == nullptr ? nullptr : call.write<stair<T>>(*joined),
                                    call.write<kernel::i32>(doubts), count, groups, span});
  };
  if (groups > 1) {
    const array joined = empty({work.systems(), groups, sizeof(stair<T>)}, uint8, doubts.device());
    run.template operator()<false>(&joined);
    reduce_and_expand<T>(work, doubts, &joined, groups, span * group);
  }
  run.template operator()<true>(nullptr);
}

template <class T>
void solve_all(const tridiagonal_work& work, const array& codes) {
  const device where = codes.device();
  std::optional<array> doubts;
  if (suits_reduction(work)) {
    doubts = zeros({work.systems()}, int32, where);
    reduce_and_expand<T>(work, *doubts, nullptr, divide_up(work.order(), 2), 1);
  }
  step call("sweep tridiagonal systems", where);
  using sweep = kernel::dense::tridiagonal_sweep<T>;
  sweep body{work.bound_to<T>(call), call.write<kernel::i32>(codes),
             doubts ? call.read<kernel::i32>(*doubts) : nullptr, nullptr, work.systems()};
  const std::int64_t kept = sweep::kept_per_row * work.order();
  // On the CPU, each piece of the batch has scratch for one system.
  const std::int64_t pieces =
      call.on_gpu()
          ? body.count
          : std::min({body.count, std::int64_t{cpu_threads()}, divide_up(body.count * kept, default_grain)});
  body.scratch = call.write<T>(empty({pieces, kept}, work.x.dtype(), where));
  if (call.on_gpu()) return call.for_each_on_gpu(body.count, body);
  const auto solve_piece = [=](std::int64_t piece) {
    for (std::int64_t i = piece * body.count / pieces; i < (piece + 1) * body.count / pieces; ++i)
      body.finish(i, body.scratch + piece * kept, 1);
  };
  call.for_each_on_cpu(pieces, solve_piece, 1);
}

}  // namespace
}  // namespace ingot::detail::dense

namespace ingot::linalg {

using namespace detail;
using namespace detail::dense;

array solve_tridiagonal(const array& lower, const array& diagonal, const array& upper, const array& b,
                        const solve_options& options) {
  require_rank(operation, "diagonal", diagonal, 1);
  const std::int64_t n = diagonal.shape(-1);
  const std::int64_t beside = std::max<std::int64_t>(n - 1, 0);
  dims batch = leading_axes(diagonal.shape(), 1);
  dtype type = result_type(diagonal.dtype(), b.dtype());
  for (const array* side : {&lower, &upper}) {
    require_same_device(operation, diagonal.device(), side->device());
    if (side->ndim() == 0 || side->shape(-1) != beside) {
      fail<shape_error>(operation, "a diagonal of length {} needs {} entries on each side, not shape {}", n,
                        beside, side->shape());
    }
    batch = broadcast(operation, batch, leading_axes(side->shape(), 1));
    type = result_type(type, side->dtype());
  }
  type = solver_type(type);
  const right_side side(operation, batch, n, diagonal.device(), b);
  batch = batch_shape(side.matrices());

  const array x = empty(side.matrices().shape(), type, b.device());
  const array codes = (x.size() == 0 ? zeros : empty)(batch, int32, b.device());
  if (x.size() > 0) {
    const auto lines = [&](const array& y) {
      return reshape(broadcast_to(as_type(y, type), batched(batch, {y.shape(-1)})),
                     {codes.size(), y.shape(-1)});
    };
    const tridiagonal_work work{lines(lower), lines(diagonal), lines(upper),
                                as_batch(as_type(side.matrices(), type)), as_batch(x)};
    visit_blas_type(type, [&]<class T>() { solve_all<T>(work, codes); });
  }
  settle_status(operation, codes, batch, options.status);
  return side.shaped(x);
}

}  // namespace ingot::linalg
