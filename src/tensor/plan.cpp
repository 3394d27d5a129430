#include "tensor/plan.hpp"

#include <mutex>
#include <string>
#include <unordered_map>

#include "blas/product.hpp"
#include "core/caches.hpp"
#include "core/fail.hpp"
#include "core/immortal.hpp"
#include "core/node.hpp"
#include "core/shape.hpp"
#include "core/spin_lock.hpp"
#include "fusion/promotion.hpp"

namespace ingot::detail::tensor {
namespace {

/// The cache starts afresh when its plans have so many operands in all, or their keys so many bytes.
constexpr std::size_t most_cached_operands = 4096;
constexpr std::size_t most_cached_text = 1 << 20;

/// Starting from the highest kind makes the answer the same in any order.
dtype common_type_of(std::span<const array> operands) {
  dtype common = std::ranges::max(operands, {}, &array::dtype).dtype();
  for (const array& x : operands) common = result_type(common, x.dtype());
  return common;
}

/// Integers wrap, so a narrow result needs no wider sums.
dtype sums_type(dtype common, dtype result) {
  return is_integer(result) ? result : accumulator_type(result_type(common, result));
}

setting setting_of(std::string_view operation, std::span<const array> operands,
                   const einsum_options& options) {
  if (options.minimize > einsum_goal::memory) fail<value_error>(operation, "there is no such goal");
  check_method(operation, options.method);
  const dtype common = common_type_of(operands);
  const dtype type = options.dtype.value_or(operands.size() > 1 ? product_type(common, common) : common);
  check_writable_as(operation, common, type);
  setting given{{}, {type, {}}, sums_type(common, type), operands[0].device(), options};
  for (const array& x : operands) {
    require_same_device(operation, given.where, x.device());
    given.operands.push_back({x.dtype(), x.strides()});
  }
  return given;
}

class plan_cache {
 public:
  plan_cache() {
    on_clear_caches([] { immortal<plan_cache>().clear(); });
  }

  std::shared_ptr<const plan> find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto found = plans_.find(key);
    return found == plans_.end() ? nullptr : found->second;
  }

  void add(std::string key, const std::shared_ptr<const plan>& made) {
    table evicted;
    const std::lock_guard lock(mutex_);
    const std::size_t count = made->given.operands.size();
    if (operands_ + count > most_cached_operands || text_ + key.size() > most_cached_text) take_all(evicted);
    operands_ += count;
    text_ += key.size();
    plans_.emplace(std::move(key), made);
  }

  void clear() {
    table evicted;
    const std::lock_guard lock(mutex_);
    take_all(evicted);
  }

 private:
  using table = std::unordered_map<std::string, std::shared_ptr<const plan>>;

  void take_all(table& evicted) {
    evicted.swap(plans_);
    operands_ = text_ = 0;
  }

  spin_lock mutex_;
  table plans_;
  std::size_t operands_ = 0;
  std::size_t text_ = 0;
};

/// Bytes that differ between any two calls that need different plans.
std::string key_of(const einsum_expression& expression, std::span<const array> operands,
                   const einsum_options& options, const array* target) {
  std::string key;
  key.reserve(expression.text().size() + 96 * (operands.size() + 1));
  const auto add = [&](const auto&... values) {
    (key.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
  };
  const auto add_array = [&](const node& x) {
    add(std::array{static_cast<int>(x.type), x.where.is_gpu() ? x.where.index() : -1, x.shape.size()});
    for (const dims* list : {&x.shape, &x.strides})
      key.append(reinterpret_cast<const char*>(list->begin()), sizeof(std::int64_t) * list->size());
  };
  const product_method& method = options.method;
  add(std::array{options.dtype ? static_cast<int>(*options.dtype) : -1, static_cast<int>(options.minimize),
                 static_cast<int>(method.precision), static_cast<int>(method.algorithm), method.split_k,
                 static_cast<int>(expression.has_modes()), static_cast<int>(target != nullptr)},
      operands.size());
  for (const array& x : operands) add_array(node_of(x));
  if (target != nullptr) add_array(node_of(*target));
  return key.append(expression.text());
}

}  // namespace

plan make_plan(std::string_view operation, const einsum_expression& expression,
               std::span<const array> operands, const einsum_options& options, const array* target) {
  plan made{bind(expression, operands), {}, setting_of(operation, operands, options), {}};
  const dims& shape = made.whole.result_shape;
  checked_size(operation, shape, made.given.sums);
  made.given.result.strides =
      target != nullptr && target->shape() == shape ? target->strides() : row_major_strides(shape);
  if (made.whole.is_empty()) return made;

  made.order = choose_order(made.whole, einsum_goal::time);
  made.work = make_schedule(made.whole, made.order, made.given);
  if (options.minimize == einsum_goal::time) return made;
  // An order is chosen by its intermediate results alone, so copies can tip the balance.
  std::vector<pairing> lean_order = choose_order(made.whole, einsum_goal::memory);
  schedule lean_work = make_schedule(made.whole, lean_order, made.given);
  if (lean_work.workspace_bytes < made.work.workspace_bytes) {
    made.order = std::move(lean_order);
    made.work = std::move(lean_work);
  }
  return made;
}

std::shared_ptr<const plan> cached_plan(std::string_view operation, const einsum_expression& expression,
                                        std::span<const array> operands, const einsum_options& options,
                                        const array* target) {
  auto& cache = immortal<plan_cache>();
  std::string key = key_of(expression, operands, options, target);
  std::shared_ptr<const plan> found = cache.find(key);
  if (found) return found;
  found = std::make_shared<const plan>(make_plan(operation, expression, operands, options, target));
  cache.add(std::move(key), found);
  return found;
}

}  // namespace ingot::detail::tensor
