#include "linalg/status.hpp"

#include "core/fail.hpp"
#include "core/queue.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"

namespace ingot::detail::dense {
namespace {

std::string name_of_item(std::int64_t item, dims batch) {
  if (batch.empty()) return "the matrix";
  if (batch.size() == 1) return fmt::format("item {}", item);
  for (int axis = batch.size() - 1; axis >= 0; --axis) {
    const std::int64_t length = batch[axis];
    batch[axis] = item % length;
    item /= length;
  }
  return fmt::format("item {}", batch);
}

}  // namespace

bool all_succeeded(std::string_view operation, const array& codes) {
  if (codes.size() == 0) return true;
  refuse_if_recording(operation, "it waits for the device to check for failure; pass the option `status`");
  return (codes.size() == 1 ? codes : any(codes)).item<int>() == 0;
}

void settle_status(std::string_view operation, const array& codes, const dims& batch, array* status,
                   breakdown meaning) {
  if (status != nullptr) {
    *status = reshape(codes, batch);
    return;
  }
  if (all_succeeded(operation, codes)) return;

  const array flat = reshape(codes, {-1});
  const auto item = argmax(flat != 0).item<std::int64_t>();
  const int code = flat(item).item<int>();
  const std::string name = name_of_item(item, batch);
  switch (code) {
    case linalg::not_converged:
      fail<convergence_error>(operation, "the iteration did not converge for {}", name);
    case linalg::not_finite: fail<value_error>(operation, "{} holds an infinity or a NaN", name);
    case linalg::inaccurate: fail<convergence_error>(operation, "no accurate result was found for {}", name);
    default:
      if (meaning == breakdown::zero_pivot)
        fail<singular_error>(operation, "{} is singular: pivot {} is zero", name, code);
      fail<singular_error>(operation,
                           "{} is not positive definite: its leading minor of order {} is not positive", name,
                           code);
  }
}

}  // namespace ingot::detail::dense
