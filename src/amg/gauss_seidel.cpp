#include <vector>

#include "amg/classical/graph.hpp"
#include "amg/colouring.hpp"
#include "amg/kernel/colours.hpp"
#include "amg/smoother.hpp"
#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/reduction.hpp"
#include "ingot/sparse/arithmetic.hpp"

// x[i] += weight (b - a x)[i] / a[i, i], for one colour after another. For a positive definite matrix it
// converges with any weight between 0 and 2.
namespace ingot::detail::amg {
namespace {

using kernel::i32;

class gauss_seidel final : public relaxation {
 public:
  gauss_seidel(const csr& a, double weight, bool is_symmetric)
      : a_(a),
        weights_(eval(weight / ingot::sparse::diagonal(sparse::matrix_of(a)))),
        is_symmetric_(is_symmetric) {
    const array colours = colouring(a);
    const sparse::grouping by_colour = sparse::group_by(colours, max(colours).item<i32>() + 1, colours);
    points_ = by_colour.order;
    starts_ = by_colour.offsets.to_vector<i32>();
  }

  array relax(const array& b, std::optional<array> x, leg way) const override {
    array result = x ? *std::move(x) : zeros_like(b);
    sparse::with_value(a_.type(), [&]<class T>(T) {
      step call("Gauss-Seidel", a_.where());
      const kernel::classical::relax_colour<T> all{read_graph(call, a_),   call.read<T>(a_.values),
                                                   call.read<T>(weights_), call.read<T>(b),
                                                   call.write<T>(result),  call.read<i32>(points_)};
      const auto relax_colour = [&](std::size_t colour) {
        auto some = all;
        some.points += starts_[colour];
        call.for_each(starts_[colour + 1] - starts_[colour], some, row_grain(a_));
      };
      const std::size_t colours = starts_.size() - 1;
      if (is_symmetric_ || way == leg::down) {
        for (std::size_t k = 0; k < colours; ++k) relax_colour(k);
      }
      if (is_symmetric_ || way == leg::up) {
        for (std::size_t k = colours; k > 0; --k) relax_colour(k - 1);
      }
    });
    return result;
  }

 private:
  csr a_;
  array weights_;
  bool is_symmetric_;
  /// In the order of their colours, and where each colour starts.
  array points_;
  std::vector<i32> starts_;
};

}  // namespace

relaxation_ptr make_gauss_seidel(const level_matrix& level, const amg_options& options) {
  return std::make_unique<gauss_seidel>(level.a, options.weight.value_or(1),
                                        options.smoother == ingot::sparse::smoother::symmetric_gauss_seidel);
}

}  // namespace ingot::detail::amg
