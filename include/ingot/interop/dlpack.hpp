#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include "ingot/array.hpp"
#include "ingot/stream.hpp"

// DLPack in and out, with no copy. The structs come from whichever dlpack.h you include, of version 0.6 or
// later: this header needs none.
namespace ingot {

/// Another library's CUDA stream, as DLPack's Python protocol numbers them. It means nothing on the CPU.
class dlpack_stream {
 public:
  /// CUDA's legacy default stream, which is what `stream=None` means.
  dlpack_stream() = default;
  /// 1 is the legacy default stream, 2 the per-thread one, and a greater number a cudaStream_t.
  template <std::integral Number>
  dlpack_stream(Number number) : number_(number == 0 ? 1 : static_cast<std::intptr_t>(number)) {}
  dlpack_stream(CUstream_st* native) : dlpack_stream(reinterpret_cast<std::intptr_t>(native)) {}
  dlpack_stream(const stream& ours) : dlpack_stream(ours.native()) {}

  /// No stream: the caller sees to the order of work.
  static dlpack_stream none() { return -1; }

  /// The argument for `__dlpack__(stream=...)`.
  std::intptr_t number() const { return number_; }

 private:
  std::intptr_t number_ = 1;
};

/// Orders what `consumer` does next after Ingot's work on x. It blocks nothing. to_dlpack does this itself;
/// call it when Ingot has used a shared array again.
INGOT_API void hand_over(const array& x, dlpack_stream consumer);
/// Orders Ingot's next use of x after what `producer` holds now. from_dlpack does this itself.
INGOT_API void take_back(const array& x, dlpack_stream producer);

struct to_dlpack_options {
  /// The stream on which the consumer will use the tensor.
  dlpack_stream stream{};
  /// Forbids writes. An array that Ingot could not write either, such as a broadcast one, always does.
  bool read_only = false;
  /// Gives a contiguous copy, which the consumer alone has.
  bool copy = false;
};

struct from_dlpack_options {
  /// Where the producer has work on the tensor queued, besides Ingot's current stream.
  dlpack_stream stream{};
  /// Pinned and managed memory can be an array of either device; by default of the CPU and the GPU.
  std::optional<ingot::device> device{};
};

/// A DLDevice, for `__dlpack_device__`.
struct dlpack_place {
  std::int32_t type = 0;
  std::int32_t id = 0;
};

INGOT_API dlpack_place dlpack_device(device where);

/// DLManagedTensorVersioned, or the legacy DLManagedTensor.
template <class Managed>
concept managed_tensor = requires(Managed* managed) {
  managed->dl_tensor.byte_offset;
  managed->manager_ctx;
  managed->deleter(managed);
};

namespace detail {

template <class Managed>
concept versioned_tensor = requires(Managed managed) {
  managed.version.major;
};

inline constexpr std::uint32_t dlpack_major_version = 1;

/// The fields of either struct.
struct dlpack_fields {
  std::uint32_t major_version = dlpack_major_version;
  std::uint64_t flags = 0;
  void* data = nullptr;
  dlpack_place place{};
  std::int32_t ndim = 0;
  std::uint8_t code = 0;
  std::uint8_t bits = 0;
  std::uint16_t lanes = 1;
  std::int64_t* shape = nullptr;
  std::int64_t* strides = nullptr;
  std::uint64_t byte_offset = 0;
};

/// Calls release(owner) exactly once, even if it throws, unless the owner is null.
INGOT_API array import_dlpack(const dlpack_fields& tensor, void (*release)(void*), void* owner,
                              const from_dlpack_options& options);

/// Keeps an exported array alive, with the shape and strides that its tensor points to.
class dlpack_loan {
 public:
  INGOT_API dlpack_loan(const array& x, bool versioned, const to_dlpack_options& options);
  dlpack_loan(const dlpack_loan&) = delete;
  dlpack_loan& operator=(const dlpack_loan&) = delete;
  INGOT_API ~dlpack_loan();

  const dlpack_fields& fields() const { return fields_; }

 private:
  array lent_;
  dims shape_;
  dims strides_;
  dlpack_fields fields_;
};

}  // namespace detail

/// An array over the tensor's memory. It takes the tensor over, and calls its deleter once no array and no
/// queued work uses it, or at once if it throws.
template <managed_tensor Managed>
array from_dlpack(Managed* managed, const from_dlpack_options& options = {}) {
  const auto read = [&] {
    detail::dlpack_fields fields;
    if constexpr (detail::versioned_tensor<Managed>) {
      fields.major_version = managed->version.major;
      // In any other major version, only the deleter is known to be where it is here.
      if (fields.major_version != detail::dlpack_major_version) return fields;
      fields.flags = managed->flags;
    }
    const auto& tensor = managed->dl_tensor;
    fields.data = tensor.data;
    // A newer producer's device type may be outside this header's enum.
    static_assert(sizeof tensor.device == sizeof fields.place);
    fields.place = __builtin_bit_cast(dlpack_place, tensor.device);
    fields.ndim = tensor.ndim;
    fields.code = tensor.dtype.code;
    fields.bits = tensor.dtype.bits;
    fields.lanes = tensor.dtype.lanes;
    fields.shape = tensor.shape;
    fields.strides = tensor.strides;
    fields.byte_offset = tensor.byte_offset;
    return fields;
  };
  const auto release = [](void* owner) {
    auto* const given = static_cast<Managed*>(owner);
    if (given->deleter != nullptr) given->deleter(given);
  };
  return detail::import_dlpack(managed != nullptr ? read() : detail::dlpack_fields(), release, managed,
                               options);
}

/// A tensor over x's memory, which stays alive until the consumer calls the deleter, from any thread.
template <managed_tensor Managed>
[[nodiscard]] Managed* to_dlpack(const array& x, const to_dlpack_options& options = {}) {
  struct holder {
    detail::dlpack_loan loan;
    Managed managed;
  };
  auto* const made = new holder{{x, detail::versioned_tensor<Managed>, options}, {}};
  const detail::dlpack_fields& fields = made->loan.fields();
  Managed& managed = made->managed;
  if constexpr (detail::versioned_tensor<Managed>) {
    managed.version = {fields.major_version, 0};
    managed.flags = fields.flags;
  }
  managed.manager_ctx = made;
  managed.deleter = [](Managed* self) { delete static_cast<holder*>(self->manager_ctx); };
  auto& tensor = managed.dl_tensor;
  tensor.data = fields.data;
  tensor.device = {static_cast<decltype(tensor.device.device_type)>(fields.place.type), fields.place.id};
  tensor.ndim = fields.ndim;
  tensor.dtype = {fields.code, fields.bits, fields.lanes};
  tensor.shape = fields.shape;
  tensor.strides = fields.strides;
  return &managed;
}

}  // namespace ingot
