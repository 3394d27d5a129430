#include "routine_model.hpp"

#include <fmt/format.h>

namespace ingot_test {
namespace {

using i64 = std::int64_t;

constexpr number ignored{quiet_nan, quiet_nan};

bool is_hermitian(routine kind) {
  return kind == routine::hemm || kind == routine::herk || kind == routine::her2k;
}
bool is_rank_update(routine kind) { return kind >= routine::syrk && kind <= routine::her2k; }
bool is_triangular(routine kind) { return kind >= routine::trmm; }
bool has_two_terms(routine kind) { return kind == routine::syr2k || kind == routine::her2k; }
bool is_given(const routine_case& call, i64 i, i64 j) { return call.lower ? i >= j : i <= j; }

ig::dims with_lengths(ig::dims batch, i64 rows, i64 columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

/// Element (i, j) of each matrix becomes change(element, i, j).
host_array changed(const host_array& x, const std::function<number(number, i64, i64)>& change) {
  const i64 columns = x.shape.back();
  const i64 rows = x.shape[x.shape.size() - 2];
  return tabulate(x.type, x.shape, [&](i64 at) {
    const number value = change(x.values[at], at / columns % rows, at % columns);
    return ig::is_complex(x.type) ? value : value.real();
  });
}

/// One matrix of a host array, or its transpose.
struct matrix {
  number* first;
  i64 row_stride;
  i64 column_stride;

  matrix(host_array& x, i64 item, bool transposed = false) : row_stride(x.shape.back()), column_stride(1) {
    first = x.values.data() + item * row_stride * x.shape[x.shape.size() - 2];
    if (transposed) std::swap(row_stride, column_stride);
  }
  number& operator()(i64 i, i64 j) const { return first[i * row_stride + j * column_stride]; }
};

number times(number scale, number x) { return scale == number{} ? number{} : scale * x; }

/// Element (i, j) of the square matrix that a stands for.
number meant(const routine_case& call, const matrix& a, i64 i, i64 j) {
  if (i == j && is_triangular(call.kind) && call.unit_diagonal) return 1;
  if (i == j && is_hermitian(call.kind)) return a(i, i).real();
  if (is_given(call, i, j)) return a(i, j);
  if (is_triangular(call.kind)) return 0;
  return is_hermitian(call.kind) ? std::conj(a(j, i)) : a(j, i);
}

void model_rank_update(const routine_case& call, const matrix& a, const matrix& b, const matrix& c) {
  const bool hermitian = is_hermitian(call.kind);
  const auto mirror = [&](number x) { return hermitian ? std::conj(x) : x; };
  for (i64 i = 0; i < call.order; ++i) {
    for (i64 j = 0; j < call.order; ++j) {
      if (!is_given(call, i, j)) continue;
      const bool real = hermitian && i == j;
      number sum = times(call.beta, real ? c(i, j).real() : c(i, j));
      for (i64 k = 0; k < call.other; ++k) {
        sum += times(call.alpha, a(i, k) * mirror(b(j, k)));
        if (has_two_terms(call.kind)) sum += times(mirror(call.alpha), b(i, k) * mirror(a(j, k)));
      }
      c(i, j) = real ? sum.real() : sum;
    }
  }
}

/// On the right side, b and c come transposed.
void model_square_product(const routine_case& call, const matrix& a, const matrix& b, const matrix& c) {
  const auto entry = [&](i64 i, i64 j) { return call.left ? meant(call, a, i, j) : meant(call, a, j, i); };
  for (i64 column = 0; column < call.other; ++column) {
    for (i64 done = 0; done < call.order; ++done) {
      const i64 i = call.lower == call.left ? done : call.order - 1 - done;
      number sum = 0;
      for (i64 k = 0; k < call.order; ++k) {
        if (call.kind != routine::trsm) sum += entry(i, k) * b(k, column);
        if (call.kind == routine::trsm && k != i) sum += times(entry(i, k), c(k, column));
      }
      number& result = c(i, column);
      if (call.kind == routine::trsm) {
        result = call.alpha == 0.0 ? 0 : (number(call.alpha) * result - sum) / entry(i, i);
      } else {
        result = times(call.alpha, sum) + (call.kind == routine::trmm ? 0 : times(call.beta, result));
      }
    }
  }
}

host_array model(const routine_case& call, const host_array& given_a, const host_array& given_b,
                 host_array c) {
  const auto as_read = [&](const host_array& x, bool conjugate) {
    return broadcast(changed(x, [&](number value, i64, i64) { return conjugate ? std::conj(value) : value; }),
                     with_lengths(call.batch, x.shape[x.shape.size() - 2], x.shape.back()));
  };
  host_array a = as_read(given_a, call.conjugate_a);
  host_array b = is_triangular(call.kind) ? c : as_read(given_b, call.conjugate_b);
  for (i64 item = 0; item < element_count(call.batch); ++item) {
    if (is_rank_update(call.kind)) {
      model_rank_update(call, {a, item}, {has_two_terms(call.kind) ? b : a, item}, {c, item});
    } else {
      model_square_product(call, {a, item}, {b, item, !call.left}, {c, item, !call.left});
    }
  }
  return c;
}

void run(const routine_case& call, const ig::operand& alpha, const ig::array& a, const ig::array& b,
         const ig::operand& beta, const ig::array& c) {
  namespace blas = ig::blas;
  const ig::side side = call.left ? ig::side::left : ig::side::right;
  const ig::triangle half = call.lower ? ig::triangle::lower : ig::triangle::upper;
  const bool hermitian = is_hermitian(call.kind);
  const bool solve = call.kind == routine::trsm;
  if (call.vectors && is_triangular(call.kind)) {
    (solve ? blas::trsv : blas::trmv)(a, ig::squeeze(c, -1), {half, call.unit_diagonal});
  } else if (call.vectors) {
    (hermitian ? blas::hemv : blas::symv)(alpha, a, ig::squeeze(b, -1), beta, ig::squeeze(c, -1), {half});
  } else if (is_triangular(call.kind)) {
    (solve ? blas::trsm : blas::trmm)(alpha, a, c, {side, half, call.unit_diagonal});
  } else if (has_two_terms(call.kind)) {
    (hermitian ? blas::her2k : blas::syr2k)(alpha, a, b, beta, c, {half});
  } else if (is_rank_update(call.kind)) {
    (hermitian ? blas::herk : blas::syrk)(alpha, a, beta, c, {half});
  } else {
    (hermitian ? blas::hemm : blas::symm)(alpha, a, b, beta, c, {side, half});
  }
}

routine_case with_valid_scalars(routine_case call) {
  if (call.vectors && is_triangular(call.kind)) call.alpha = 1;
  if (!ig::is_complex(call.type) || call.kind == routine::herk) call.alpha.imag(0);
  if (!ig::is_complex(call.type) || (is_rank_update(call.kind) && is_hermitian(call.kind))) call.beta.imag(0);
  return call;
}

ig::operand as_operand(const routine_case& call, std::complex<double> value) {
  const bool real = value.imag() == 0;
  if (!call.stored_scalars) return real ? ig::operand(value.real()) : ig::operand(value);
  return upload({real ? ig::real_type(call.type) : call.type, {}, {value}});
}

/// A triangle's diagonal dominates, so that a solve is well conditioned.
number element_of_a(const routine_case& call, number value, i64 i, i64 j) {
  if (call.alpha == 0.0) return ignored;
  if (is_rank_update(call.kind)) return value;
  if (!is_given(call, i, j)) return ignored;
  if (!is_triangular(call.kind))
    return i == j && is_hermitian(call.kind) ? number(value.real(), quiet_nan) : value;
  if (i != j) return value / static_cast<long double>(2 * call.order);
  return call.unit_diagonal ? ignored : value / 8.0L + 2.0L;
}

number element_of_output(const routine_case& call, number value, i64 i, i64 j) {
  if (is_rank_update(call.kind) && !is_given(call, i, j)) return (i + j) % 3 == 0 ? ignored : value;
  return (is_triangular(call.kind) ? call.alpha : call.beta) == 0.0 ? ignored : value;
}

std::string describe(const routine_case& call) {
  return fmt::format(
      "routine {} of {}, order {} and {}, vectors {}, batches {} and {}, left {}, lower {}, unit {}, conj {} "
      "{}, "
      "layouts {} {} {}, alpha {}, beta {}, stored {}",
      static_cast<int>(call.kind), to_string(call.type), call.order, call.other, call.vectors,
      to_string(call.batch), to_string(call.batch_of_a), call.left, call.lower, call.unit_diagonal,
      call.conjugate_a, call.conjugate_b, testing::PrintToString(call.of_a),
      testing::PrintToString(call.of_b), testing::PrintToString(call.of_output), call.alpha.real(),
      call.beta.real(), call.stored_scalars);
}

}  // namespace

std::int64_t check_routine(const routine_case& given) {
  const routine_case call = with_valid_scalars(given);
  SCOPED_TRACE(describe(call));
  const bool update = is_rank_update(call.kind);
  const ig::dims of_b = update || call.left ? with_lengths(call.batch, call.order, call.other)
                                            : with_lengths(call.batch, call.other, call.order);
  const ig::dims of_a = with_lengths(call.batch_of_a, call.order, update ? call.other : call.order);
  const ig::dims of_c = update ? with_lengths(call.batch, call.order, call.order) : of_b;
  const guarded_array a(changed(sample(call.type, of_a, 1), std::bind_front(element_of_a, call)), call.of_a);
  const guarded_array b(sample(call.type, of_b, 2), call.of_b);
  const guarded_array c(changed(sample(call.type, of_c, 3), std::bind_front(element_of_output, call)),
                        call.of_output);
  const ig::operand alpha = as_operand(call, call.alpha);
  const ig::operand beta = as_operand(call, call.beta);

  const work_meter meter;
  run(call, alpha, call.conjugate_a ? ig::conj(a.view()) : a.view(),
      call.conjugate_b ? ig::conj(b.view()) : b.view(), beta, c.view());
  const std::int64_t launches = meter.launches();

  const auto terms = static_cast<double>(update ? call.other : call.order);
  const tolerance within{.epsilons = 16, .floor = is_triangular(call.kind) ? 8 : 8 * (terms + 1)};
  EXPECT_TRUE(c.holds(model(call, a.initial(), b.initial(), c.initial()), within));
  EXPECT_TRUE(a.unchanged());
  EXPECT_TRUE(b.unchanged());
  return launches;
}

void check_random_calls(routine kind, bool vectors, ig::dtype type, int count) {
  std::mt19937 draws(100 * static_cast<int>(kind) + static_cast<int>(type));
  const auto one_of = [&]<class T>(std::initializer_list<T> choices) {
    return choices.begin()[draws() % choices.size()];
  };
  const auto chance = [&](unsigned in) { return draws() % in == 0; };
  const auto any_layout = [&] {
    return writable_layouts[draws() % (chance(2) ? 2 : std::size(writable_layouts))];
  };
  for (int i = 0; i < count; ++i) {
    routine_case call{kind, type, one_of({1, 3, 3, 35, 35, 67}), vectors ? 1 : one_of({1, 2, 9, 40}),
                      vectors};
    if (!chance(2)) call.batch = one_of({ig::dims{1}, ig::dims{5}, ig::dims{2, 3}});
    call.batch_of_a = call.batch;
    if (!call.batch.empty() && chance(3)) call.batch_of_a.back() = 1;
    if (!call.batch.empty() && chance(4)) call.batch_of_a.erase(0);
    call.left = vectors || chance(2);
    call.lower = chance(2);
    call.unit_diagonal = chance(2);
    call.conjugate_a = chance(2);
    call.conjugate_b = chance(4);
    call.of_a = any_layout();
    call.of_b = chance(8) ? layout::broadcast : any_layout();
    call.of_output = any_layout();
    if (chance(4)) call.alpha = one_of({0, 1});
    if (chance(2)) call.beta = one_of({0, 0, 1});
    call.stored_scalars = chance(4);
    check_routine(call);
  }
}

}  // namespace ingot_test
