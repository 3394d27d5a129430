#include "tensor/schedule.hpp"

#include <cmath>

#include "blas/product.hpp"
#include "tensor/route.hpp"
#include "tensor/tree.hpp"

namespace ingot::detail::tensor {
namespace {

/// Fusion takes two pending products of so many arrays into one kernel.
constexpr int most_deferred_factors = 4;

struct tensor_state {
  placement where;
  dtype type;
  /// Whether `where` is still only a guess.
  bool is_free;
  /// The step that reads it.
  int reader = -1;
  /// The workspace that it keeps alive.
  double bytes = 0;
  /// How many arrays it is the pending product of.
  int factors = 1;
};

/// The labels in a stable order by their ranks.
template <class Rank>
dims ranked(const dims& labels, int ranks, Rank rank_of) {
  dims ordered;
  for (int rank = 0; rank < ranks; ++rank) {
    for (const std::int64_t label : labels) {
      if (rank_of(label) == rank) ordered.push_back(label);
    }
  }
  return ordered;
}

class scheduler {
 public:
  scheduler(const network& whole, const std::vector<pairing>& order, const setting& given)
      : whole_(whole), order_(order), given_(given) {
    for (std::size_t i = 0; i < given.operands.size(); ++i)
      tensors_.push_back(
          {placement::of(whole.operands[i], given.operands[i].strides), given.operands[i].type, false});
    for (int step = 0; step < std::ssize(order); ++step) {
      tensors_.push_back({placement::dense(whole, order[step].labels), given.sums, true});
      tensors_[order[step].left].reader = step;
      if (order[step].right) tensors_[*order[step].right].reader = step;
    }
    tensors_.back() = {placement::of(whole.result, given.result.strides), given.result.type, false};
  }

  schedule run() {
    for (int step = 0; step < std::ssize(order_); ++step) {
      if (at(step, side_c).is_free) choose_layout(step);
      add(step);
    }
    return std::move(made_);
  }

 private:
  tensor_state& at(int step, side tensor) {
    if (tensor == side_c) return tensors_[given_.operands.size() + step];
    if (tensor == side_a) return tensors_[order_[step].left];
    const std::optional<int>& right = order_[step].right;
    return right ? tensors_[*right] : absent_;
  }

  /// Narrow operands are read as they are, if a product of them can give the sums' type.
  dtype input_type(int step) {
    const dtype type = at(step, side_a).type;
    const bool widens = accumulator_type(type) == given_.sums || product_type(type, type) == given_.sums;
    return widens && at(step, side_b).type == type ? type : given_.sums;
  }

  step_problem problem_of(int step) {
    step_problem problem{{}, {}, input_type(step), given_.where.is_gpu(), given_.options};
    for (const side tensor : all_sides) {
      const tensor_state& state = at(step, tensor);
      problem.reads_deferred |= state.factors > 1;
      const bool suits = state.type == problem.type || (tensor == side_c && state.type == given_.sums);
      problem.stagings[tensor] = !suits          ? staging::required
                                 : state.is_free ? staging::free
                                                 : staging::optional;
      for (int i = 0; i < state.where.labels.size(); ++i) {
        const std::int64_t label = state.where.labels[i];
        auto axis = std::ranges::find(problem.axes, label, &step_axis::label);
        if (axis == problem.axes.end())
          axis = problem.axes.insert(axis, {label, whole_.lengths[label], {}, {}});
        axis->add_to(tensor, state.where.strides[i]);
      }
    }
    return problem;
  }

  /// The result's labels in the order of the larger operand's, then the other's.
  dims inherited_layout(int step) {
    const dims* sources[] = {&at(step, side_a).where.labels, &at(step, side_b).where.labels};
    if (whole_.size_of(*sources[0]) < whole_.size_of(*sources[1])) std::swap(sources[0], sources[1]);
    dims labels;
    for (const dims* source : sources) {
      for (const std::int64_t label : *source) {
        if (contains(order_[step].labels, label) && !contains(labels, label)) labels.push_back(label);
      }
    }
    return labels;
  }

  /// Layouts that a step can write, bent so that the labels that its reader sums lie together: outermost,
  /// innermost, or where the rows meet the columns.
  std::vector<dims> compromises(int step, const dims& natural) {
    const dims& outliving = order_[at(step, side_c).reader].labels;
    const auto is_summed = [&](std::int64_t label) { return !contains(outliving, label); };
    std::vector<dims> layouts;
    for (const side outer : {side_a, side_b}) {
      const auto group = [&](std::int64_t label) {
        if (!contains(at(step, outer).where.labels, label)) return 2;
        return contains(at(step, outer == side_a ? side_b : side_a).where.labels, label) ? 0 : 1;
      };
      const dims grouped = ranked(natural, 3, group);
      layouts.push_back(grouped);
      layouts.push_back(ranked(grouped, 2, is_summed));
      layouts.push_back(ranked(grouped, 2, [&](std::int64_t label) { return !is_summed(label); }));
      layouts.push_back(
          ranked(grouped, 3, [&](std::int64_t label) { return is_summed(label) ? 1 : group(label) & 2; }));
    }
    return layouts;
  }

