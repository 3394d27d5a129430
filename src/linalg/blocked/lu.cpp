#include "linalg/blocked/lu.hpp"

#include <algorithm>

#include "blas/hopper/split_product.hpp"
#include "blas/routine/arguments.hpp"
#include "core/fail.hpp"
#include "core/gpu_runtime.hpp"
#include "fusion/visit.hpp"
#include "ingot/blas.hpp"
#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/views.hpp"
#include "linalg/kernel/blocked_arguments.hpp"
#include "parallel/step.hpp"

// Right-looking LU with partial pivoting. Finding pivots is a long chain of short steps, so the next panel is
// factored on a second stream while the rest of the matrix is updated. A panel has memory of its own, which
// is what lets the two streams run side by side, and is column-major, while the matrix is row-major: each has
// the order that its kernels read best.
namespace ingot::detail::dense {
namespace {

namespace blocked = kernel::blocked;

/// For the products of a panel, beside those that its leaves take.
constexpr int spare_multiprocessors = 12;

int leaf_blocks(std::int64_t rows, dtype type) {
  // Enough for the exchanges in the rest of the panel.
  constexpr std::int64_t fewest = 8;
  return static_cast<int>(std::max(fewest, divide_up(rows, std::int64_t{blocked::leaf_threads} *
                                                               blocked::rows_per_thread(itemsize(type)))));
}

/// The exchanges of these pivots, in x's other columns. x starts at the first pivot's row.
blocked::exchanges exchanges_in(step& call, const array& x, band own_columns, const array& pivots,
                                std::int64_t first_row) {
  return {call.write<void>(x),
          x.strides()[0],
          x.strides()[1],
          static_cast<int>(x.shape(1)),
          static_cast<int>(own_columns.first),
          call.write<std::int32_t>(pivots) + first_row,
          static_cast<int>(first_row),
          static_cast<int>(own_columns.count)};
}

void solve_with_unit_lower(const array& lower, const array& b) {
  blas::trsm(1, lower, b, {.unit_diagonal = true});
}

class factorisation {
 public:
  factorisation(const array& a, const array& pivots, const array& code)
      : a_(a),
        pivots_(pivots),
        code_(code),
        rows_(a.shape(0)),
        leaf_width_(blocked::leaf_width(itemsize(a.dtype()))),
        mail_(eval(
            zeros({leaf_width_, leaf_blocks(rows_, a.dtype()), blocked::letter_words(itemsize(a.dtype()))},
                  uint64, a.device()))),
        leaf_source_(leaf_source(a.dtype())),
        exchange_source_(exchange_source(a.dtype())) {
    code_.assign(0);
  }

  void run() {
    const device gpu = a_.device();
    const bool looks_ahead = current_queue(gpu).recording == nullptr;
    const stream side = looks_ahead ? urgent_stream(gpu) : current_stream(gpu);
    const std::int64_t columns = a_.shape(1);
    const std::int64_t order = std::min(rows_, columns);
    const std::int64_t width = blocked::panel_width;
    const auto panel_at = [&](std::int64_t first) { return band{first, std::min(width, order - first)}; };
    const auto from = [&](std::int64_t first, std::int64_t end) { return band{first, end - first}; };
    const auto factor_aside = [&](const array& panel, std::int64_t first) {
      const stream_scope scope(side);
      factor_columns(panel, first, {0, panel.shape(1)});
    };

    // The height is padded so that columns stay aligned.
    const dims buffer_shape{width, divide_up(rows_, 32) * 32};
    const array buffers[] = {transpose(empty(buffer_shape, a_.dtype(), gpu)),
                             transpose(empty(buffer_shape, a_.dtype(), gpu))};
    const auto copy_of = [&](band own) {
      array panel = block_of(buffers[own.first / width % 2], {0, rows_ - own.first}, {0, own.count});
      return panel.assign(block_of(a_, from(own.first, rows_), own));
    };

    array panel = copy_of(panel_at(0));
    factor_aside(panel, 0);
    for (std::int64_t first = 0; first < order; first += width) {
      const band own = panel_at(first);
      const band below = from(first + own.count, rows_);
      const band next = panel_at(below.first);
      const band rest = from(next.first + next.count, columns);
      block_of(a_, from(first, rows_), own).assign(panel);
      exchange_outside(own);
      solve_with_unit_lower(block_of(a_, own, own), block_of(a_, own, from(below.first, columns)));
      if (next.count == 0) break;
      const array lower = block_of(a_, below, own);
      panel = copy_of(next);
      blas::gemm(-1, lower, block_of(a_, own, next), 1, panel);
      // A stream waits for all that the other has been given so far, so the long update must be issued last.
      factor_aside(panel, next.first);
      const spared_multiprocessors room(
          looks_ahead ? leaf_blocks(below.count, a_.dtype()) + spare_multiprocessors : 0);
      blas::gemm(-1, lower, block_of(a_, own, rest), 1, block_of(a_, below, rest));
    }
  }

