#include "iterative/run.hpp"

#include "direct/measure.hpp"
#include "fusion/arguments.hpp"
#include "fusion/evaluate.hpp"
#include "fusion/ops.hpp"
#include "ingot/eval.hpp"
#include "ingot/memory.hpp"
#include "iterative/kernel/product.hpp"
#include "sparse/product/rows.hpp"

namespace ingot::detail::iterative {
namespace {

using sparse::with_value;

struct run_state {
  krylov::progress progress;
  /// One that never stops.
  krylov::progress epilogue;
  kernel::u32 ended;
};

/// The GPU writes it straight into the host's memory, so that no copy comes between its kernels.
array make_log(device where) {
  const dims shape{run::log_length * sizeof(krylov::log_entry)};
  return where.is_gpu() ? empty_pinned(shape, uint8) : empty(shape, uint8, cpu);
}

}  // namespace

scalar_store::scalar_store(std::int64_t bytes, device where)
    : memory_(zeros({divide_up(bytes, 8)}, float64, where)),
      first_(address_for_write(memory_, current_queue(where))) {}

run::run(const system& equations, double first_residual, double target, int patience)
    : equations(equations),
      tiles_(divide_up(equations.a.rows, krylov::tile_length)),
      processors_(where().is_gpu() ? multiprocessors(where()) : 0),
      state_(sizeof(run_state), where()),
      partials_(
          empty({where().is_gpu() ? std::min(tiles_, krylov::most_resident_blocks * processors_) : tiles_,
                 krylov::most_sums},
                float64, where())),
      log_(make_log(where())),
      first_partial_(address_for_write(partials_, current_queue(where()))),
      entries_(static_cast<krylov::log_entry*>(address_for_write(log_, current_queue(where())))),
      ended_(&state_.as<run_state>()->ended),
      control_{.state = &state_.as<run_state>()->progress,
               .entry = entries_,
               .iteration = 0,
               .patience = patience,
               .first_residual = first_residual,
               .target = target,
               .rounding = direct::epsilon_for(equations.type)} {}

void run::enter(int iteration) {
  control_.iteration = iteration;
  control_.entry = entries_ + iteration % log_length;
}

void run::enter_epilogue() { control_.state = &state_.as<run_state>()->epilogue; }

array run::zero() const { return eval(zeros({equations.a.rows}, equations.type, where())); }

array run::precondition(const array& x) const {
  return is_plain() ? x : packed(equations.preconditioner->apply(x), equations.type);
}

array run::multiply(const array& x) const { return packed(equations.a.apply(x), equations.type); }

product_with_inner run::multiply(const array& x, const array& w) const {
  if (equations.plan == nullptr) {
    const array y = multiply(x);
    return {y, inner(w, y)};
  }
  const array y = blank();
  step call("product and inner product", where());
  return {y, with_value(equations.type, [&]<class X>(X) {
            return sparse::multiply_rows<X>(call, *equations.plan, call.read<X>(x),
                                            krylov::product_and_inner<X>{call.read<X>(w), call.write<X>(y)});
          })};
}

array run::inner(const array& a, const array& b) const {
  array result = empty({}, direct::double_type(equations.type), where());
  step call("inner product", where());
  with_value(equations.type, [&]<class X>(X) {
    sweep(call, krylov::inner_product<X>{
                    {}, call.read<X>(a), call.read<X>(b), call.write<krylov::wide<X>>(result)});
  });
  return result;
}

void run::subtract(const array& out, const array* base, std::span<const array> vectors, const void* factors,
                   double* squared_norm) const {
  with_value(equations.type, [&]<class X>(X) {
    for (std::size_t first = 0; first < vectors.size(); first += krylov::group_size) {
      const array* from = first == 0 ? base : &out;
      step call("subtract vectors", where());
      sweep(call, krylov::subtract_group<X>{{},
                                            from == nullptr ? nullptr : call.read<X>(*from),
                                            {read_group<X>(call, vectors.subspan(first))},
                                            static_cast<const krylov::wide<X>*>(factors) + first,
                                            call.write<X>(out),
                                            squared_norm});
    }
  });
}

void run::find_omega(const array& t, const array& r, double least_cosine, void* omega) const {
  with_value(equations.type, [&]<class X>(X) {
    step call("shortest residual", where());
    sweep(call,
          krylov::shortest_residual<X>{
              {}, call.read<X>(t), call.read<X>(r), least_cosine, static_cast<krylov::wide<X>*>(omega)});
  });
}

array before_cast(const array& x) {
  const dtype single = direct::single_type(x.dtype());
  std::optional<array> source;
  {
    const graph_lock lock;
    const node& cast = node_of(x);
    if (!cast.is_view() && cast.state == node_state::pending && cast.formula.op == opcode::convert) {
      node* from = cast.formula.operands[0].source;
      if (from != nullptr && from->type == single && from->shape == cast.shape) source.emplace(share(*from));
    }
  }
  return source && single != x.dtype() && source->is_contiguous() ? *source : x;
}

}  // namespace ingot::detail::iterative
