#include "ingot/interop/dlpack.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "core/fail.hpp"
#include "core/gpu_runtime.hpp"
#include "core/immortal.hpp"
#include "core/recorder.hpp"
#include "core/shape.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/eval.hpp"
#include "ingot/memory.hpp"

namespace ingot {

using namespace detail;

namespace {

// The numbers that DLPack gives these.
enum device_type : std::int32_t { host_memory = 1, gpu_memory = 2, pinned_memory = 3, managed_memory = 13 };
enum flag : std::uint64_t { read_only_flag = 1, copied_flag = 2 };
enum class type_code : std::uint8_t { integer = 0, natural = 1, real = 2, brain = 4, complex = 5, truth = 6 };

constexpr const char* importing = "from_dlpack";
constexpr const char* exporting = "to_dlpack";

std::uint8_t code_of(dtype type) {
  type_code code = type == bfloat16 ? type_code::brain : type_code::real;
  if (type == boolean) code = type_code::truth;
  if (is_signed_integer(type)) code = type_code::integer;
  if (is_unsigned_integer(type)) code = type_code::natural;
  if (is_complex(type)) code = type_code::complex;
  return static_cast<std::uint8_t>(code);
}

dtype type_of(const dlpack_fields& tensor) {
  for (const dtype type : all_dtypes) {
    if (tensor.code == code_of(type) && tensor.bits == 8 * itemsize(type) && tensor.lanes == 1) return type;
  }
  fail<type_error>(importing, "no element type has code {}, {} bits and {} lanes", tensor.code, tensor.bits,
                   tensor.lanes);
}

device device_of(dlpack_place place, std::optional<device> wanted) {
  if (place.type == pinned_memory) return wanted.value_or(cpu);
  if (place.type == managed_memory) return wanted ? *wanted : gpu(place.id);
  if (place.type != host_memory && place.type != gpu_memory) {
    fail<device_error>(importing, "device type {} is neither the CPU nor CUDA", place.type);
  }
  const device actual = place.type == gpu_memory ? gpu(place.id) : cpu;
  if (wanted.value_or(actual) != actual) {
    fail<device_error>(importing, "the tensor is on {}, not {}; import it, and then use to()", actual,
                       *wanted);
  }
  return actual;
}

/// CuPy 14 divides a negative stride in bytes by the element's size as if it were unsigned. The result is too
/// great to mean anything else, so it is read as the address arithmetic would read it.
dims strides_of(const dlpack_fields& tensor, dtype type) {
  dims strides(tensor.strides, tensor.strides + tensor.ndim);
  for (std::int64_t& stride : strides) {
    std::uint64_t bytes = 0;
    if (!__builtin_mul_overflow(stride, itemsize(type), &bytes))
      stride = static_cast<std::int64_t>(bytes) / itemsize(type);
  }
  return strides;
}

/// Empty if there is nothing to keep order with.
std::optional<stream> borrow(const char* operation, dlpack_stream theirs, device where) {
  refuse_if_recording(operation, "a replay cannot repeat what other code does");
  if (theirs.number() < -1) fail<value_error>(operation, "{} is not a stream", theirs.number());
  if (theirs.number() == -1 || !where.is_gpu()) return {};
  auto* const native = reinterpret_cast<CUstream_st*>(theirs.number());
  if (native == current_stream(where).native()) return {};
  return stream(native, where);
}

bool is_writable(const array& x) { return !node_of(x).read_only && !overlaps_itself(x.shape(), x.strides()); }

/// Makes x shared memory, and ready on the current stream for whatever the other side may do with it.
void* share(const array& x, bool writable) {
  if (writable) return x.data<void>();
  const void* first = x.data<const void>();
  if (first != nullptr) {
    // Not every consumer honours the read-only flag, and the tensor may come back as another array.
    settle_readers(*node_of(x).owner);
    node_of(x).owner->external = true;
  }
  return const_cast<void*>(first);
}

void* share_with(const char* operation, const array& x, bool writable, dlpack_stream consumer) {
  const std::optional<stream> theirs = borrow(operation, consumer, x.device());
  void* const first = share(x, writable);
  if (theirs) theirs->wait(event(current_stream(x.device())));
  return first;
}

void wait_for_producer(const dlpack_fields& tensor, device where, dlpack_stream producer) {
  // A GPU may still be writing pinned or managed memory that the CPU is to read.
  const bool through_gpu = tensor.place.type != host_memory && !where.is_gpu() && gpu_count() > 0;
  const device working = through_gpu ? gpu(tensor.place.id) : where;
  if (const auto theirs = borrow(importing, producer, working)) current_stream(working).wait(event(*theirs));
  if (through_gpu) synchronize(working);
}

}  // namespace

dlpack_place dlpack_device(device where) {
  return where.is_gpu() ? dlpack_place{gpu_memory, where.index()} : dlpack_place{host_memory, 0};
}

void hand_over(const array& x, dlpack_stream consumer) {
  share_with("hand_over", x, is_writable(x), consumer);
}

void take_back(const array& x, dlpack_stream producer) {
  if (const auto theirs = borrow("take_back", producer, x.device())) {
    current_stream(x.device()).wait(event(*theirs));
  }
  // As the last writer, the current stream is the one that Ingot's others will wait for.
  address_for_write(x, current_queue(x.device()));
}

array detail::import_dlpack(const dlpack_fields& tensor, void (*release)(void*), void* owner,
                            const from_dlpack_options& options) {
  std::unique_ptr<void, void (*)(void*)> unless_taken(owner, release);
  if (owner == nullptr) fail<value_error>(importing, "the tensor is null");
  if (tensor.major_version != dlpack_major_version) {
    fail<value_error>(importing, "the tensor is of DLPack {}.x, not 1.x", tensor.major_version);
  }
  if (tensor.ndim < 0 || tensor.ndim > max_rank) {
    fail<shape_error>(importing, "rank {} is not from 0 to {}", tensor.ndim, max_rank);
  }
  if (tensor.ndim > 0 && tensor.shape == nullptr) fail<value_error>(importing, "the shape is null");
  const dtype type = type_of(tensor);
  const dims shape(tensor.shape, tensor.shape + tensor.ndim);
  wrap_options how{.device = device_of(tensor.place, options.device), .release = release, .owner = owner};
  if (tensor.strides != nullptr) how.strides = strides_of(tensor, type);
  std::byte* const first =
      tensor.data != nullptr ? static_cast<std::byte*>(tensor.data) + tensor.byte_offset : nullptr;
  wait_for_producer(tensor, how.device, options.stream);
  try {
    array imported = wrap(static_cast<void*>(first), type, shape, how);
    static_cast<void>(unless_taken.release());  // NOLINT(bugprone-unused-return-value): the array has it now
    node_of(imported).read_only = (tensor.flags & read_only_flag) != 0;
    return imported;
  } catch (const error& failure) {
    const std::string_view message = failure.what();
    rethrow(error(failure.code(), importing + std::string(message.substr(message.find(':')))));
  }
}

dlpack_loan::dlpack_loan(const array& x, bool versioned, const to_dlpack_options& options)
    : lent_(options.copy ? x.copy() : x), shape_(lent_.shape()), strides_(lent_.strides()) {
  const bool writable = !options.read_only && is_writable(lent_);
  if (!writable && !versioned) {
    fail<value_error>(
        exporting, "a legacy tensor cannot say that it is read-only; ask for a versioned one, or for a copy");
  }
  fields_ = {.flags = (writable ? 0 : std::uint64_t{read_only_flag}) |
                      (options.copy ? std::uint64_t{copied_flag} : 0),
             .data = share_with(exporting, lent_, writable, options.stream),
             .place = dlpack_device(x.device()),
             .ndim = x.ndim(),
             .code = code_of(x.dtype()),
             .bits = static_cast<std::uint8_t>(8 * itemsize(x.dtype())),
             .shape = shape_.begin(),
             .strides = strides_.begin()};
}

// A consumer may call the deleter with its kernels still queued, on streams that it never named or has since
// destroyed. So a stream that waits for the whole GPU becomes a reader, and the memory is reused only after
// it.
dlpack_loan::~dlpack_loan() {
  if (!lent_.device().is_gpu() || lent_.size() == 0) return;
  // The wait would break a capture that is under way, so the memory is then held until a later release.
  struct held_back {
    std::mutex mutex;
    std::vector<array> arrays;
  };
  auto& [mutex, unfenced] = immortal<held_back>();
  std::vector<array> fenced;  // dropped outside the lock, since that may call another deleter
  const std::lock_guard lock(mutex);
  unfenced.push_back(std::move(lent_));
  try {
    while (!unfenced.empty() && !recorder::any_capturing()) {
      const recorder::scope paused(nullptr);
      const device where = unfenced.back().device();
      const stream_scope fence{stream(where)};
      cuda_runtime().wait_for_device(current_queue(where));
      address_for_read(unfenced.back(), current_queue(where));
      fenced.push_back(std::move(unfenced.back()));
      unfenced.pop_back();
    }
  } catch (const error&) {  // NOLINT(bugprone-empty-catch): as for a capture
  }
}

}  // namespace ingot
