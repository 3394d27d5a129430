#include "direct/rungs.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace ingot::detail::direct {
namespace {

using ingot::sparse::method;
using ingot::sparse::pivoting;

/// From about here MUMPS is quicker than UMFPACK, and single precision repays its overheads. With a weak
/// diagonal MUMPS orders the unknowns itself, which is slow.
std::int64_t entries_for_mumps(const request& wanted) { return wanted.weak_diagonal ? 250'000 : 50'000; }

direct_backend* serving(module_id id, const request& wanted) {
  auto* library = static_cast<direct_backend*>(try_load_module(id));
  return library != nullptr && library->serves(wanted) ? library : nullptr;
}

method method_asked(const solve_options& options) {
  if (options.method != method::automatic) return options.method;
  if (options.pivoting == pivoting::partial) return method::lu;
  return options.pivoting == pivoting::symmetric ? method::ldl : method::automatic;
}

request plain_request(kind how, const csr& a, const solve_options& options) {
  const auto& order = options.ordering;
  return {.kind = how,
          .type = a.type(),
          .weak_diagonal = how != kind::cholesky && how != kind::qr && traits_of(a).weak_diagonal,
          .keep_order = order.method != ingot::sparse::ordering::automatic || !order.box.empty() ||
                        order.permutation.has_value() || options.pivoting == pivoting::none,
          .deterministic = options.deterministic};
}

/// The kinds that a square matrix is first given to, best first.
std::vector<kind> quick_kinds(std::string_view operation, const csr& a, method asked) {
  const matrix_traits traits = traits_of(a);
  const bool mirrored = traits.hermitian || traits.symmetric;
  const kind ldl = traits.hermitian ? kind::hermitian_ldl : kind::symmetric_ldl;
  if ((asked == method::cholesky && !traits.hermitian) || (asked == method::ldl && !mirrored)) {
    fail<value_error>(
        operation, "{} needs a {} matrix with both triangles stored, and this {} x {} one is not",
        to_string(asked), asked == method::ldl ? "symmetric or Hermitian" : "Hermitian", a.rows(), a.cols());
  }
  if (asked == method::cholesky) return {kind::cholesky};
  if (asked == method::lu || !mirrored) return {kind::lu};
  if (asked == method::automatic && traits.hermitian && traits.positive_diagonal)
    return {kind::cholesky, ldl};
  return {ldl};
}

/// What one device would try, short of QR.
std::vector<request> requests_for(std::vector<kind> quick, const csr& a, const solve_options& options,
                                  bool on_gpu) {
  const bool is_free = method_asked(options) == method::automatic;
  const kind last = is_free ? kind::lu : quick.back();
  const std::size_t narrow_kinds =
      options.mixed_precision && a.type() != single_type(a.type()) ? quick.size() : 0;
  // Without 2 x 2 blocks LDL often fails where LU with matching does not, and that is far quicker than
  // careful LU.
  if (on_gpu && quick.back() != last) quick.push_back(last);

  std::vector<request> list;
  for (const kind how : quick) {
    list.push_back(plain_request(how, a, options));
    if (how == kind::cholesky) continue;
    list.back().pivoting = options.pivoting;
    list.back().threshold = options.pivot_threshold;
  }
  for (std::size_t i = 0; i < narrow_kinds; ++i) {
    request narrow = list[2 * i];
    narrow.type = single_type(a.type());
    list.insert(list.begin() + static_cast<std::ptrdiff_t>(i), narrow);
  }
  if (last != kind::cholesky) list.push_back(careful_host_rung(last, a, options).wanted);
  return list;
}

void note_move_to_cpu(const request& wanted, std::vector<std::string>& notes) {
  const std::string problem = wanted.kind == kind::qr ? "" : module_problem(module_id::direct_cuda);
  if (!problem.empty()) return notes.push_back("The CPU factors the matrix, since " + problem + ".");
  notes.push_back(fmt::format("The CPU factors the matrix, since the GPU has no {}{}.",
                              to_string(method_of(wanted.kind)),
                              wanted.kind == kind::qr ? "" : " with these options"));
}

}  // namespace

method method_of(kind how) {
  switch (how) {
    case kind::lu: return method::lu;
    case kind::cholesky: return method::cholesky;
    case kind::qr: return method::qr;
    default: return method::ldl;
  }
}

