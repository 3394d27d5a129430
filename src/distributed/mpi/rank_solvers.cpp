#include <algorithm>
#include <complex>

#include "core/fail.hpp"
#include "distributed/mpi/rank_grid.hpp"
#include "distributed/mpi/scalapack.hpp"
#include "fusion/transfer.hpp"
#include "ingot/creation.hpp"

namespace ingot::detail::distributed {
namespace {

using fair_threads = communicator::fair_threads;

/// A real number is the start of the complex one.
const void* constant(dtype type, bool is_one) {
  static constexpr std::complex<float> singles[] = {0, 1};
  static constexpr std::complex<double> doubles[] = {0, 1};
  return real_type(type) == float32 ? static_cast<const void*>(singles + is_one) : doubles + is_one;
}

int order_of(const storage& a) { return static_cast<int>(a.rows.length); }

/// The least `info` that is not zero: some routines tell only the ranks that saw the failure.
int agreed(std::string_view operation, const rank_grid& grid, int info) {
  int least = info == 0 ? INT32_MAX : info;
  MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_INT, MPI_MIN, grid.world.handle());
  if (least < 0) fail<device_error>(operation, "ScaLAPACK refused its argument {}", -least);
  return least == INT32_MAX ? 0 : least;
}

/// PBLAS counts a panel's bytes in 32 bits, and crashes past that. So it gets a long side in pieces:
/// piece(first, length).
template <class Piece>
void for_pieces(std::int64_t side, Piece piece) {
  constexpr std::int64_t longest = 1 << 20;
  for (std::int64_t first = 0; first < side; first += longest)
    piece(static_cast<int>(first), static_cast<int>(std::min(longest, side - first)));
}

class rank_factors final : public factors {
 public:
  rank_factors(std::string_view operation, const rank_grid& grid, const storage& a, bool is_lu)
      : factors(a), grid_(grid) {
    const fair_threads threads(grid.world);
    const int n = order_of(a);
    operand m{};
    grid.together(operation, {}, [&] {
      pivots_.resize(is_lu ? a.parts[0].shape(0) + a.rows.block : 0);
      m = grid.operand_of(a, true);
    });
    int info = 0;
    if (is_lu) {
      INGOT_SCALAPACK(a.type, getrf)(&n, &n, INGOT_OPERAND(m), pivots_.data(), &info);
    } else {
      INGOT_SCALAPACK(a.type, potrf)("L", &n, INGOT_OPERAND(m), &info, 1);
    }
    // At order 1, getrf returns without a look at its pivot.
    if (is_lu && n == 1 && a.parts[0].size() == 1 && a.parts[0].item<std::complex<double>>() == 0.0) info = 1;
    failed_at = agreed(operation, grid, info);
  }

  void solve(std::string_view operation, const storage& b, transposition how) const override {
    const fair_threads threads(grid_.world);
    const int n = order_of(packed);
    operand m{};
    operand all{};
    grid_.together(operation, {}, [&] {
      m = grid_.operand_of(packed, false);
      all = grid_.operand_of(b, true);
    });
    const char* const letter = how == transposition::none ? "N" : how == transposition::plain ? "T" : "C";
    for_pieces(b.columns.length, [&](int first, int sides) {
      const operand x = shifted(all, 0, first);
      int info = 0;
      if (pivots_.empty()) {
        INGOT_SCALAPACK(b.type, potrs)("L", &n, &sides, INGOT_OPERAND(m), INGOT_OPERAND(x), &info, 1);
      } else {
        INGOT_SCALAPACK(b.type, getrs)
        (letter, &n, &sides, INGOT_OPERAND(m), pivots_.data(), INGOT_OPERAND(x), &info, 1);
      }
      agreed(operation, grid_, info);
    });
  }

