#include "distributed/mpi/communicator.hpp"

#include <dlfcn.h>
#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <optional>

#include "core/fail.hpp"

namespace ingot::detail::distributed {
namespace {

void start_mpi() {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (!mpi_is_running()) fail<value_error>("mpi_grid", "MPI has been finalised");
  int is_started = 0;
  MPI_Initialized(&is_started);
  if (is_started != 0) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  // After a failure the other ranks may be waiting for this one. Leaving at once has mpirun stop them.
  on_exit(
      [](int status, void* /*unused*/) {
        if (status == 0 && mpi_is_running()) MPI_Finalize();
      },
      nullptr);
}

/// The cores that this rank may use, over the ranks of its machine that may use any of them.
int share_of_cores(MPI_Comm all) {
  cpu_set_t own{};
  if (sched_getaffinity(0, sizeof(own), &own) != 0) CPU_SET(0, &own);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int size = 0;
  MPI_Comm_size(machine, &size);
  std::vector<cpu_set_t> sets(size);
  MPI_Allgather(&own, sizeof(own), MPI_BYTE, sets.data(), sizeof(own), MPI_BYTE, machine);
  MPI_Comm_free(&machine);
  const auto rivals = std::ranges::count_if(sets, [&](cpu_set_t other) {
    CPU_AND(&other, &other, &own);
    return CPU_COUNT(&other) > 0;
  });
  return std::max(CPU_COUNT(&own) / static_cast<int>(rivals), 1);
}

/// The BLAS under ScaLAPACK may be another.
template <class Function>
Function* from_openblas(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

int openblas_threads() {
  static auto* const get = from_openblas<int()>("openblas_get_num_threads");
  return get != nullptr ? get() : 1;
}

void set_openblas_threads(int count) {
  static auto* const set = from_openblas<void(int)>("openblas_set_num_threads");
  if (set != nullptr && count != openblas_threads()) set(count);
}

std::optional<error> failure_of(std::string_view operation, const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const error& failure) {
    return failure;
  } catch (const std::bad_alloc&) {
    return error(error_code::memory, fmt::format("{}: out of memory", operation));
  } catch (const std::exception& failure) {
    return error(error_code::value, fmt::format("{}: {}", operation, failure.what()));
  } catch (...) {
    return error(error_code::value, fmt::format("{}: the caller's function threw", operation));
  }
}

}  // namespace

bool mpi_is_running() {
  int is_over = 0;
  MPI_Finalized(&is_over);
  return is_over == 0;
}

communicator::communicator(MPI_Comm given) {
  start_mpi();
  int joins_two = 0;
  if (given != MPI_COMM_NULL) MPI_Comm_test_inter(given, &joins_two);
  if (given == MPI_COMM_NULL || joins_two != 0)
    fail<value_error>("mpi_grid", "it needs a communicator within one group");
  MPI_Comm_dup(given, &handle_);
  // No call's status is checked, whatever the program has chosen for its own.
  MPI_Comm_set_errhandler(handle_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
  share_of_cores_ = share_of_cores(handle_);
}

communicator::~communicator() {
  if (mpi_is_running()) MPI_Comm_free(&handle_);
}

void communicator::together(std::string_view operation, std::string_view arguments,
                            const std::function<void()>& work) const {
  any_together(operation, arguments, [&] { return work(), false; });
}

bool communicator::any_together(std::string_view operation, std::string_view arguments,
                                const std::function<bool()>& work) const {
  if (!mpi_is_running()) fail<value_error>(operation, "MPI has been finalised");
  const fair_threads threads(*this);
  bool answer = false;
  const std::optional<error> failure = failure_of(operation, [&] { answer = work(); });
  const std::string call = fmt::format("{}({})", operation, arguments);
  const std::uint64_t hash = std::hash<std::string>()(call) >> 1;
  // The first rank that failed, the first that did not, the least and the greatest hash, and any true answer.
  std::int64_t least[] = {failure ? rank_ : size_, failure ? size_ : rank_, static_cast<std::int64_t>(hash),
                          -static_cast<std::int64_t>(hash), answer ? -1 : 0};
  MPI_Allreduce(MPI_IN_PLACE, least, std::size(least), MPI_INT64_T, MPI_MIN, handle_);
  if (const auto culprit = static_cast<int>(least[0]); culprit < size_) {
    const std::string told =
        broadcast(failure ? static_cast<char>(failure->code()) + std::string(failure->what()) : "", culprit);
    rethrow({static_cast<error_code>(told[0]),
             told.substr(1) + (least[1] < size_ ? fmt::format(" (on rank {})", culprit) : "")});
  }
  if (least[2] == -least[3]) return least[4] < 0;
  const std::string first = broadcast(call, 0);
  int other = call == first ? size_ : rank_;
  MPI_Allreduce(MPI_IN_PLACE, &other, 1, MPI_INT, MPI_MIN, handle_);
  fail<shape_error>(first.substr(0, first.find('(')),
                    "the ranks differ: rank 0 calls {}, and rank {} calls {}", first, other,
                    broadcast(call, other));
}

std::string communicator::broadcast(std::string text, int root) const {
  auto length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, root, handle_);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, root, handle_);
  return text;
}

dims communicator::broadcast(const dims& values, int root) const {
  std::int64_t packed[max_rank + 1] = {values.size()};
  std::ranges::copy(values, packed + 1);
  MPI_Bcast(packed, max_rank + 1, MPI_INT64_T, root, handle_);
  return {packed + 1, packed + 1 + packed[0]};
}

communicator::fair_threads::fair_threads(const communicator& ranks)
    : openmp_(omp_get_max_threads()), openblas_(openblas_threads()) {
  omp_set_num_threads(std::min(openmp_, ranks.share_of_cores_));
  set_openblas_threads(std::min(openblas_, ranks.share_of_cores_));
}

communicator::fair_threads::~fair_threads() {
  set_openblas_threads(openblas_);
  omp_set_num_threads(openmp_);
}

}  // namespace ingot::detail::distributed
