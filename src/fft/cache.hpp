#pragma once

#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "fft/backend.hpp"
#include "ingot/array.hpp"

// The cache of library plans and tables, and the account of what one call uses.
namespace ingot::detail::fourier {

std::shared_ptr<const library_plan> library_plan_for(const library_batch& batch, device where);

enum class table_id : std::uint8_t { stage_twiddles, split_twiddles, chirp, turned_roots, cosine_twiddles };
using table_parameters = std::array<std::int64_t, 7>;

/// What make() gave for these arguments. It is of this type and on this device.
array cached_table(table_id id, const table_parameters& parameters, dtype type, device where,
                   const std::function<array()>& make);

/// An unwritten array for a call's own use.
array scratch(const dims& shape, dtype type, device where);

/// Calls work(i) for each i below `count`. Each frees its scratch, so a ledger notes only the most.
void in_turns(std::int64_t count, const std::function<void(std::int64_t)>& work);

/// While it lives, it notes each resource that this thread's transforms use, and their scratch.
class ledger {
 public:
  ledger();
  ledger(const ledger&) = delete;
  ledger& operator=(const ledger&) = delete;
  ~ledger();

  std::vector<std::shared_ptr<const resource>> resources;
  std::int64_t scratch_bytes = 0;

 private:
  ledger* outer_;
};

}  // namespace ingot::detail::fourier