 private:
  /// `packed` keeps it alive.
  const rank_grid& grid_;
  /// The solve writes in the block of room at the end.
  mutable std::vector<int> pivots_;
};

/// Of values of the matrix's type, of real ones, and of integers.
struct workspace {
  void* values[3];
  int sizes[3];
};

int run_eigh(dtype type, bool wants_vectors, int n, const operand& a, void* w, const operand& z,
             const workspace& work) {
  using namespace scalapack;
  const bool is_single = real_type(type) == float32;
  const auto& [memory, sizes] = work;
  auto* const integers = static_cast<int*>(memory[2]);
  int info = 0;
  if (wants_vectors && is_complex(type)) {
    (is_single ? pcheevd_ : pzheevd_)("V", "L", &n, INGOT_OPERAND(a), w, INGOT_OPERAND(z), memory[0], sizes,
                                      memory[1], sizes + 1, integers, sizes + 2, &info, 1, 1);
  } else if (wants_vectors) {
    (is_single ? pssyevd_ : pdsyevd_)("V", "L", &n, INGOT_OPERAND(a), w, INGOT_OPERAND(z), memory[0], sizes,
                                      integers, sizes + 2, &info, 1, 1);
  } else if (is_complex(type)) {
    (is_single ? pcheev_ : pzheev_)("N", "L", &n, INGOT_OPERAND(a), w, INGOT_OPERAND(z), memory[0], sizes,
                                    memory[1], sizes + 1, &info, 1, 1);
  } else {
    (is_single ? pssyev_ : pdsyev_)("N", "L", &n, INGOT_OPERAND(a), w, INGOT_OPERAND(z), memory[0], sizes,
                                    &info, 1, 1);
  }
  return info;
}

/// From the documented bounds, with room to spare: the routines' own answers leave out the back
/// transformation, and are rounded to the matrix's precision.
dims eigh_workspace(const storage& a, bool wants_vectors) {
  const std::int64_t n = a.rows.length;
  const std::int64_t block = a.rows.block;
  const std::int64_t height = a.rows.count(0) + block;
  const std::int64_t width = a.columns.count(0) + block;
  const std::int64_t panels = 8 * n + 2 * (height + width + 2 * block) * block;
  const std::int64_t merging = wants_vectors ? 3 * height * width : 0;
  const std::int64_t integers = 7 * n + std::int64_t{8} * a.columns.places + 2;
  if (is_complex(a.type)) return {panels, 10 * n + merging, integers};
  return {panels + merging / 3 * 2, 1, integers};
}

}  // namespace

void rank_grid::adjoint(const storage& to, const storage& from) const {
  using namespace scalapack;
  const int n = order_of(to);
  const auto [c, a] = bind("inverse", to, from);
  for_type(to.type, pstran_, pdtran_, pctranc_, pztranc_)(&n, &n, constant(to.type, true), INGOT_OPERAND(a),
                                                          constant(to.type, false), INGOT_OPERAND(c));
}

void rank_grid::multiply(const storage& c, const region& a, const region& b) const {
  const fair_threads threads(world);
  const auto bound = bind("matmul", c, a, b);
  for_pieces(a.rows, [&](int row, int m) {
    for_pieces(b.columns, [&](int column, int n) {
      for_pieces(a.columns, [&](int term, int k) {
        const operand x = shifted(bound[1], row, term);
        const operand y = shifted(bound[2], term, column);
        const operand z = shifted(bound[0], row, column);
        INGOT_SCALAPACK(c.type, gemm)
        ("N", "N", &m, &n, &k, constant(c.type, true), INGOT_OPERAND(x), INGOT_OPERAND(y),
         constant(c.type, term > 0), INGOT_OPERAND(z));
      });
    });
  });
}

std::shared_ptr<factors> rank_grid::lu(std::string_view operation, const storage& a,
                                       bool /*is_spare*/) const {
  return std::make_shared<rank_factors>(operation, *this, a, true);
}

std::shared_ptr<factors> rank_grid::cholesky(std::string_view operation, const storage& a) const {
  return std::make_shared<rank_factors>(operation, *this, a, false);
}

void rank_grid::invert(std::string_view operation, const storage& factor) const {
  const fair_threads threads(world);
  const int n = order_of(factor);
  const operand m = bind(operation, factor)[0];
  int info = 0;
  INGOT_SCALAPACK(factor.type, potri)("L", &n, INGOT_OPERAND(m), &info, 1);
  agreed(operation, *this, info);
}

array rank_grid::eigh(std::string_view operation, storage& a, bool wants_vectors) const {
  const fair_threads threads(world);
  const int n = order_of(a);
  array values;
  storage vectors = a;
  std::vector<array> memory;
  workspace work{};
  operand m{};
  operand z{};
  together(operation, {}, [&] {
    const dims sizes = eigh_workspace(a, wants_vectors);
    if (std::ranges::max(sizes) > INT32_MAX)
      fail<size_error>(operation,
                       "the workspace for order {} is past ScaLAPACK's 2^31 - 1 values; use more ranks", n);
    for (const dtype type : {a.type, real_type(a.type), int32}) {
      const auto i = std::ssize(memory);
      work.values[i] = host_bytes(memory.emplace_back(empty({sizes[i]}, type, cpu)));
      work.sizes[i] = static_cast<int>(sizes[i]);
    }
    values = empty({n}, real_type(a.type), cpu);
    if (wants_vectors) vectors = allocate(a.grid, n, n, {a.rows.block, a.columns.block}, a.type);
    m = operand_of(a, true);
    z = operand_of(vectors, true);
  });
  if (agreed(operation, *this, run_eigh(a.type, wants_vectors, n, m, host_bytes(values), z, work)) > 0)
    fail<convergence_error>(operation, "the iteration did not converge");
  // A matrix of one block leaves them on the first rank alone.
  MPI_Bcast(host_bytes(values), n * itemsize(values.dtype()), MPI_BYTE, 0, world.handle());
  vectors.serial = next_serial();
  a = vectors;
  return values;
}

}  // namespace ingot::detail::distributed
