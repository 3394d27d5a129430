#pragma once

#include <initializer_list>

#include "distributed/engine.hpp"

// The collective steps that the fronts share.
namespace ingot::detail::distributed {

/// Checks that these are on one grid, runs `check`, and has the ranks compare them and the `options`.
void agree_on(std::string_view operation, std::initializer_list<const region*> operands,
              std::string_view options, const std::function<void()>& check);

/// Every rank is told if one has no room. It holds `values`, one array for each place, or is unwritten.
storage allocate_together(std::string_view operation, const std::shared_ptr<engine>& grid, std::int64_t rows,
                          std::int64_t columns, const dims& block, dtype type,
                          const std::vector<array>& values = {});

inline dims block_of(const region& x) { return {x.whole.rows.block, x.whole.columns.block}; }

/// A copy in these blocks and this type.
storage copied(std::string_view operation, const region& x, const dims& block, dtype type);
/// The same, but x's own storage if that is already so.
storage conformed(std::string_view operation, const region& x, const dims& block, dtype type);

/// Calls visit(place) for each of this process's places, together.
void for_each_place(std::string_view operation, const engine& grid,
                    const std::function<void(std::size_t)>& visit);

/// A matrix, or a vector if `like` is one.
ingot::distributed::matrix shaped_like(const region& like, const storage& values);

}  // namespace ingot::detail::distributed
