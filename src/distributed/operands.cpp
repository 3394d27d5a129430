#include "distributed/operands.hpp"

#include "core/fail.hpp"
#include "core/queue.hpp"

namespace ingot::detail::distributed {

void agree_on(std::string_view operation, std::initializer_list<const region*> operands,
              std::string_view options, const std::function<void()>& check) {
  std::string account;
  for (const region* x : operands) {
    account += fmt::format("matrix {} of {}{} in blocks of {}", x->whole.serial, x->whole.type, x->shape(),
                           block_of(*x));
    account += x->is_whole() ? "; " : fmt::format(" from ({}, {}); ", x->first_row, x->first_column);
  }
  const std::shared_ptr<engine>& grid = (*operands.begin())->whole.grid;
  grid->together(operation, account + std::string(options), [&] {
    refuse_if_recording(operation, "it works on several devices");
    for (const region* x : operands) {
      if (x->whole.grid != grid) fail<device_error>(operation, "the matrices are on different grids");
      if (x->has_step) fail<index_error>(operation, "a slice of a distributed matrix must have a step of 1");
    }
    check();
  });
}

storage allocate_together(std::string_view operation, const std::shared_ptr<engine>& grid, std::int64_t rows,
                          std::int64_t columns, const dims& block, dtype type,
                          const std::vector<array>& values) {
  storage made;
  grid->together(operation, {}, [&] {
    made = allocate(grid, rows, columns, block, type);
    for (std::size_t place = 0; place < values.size(); ++place) made.parts[place].assign(values[place]);
  });
  made.serial = grid->next_serial();
  return made;
}

void for_each_place(std::string_view operation, const engine& grid,
                    const std::function<void(std::size_t)>& visit) {
  grid.together(operation, {}, [&] {
    for (std::size_t place = 0; place < grid.places.size(); ++place) visit(place);
  });
}

storage copied(std::string_view operation, const region& x, const dims& block, dtype type) {
  const std::shared_ptr<engine>& grid = x.whole.grid;
  if (x.is_whole() && block == block_of(x))
    return allocate_together(operation, grid, x.rows, x.columns, block, type, x.whole.parts);
  const storage moved = allocate_together(operation, grid, x.rows, x.columns, block, x.whole.type);
  grid->copy(operation, moved, x);
  return conformed(operation, moved, block, type);
}

storage conformed(std::string_view operation, const region& x, const dims& block, dtype type) {
  return x.is_whole() && block == block_of(x) && type == x.whole.type ? x.whole
                                                                      : copied(operation, x, block, type);
}

ingot::distributed::matrix shaped_like(const region& like, const storage& values) {
  region result(values);
  result.is_vector = like.is_vector;
  return access::matrix_of(result);
}

}  // namespace ingot::detail::distributed