std::string name_of(const rung& way) {
  return fmt::format("{}{} {} on {}", way.wanted.careful ? "careful " : "", way.wanted.type,
                     to_string(method_of(way.wanted.kind)), way.where);
}

bool wants_least_squares(const csr& a, const solve_options& options) {
  return a.rows() != a.cols() || options.method == method::qr;
}

void check_options(std::string_view operation, const csr& a, const solve_options& options) {
  const method asked = method_asked(options);
  if (a.rows() != a.cols() && asked != method::automatic && asked != method::qr) {
    fail<shape_error>(operation, "{} needs a square matrix, not {} x {}; qr takes any", to_string(asked),
                      a.rows(), a.cols());
  }
  if ((options.pivoting == pivoting::partial && asked != method::lu) ||
      (options.pivoting == pivoting::symmetric && asked != method::ldl)) {
    fail<value_error>(operation, "{} does not take {} pivoting", to_string(asked),
                      options.pivoting == pivoting::partial ? "partial" : "symmetric");
  }
  if (wants_least_squares(a, options) && (options.mixed_precision || options.scale == true ||
                                          options.pivot_threshold || options.pivoting != pivoting::automatic))
    fail<value_error>(operation, "qr takes no mixed precision, scaling or pivoting options");
  if (const auto threshold = options.pivot_threshold) {
    if (!(*threshold >= 0 && *threshold <= 1))
      fail<value_error>(operation, "pivot_threshold must be from 0 to 1, not {}", *threshold);
    if (asked == method::cholesky || options.pivoting == pivoting::none)
      fail<value_error>(operation, "pivot_threshold means nothing without pivoting");
  }
  if (options.rtol && !(*options.rtol > 0 && *options.rtol < 1))
    fail<value_error>(operation, "rtol must be between 0 and 1, not {}", *options.rtol);
  if (options.refinement.steps < 0)
    fail<value_error>(operation, "refinement cannot take {} steps", options.refinement.steps);
}

rung careful_host_rung(kind how, const csr& a, const solve_options& options) {
  request wanted = plain_request(how, a, options);
  wanted.careful = how != kind::cholesky;
  return {wanted, cpu};
}

std::vector<rung> rungs_for(std::string_view operation, const csr& a, const solve_options& options,
                            std::vector<std::string>& notes) {
  require_finite(operation, a);
  const rung qr{plain_request(kind::qr, a, options), cpu};
  if (wants_least_squares(a, options)) {
    if (a.where().is_gpu()) note_move_to_cpu(qr.wanted, notes);
    return {qr};
  }

  const method asked = method_asked(options);
  std::vector<kind> quick = quick_kinds(operation, a, asked);
  std::vector<rung> rungs;
  if (a.where().is_gpu()) {
    const std::vector<request> list = requests_for(quick, a, options, true);
    if (serving(module_id::direct_cuda, list.front()) == nullptr) {
      note_move_to_cpu(list.front(), notes);
    } else {
      for (const request& wanted : list) {
        if (serving(module_id::direct_cuda, wanted) != nullptr) rungs.push_back({wanted, a.where()});
      }
    }
  }
  for (const request& wanted : requests_for(quick, a, options, false)) rungs.push_back({wanted, cpu});
  if (asked != method::automatic) return rungs;
  rungs.push_back(qr);
  // With columns of very different sizes, the solution of least norm may be lost to cancellation.
  if (options.scale != false && equilibrate(a, false))
    rungs.push_back(careful_host_rung(kind::qr, a, options));
  return rungs;
}

direct_backend& backend_for(const rung& way, const csr& a, const solve_options& options) {
  if (way.where.is_gpu()) return load<direct_backend>(module_id::direct_cuda);
  const request& wanted = way.wanted;
  // SuiteSparse has only double precision. MUMPS has no Hermitian mode, and doubles the order instead.
  const bool is_large = a.entries() >= entries_for_mumps(wanted);
  const bool is_single = wanted.type == single_type(wanted.type);
  const bool mumps_first = (is_single && options.mixed_precision) ||
                           (is_large && (wanted.kind == kind::lu || wanted.type == float32));
  module_id order[] = {module_id::direct_suitesparse, module_id::direct_mumps};
  if (mumps_first) std::swap(order[0], order[1]);
  for (const module_id id : order) {
    if (direct_backend* library = serving(id, wanted)) return *library;
  }
  // The two serve every request between them, so one of these throws.
  load_module(order[0]);
  return load<direct_backend>(order[1]);
}

}  // namespace ingot::detail::direct
