#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "distributed/storage.hpp"

// What a library for distributed matrices supplies. The front has checked every argument, and gives solvers
// whole matrices that are not empty, in square blocks, which they may overwrite. `operation` is for errors.
namespace ingot::detail::distributed {

/// A cell of the grid that this process holds.
struct place {
  int row;
  int column;
  device where;
};

enum class transposition : std::uint8_t { none, plain, conjugate };

class INGOT_API factors {
 public:
  explicit factors(storage matrix) : packed(std::move(matrix)) {}
  factors(const factors&) = delete;
  factors& operator=(const factors&) = delete;
  virtual ~factors() = default;

  /// In place. b has the factors' type and blocks.
  virtual void solve(std::string_view operation, const storage& b, transposition how) const = 0;

  /// For Cholesky: has the factor in its lower triangle.
  virtual storage lower() const { return packed; }

  storage packed;
  /// The first zero pivot, or minor that is not positive, counted from 1.
  std::int64_t failed_at = 0;
};

class INGOT_API engine {
 public:
  engine() = default;
  engine(const engine&) = delete;
  engine& operator=(const engine&) = delete;
  virtual ~engine() = default;

  virtual std::string name() const = 0;

  /// Runs code that does not communicate. If it throws anywhere, or the ranks differ in the operation or in
  /// their account of its arguments, every rank throws the same error.
  virtual void together(std::string_view operation, std::string_view arguments,
                        const std::function<void()>& work) const;
  /// What the root has.
  virtual dims broadcast(dims values, int /*root*/) const { return values; }
  /// Throws if a matrix, or one place's part of it, is past what the library can index.
  virtual void check_size(const storage& /*whole*/, std::int64_t /*height*/, std::int64_t /*width*/) const {}

  /// The two have one shape and type, and do not overlap.
  virtual void copy(std::string_view operation, const region& to, const region& from) const = 0;
  /// The two are square, in the same blocks.
  virtual void adjoint(const storage& to, const storage& from) const = 0;
  /// The arrays are 2-D. With a root, only that rank's is used.
  virtual void scatter(const storage& to, const array& from, std::optional<int> root) const = 0;
  virtual void gather(const array& to, const region& from, std::optional<int> root) const = 0;

  /// c has a's row blocks and b's column blocks, and all have one type.
  virtual void multiply(const storage& c, const region& a, const region& b) const = 0;
  virtual std::shared_ptr<factors> lu(std::string_view operation, const storage& a, bool is_spare) const = 0;
  virtual std::shared_ptr<factors> cholesky(std::string_view operation, const storage& a) const = 0;
  /// Turns a Cholesky factor into the lower triangle of its matrix's inverse.
  virtual void invert(std::string_view operation, const storage& factor) const = 0;
  /// Returns the values. If vectors are wanted, `a` becomes them.
  virtual array eigh(std::string_view operation, storage& a, bool wants_vectors) const = 0;

  /// Call it only after a collective step has succeeded, so that the ranks count alike.
  std::int64_t next_serial() const { return ++serials_; }

  int rows = 1;
  int columns = 1;
  int rank = 0;
  int ranks = 1;
  std::vector<place> places;
  std::int64_t usual_block = 256;
  /// The largest that its solvers take.
  std::int64_t largest_block = INT32_MAX;
  std::int64_t largest_block_of_product = INT32_MAX;
  /// Whether its solvers leave their matrix alone, unless they are told that it is spare.
  bool keeps_input = false;

 private:
  mutable std::atomic<std::int64_t> serials_ = 0;
};

[[noreturn]] void fail_singular(std::string_view operation, std::int64_t pivot, std::int64_t order);

}  // namespace ingot::detail::distributed