  /// Gives a step's result the layout in which it and the step that reads it are quickest together.
  void choose_layout(int step) {
    tensor_state& result = at(step, side_c);
    const auto wish_of = [&](int user, side tensor) {
      const route ideal = choose_route(problem_of(user));
      if (ideal.staged[tensor]) result.where = placement::dense(whole_, *ideal.staged[tensor]);
      return std::pair(result.where.labels, ideal.seconds);
    };
    result.where = placement::dense(whole_, inherited_layout(step));
    const auto [natural, writing] = wish_of(step, side_c);
    const auto [wanted, reading] =
        wish_of(result.reader, &at(result.reader, side_a) == &result ? side_a : side_b);

    result.is_free = false;
    std::vector<dims> layouts = compromises(step, natural);
    layouts.insert(layouts.begin(), {natural, wanted});
    placement best = result.where;
    double least = HUGE_VAL;
    for (auto layout = layouts.begin(); layout != layouts.end() && least > 1.01 * (writing + reading);
         ++layout) {
      if (std::find(layouts.begin(), layout, *layout) != layout) continue;
      result.where = placement::dense(whole_, *layout);
      const double seconds =
          choose_route(problem_of(step)).seconds + choose_route(problem_of(result.reader)).seconds;
      if (seconds >= least) continue;
      least = seconds;
      best = result.where;
    }
    result.where = best;
  }

  /// The fused route's axes are the result's, and then those that it sums.
  view_form view_for(const route& way, const placement& where, side tensor, const step_problem& problem,
                     const dims& kept) const {
    if (way.kind == einsum_route::matrix_product) {
      return where.view(
          whole_, way.batch,
          {tensor == side_b ? &way.depth : &way.rows, tensor == side_a ? &way.depth : &way.columns});
    }
    if (way.kind == einsum_route::direct || tensor == side_c) return where.view(whole_, where.labels);
    dims labels = kept;
    for (const step_axis& axis : problem.axes) {
      if (!axis.is_in(side_c)) labels.push_back(axis.label);
    }
    return where.view(whole_, labels);
  }

  void add(int step) {
    const step_problem problem = problem_of(step);
    const route way = choose_route(problem);
    const placement& result = at(step, side_c).where;
    const double size = whole_.size_of(result.labels);
    const double volume = size_of(problem.axes);
    const pairing& pair = order_[step];
    const double flops = pair.right ? flops_of(volume, size) : volume - size;
    scheduled_step made{{pair.left, pair.right, way.kind, flops, std::llround(size), 0}, problem.type};
    made.shape = result.view(whole_, result.labels).shape;

    double copy_bytes = 0;
    for (const side tensor : all_sides) {
      placement where = at(step, tensor).where;
      if (const std::optional<dims>& labels = way.staged[tensor]) {
        made.uses[tensor].staged = where.view(whole_, *labels);
        where = placement::dense(whole_, *labels);
        copy_bytes += whole_.size_of(*labels) * itemsize(tensor == side_c ? given_.sums : problem.type);
        ++made.summary.copies;
      }
      made.uses[tensor].view = view_for(way, where, tensor, problem, result.labels);
    }
    made.direct = way.thin;
    made.deferred = volume == size && can_defer(step);
    account(step, made, copy_bytes);
    made_.steps.push_back(std::move(made));
  }

  bool can_defer(int step) {
    const int reader = at(step, side_c).reader;
    return reader >= 0 && at(step, side_a).factors + at(step, side_b).factors <= most_deferred_factors &&
           !has_matrices(problem_of(reader));
  }

  void account(int step, const scheduled_step& made, double copy_bytes) {
    tensor_state& result = at(step, side_c);
    const double read_bytes = at(step, side_a).bytes + at(step, side_b).bytes;
    if (made.deferred) {
      result.bytes = read_bytes;
      result.factors = at(step, side_a).factors + at(step, side_b).factors;
      return;
    }
    // A fused sum is stored before it is rounded to the result's type.
    if (result.reader >= 0 || (made.summary.route == einsum_route::fused && result.type != given_.sums))
      result.bytes = static_cast<double>(made.summary.elements) * itemsize(given_.sums);
    made_.workspace_bytes = std::max(made_.workspace_bytes, live_bytes_ + result.bytes + copy_bytes);
    live_bytes_ += result.bytes - read_bytes;
  }

  const network& whole_;
  const std::vector<pairing>& order_;
  const setting& given_;
  std::vector<tensor_state> tensors_;
  /// Stands for the second operand of a step that has one.
  tensor_state absent_{{}, given_.sums, false};
  double live_bytes_ = 0;
  schedule made_;
};

}  // namespace

schedule make_schedule(const network& whole, const std::vector<pairing>& order, const setting& given) {
  return scheduler(whole, order, given).run();
}

}  // namespace ingot::detail::tensor