 private:
  /// Factors these columns of a panel whose first row and column are `corner` in the matrix.
  void factor_columns(const array& panel, std::int64_t corner, band columns) {
    if (columns.count <= leaf_width_) return factor_leaf(panel, corner, columns);
    const band left{columns.first, divide_up(columns.count, 2 * leaf_width_) * leaf_width_};
    const band right{left.first + left.count, columns.count - left.count};
    const band below{right.first, panel.shape(0) - right.first};
    factor_columns(panel, corner, left);
    const array upper = block_of(panel, left, right);
    solve_with_unit_lower(block_of(panel, left, left), upper);
    blas::gemm(-1, block_of(panel, below, left), upper, 1, block_of(panel, below, right));
    factor_columns(panel, corner, right);
  }

  void factor_leaf(const array& panel, std::int64_t corner, band columns) {
    const array rows = rows_of(panel, {columns.first, panel.shape(0) - columns.first});
    step call("eliminate columns", a_.device());
    const blocked::leaf work{exchanges_in(call, rows, columns, pivots_, corner + columns.first),
                             static_cast<int>(rows.shape(0)), call.write<kernel::u64>(mail_), ++leaves_,
                             call.write<std::int32_t>(code_)};
    call.launch(
        leaf_source_,
        {.blocks = leaf_blocks(work.rows, a_.dtype()), .threads = blocked::leaf_threads, .cooperative = true},
        &work);
  }

  void exchange_outside(band own) {
    step call("exchange rows", a_.device());
    const blocked::exchanges work =
        exchanges_in(call, rows_of(a_, {own.first, rows_ - own.first}), own, pivots_, own.first);
    call.launch(exchange_source_,
                {.blocks = multiprocessors(a_.device()), .threads = blocked::exchange_threads}, &work);
  }

  array a_;
  array pivots_;
  array code_;
  std::int64_t rows_;
  std::int64_t leaf_width_;
  array mail_;
  std::string leaf_source_;
  std::string exchange_source_;
  std::uint32_t leaves_ = 0;
};

}  // namespace

bool suits_blocked_lu(const array& a, dtype type) {
  const std::int64_t rows = a.shape(-2);
  return a.device().is_gpu() && std::min(rows, a.shape(-1)) >= 1024 && std::max(rows, a.shape(-1)) >= 1536 &&
         rows < (1 << blocked::place_bits) - 1 && leaf_blocks(rows, type) <= multiprocessors(a.device());
}

void blocked_lu(const array& a, const array& pivots, const array& code) {
  factorisation(a, pivots, code).run();
}

std::string leaf_source(dtype type) {
  return entry_point("linalg/kernel/blocked_leaf.cuh",
                     fmt::format("blocked::leaf_elimination<{}>", kernel::source_name(type)), 1);
}

std::string exchange_source(dtype type) {
  return entry_point("linalg/kernel/blocked_exchange.cuh",
                     fmt::format("blocked::panel_exchanges<{}>", kernel::source_name(type)), 1);
}

}  // namespace ingot::detail::dense
