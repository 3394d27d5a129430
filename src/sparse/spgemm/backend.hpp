#pragma once

#include <optional>

#include "sparse/entries.hpp"
#include "sparse/kernel/spgemm_arguments.hpp"
#include "sparse/spgemm/multiply.hpp"

// What each device supplies for c = a b.
namespace ingot::detail::sparse::spgemm {

/// A matrix's arrays, with indices of the type that all three matrices have for the time of a product.
struct parts {
  array offsets;
  array columns{};
  array values{};
};

struct problem {
  parts a;
  parts b;
  std::int64_t cols;

  std::int64_t rows() const { return a.offsets.size() - 1; }
  dtype index() const { return a.offsets.dtype(); }
  dtype type() const { return a.values.dtype(); }
  device where() const { return a.values.device(); }

  /// Whether the indices can hold so many entries of c.
  bool can_index(std::int64_t entries) const {
    return index() == int64 || index_type_for(0, 0, entries) == int32;
  }
  /// c with room for its entries.
  parts allocate(array offsets, std::int64_t entries) const;

  /// The addresses of a and b, and then of c as well.
  kernel::spgemm::arguments bind(step& call) const;
  kernel::spgemm::arguments bind(step& call, const parts& c, bool values_only) const;
};

struct outcome {
  parts c;
  std::shared_ptr<const schedule> on_gpu{};
};

/// These give nothing if c has too many entries for the indices.
std::optional<outcome> multiply_on_cpu(const problem& work);
std::optional<outcome> multiply_on_gpu(const problem& work);

/// These write c's values, given its pattern.
void refill_on_cpu(const problem& work, const parts& c);
void refill_on_gpu(const problem& work, const schedule& plan, const parts& c);

}  // namespace ingot::detail::sparse::spgemm
