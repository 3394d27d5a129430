#include "core/fail.hpp"
#include "distributed/in_process.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/linalg.hpp"
#include "ingot/matmul.hpp"
#include "ingot/views.hpp"

// CPUs in one process share their memory and their threads, so a matrix is put together and solved whole.
namespace ingot::detail::distributed {
namespace {

array joined(const region& x) {
  if (x.whole.parts.size() == 1) return values_of(x, 0);
  array whole = transpose(empty({x.columns, x.rows}, x.whole.type, cpu));
  x.whole.grid->gather(whole, x, std::nullopt);
  return whole;
}

void spread(const storage& to, const array& values) { to.grid->scatter(to, values, std::nullopt); }

storage spread_like(const storage& a, const array& values) {
  storage made = allocate(a.grid, a.rows.length, a.columns.length, {a.rows.block, a.columns.block}, a.type);
  made.serial = a.grid->next_serial();
  spread(made, values);
  return made;
}

/// Keeps the layout, and lets go of the memory.
storage layout_of(storage a) {
  a.parts.clear();
  return a;
}

class cpu_lu final : public factors {
 public:
  cpu_lu(const storage& a, bool is_spare) : factors(layout_of(a)), lu_(joined(a), {.overwrite = is_spare}) {}

  void solve(std::string_view operation, const storage& b, transposition how) const override {
    const array side = joined(b);
    const bool transposed = how == transposition::plain;
    const bool adjoint = how == transposition::conjugate;
    array status;
    const array x = lu_.solve(side, {transposed, adjoint, &status});
    const auto code = status.item<std::int64_t>();
    if (code > 0) fail_singular(operation, code, b.rows.length);
    // With no status, the robust method takes over.
    spread(b, code == 0 ? x : lu_.solve(side, {transposed, adjoint}));
  }

 private:
  linalg::lu_factorization lu_;
};

class cpu_cholesky final : public factors {
 public:
  explicit cpu_cholesky(const storage& a)
      : factors(layout_of(a)), cholesky_(joined(a), {.overwrite = a.parts.size() > 1, .status = &status_}) {
    failed_at = status_.item<std::int64_t>();
  }

  void solve(std::string_view /*operation*/, const storage& b, transposition /*how*/) const override {
    spread(b, cholesky_.solve(joined(b)));
  }

  storage lower() const override { return spread_like(packed, cholesky_.l()); }

 private:
  array status_;
  linalg::cholesky_factorization cholesky_;
};

class cpu_engine final : public device_row {
 public:
  explicit cpu_engine(const std::vector<device>& devices) : device_row(devices) { keeps_input = true; }

  std::string name() const override { return "LAPACK"; }

  void multiply(const storage& c, const region& a, const region& b) const override {
    if (places.size() == 1) return device_row::multiply(c, a, b);
    spread(c, transpose(matmul(transpose(joined(b)), transpose(joined(a)))));
  }

  std::shared_ptr<factors> lu(std::string_view /*operation*/, const storage& a,
                              bool is_spare) const override {
    return std::make_shared<cpu_lu>(a, is_spare);
  }

  std::shared_ptr<factors> cholesky(std::string_view /*operation*/, const storage& a) const override {
    return std::make_shared<cpu_cholesky>(a);
  }

  void invert(std::string_view /*operation*/, const storage& factor) const override {
    const array inverse = linalg::solve_triangular(joined(factor), eye(factor.rows.length, factor.type, cpu));
    spread(factor, matmul(transpose(conj(inverse)), inverse));
  }

  array eigh(std::string_view /*operation*/, storage& a, bool wants_vectors) const override {
    if (!wants_vectors) return linalg::eigvalsh(joined(a));
    const linalg::eig_result found = linalg::eigh(joined(a));
    a = spread_like(a, found.eigenvectors);
    return found.eigenvalues;
  }
};

}  // namespace

std::shared_ptr<engine> make_cpu_engine(const std::vector<device>& devices) {
  return std::make_shared<cpu_engine>(devices);
}

}  // namespace ingot::detail::distributed
