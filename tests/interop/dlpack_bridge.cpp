// Ingot's side of dlpack_test.py, which loads it with ctypes. A call that fails leaves its message in
// last_error.

#include <dlpack/dlpack.h>

#include <algorithm>
#include <complex>
#include <string>

#include "ingot/ingot.hpp"
#include "ingot/interop/dlpack.hpp"

namespace {

namespace ig = ingot;

#ifdef DLPACK_MAJOR_VERSION
using newest = DLManagedTensorVersioned;
#else
using newest = DLManagedTensor;
#endif

std::string message;

/// Not the default stream, which keeps order with CUDA's own whatever the hand-over does.
const ig::stream& side_stream() {
  static const ig::stream side;
  return side;
}

template <class Function>
auto call(Function function) -> decltype(function()) {
  message.clear();
  try {
    const ig::stream_scope scope(side_stream());
    return function();
  } catch (const ig::error& failure) {
    message = failure.what();
    return decltype(function())();
  }
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

const char* last_error() { return message.c_str(); }
bool has_versions() { return !std::is_same_v<newest, DLManagedTensor>; }
int count_gpus() { return ig::gpu_count(); }

std::intptr_t own_stream() {
  return call([] { return ig::dlpack_stream(ig::current_stream()).number(); });
}

ig::array* import_tensor(void* tensor, bool versioned, std::intptr_t stream, bool for_cpu) {
  return call([&] {
    const ig::from_dlpack_options options{stream, for_cpu ? std::optional(ig::cpu) : std::nullopt};
    return new ig::array(versioned ? ig::from_dlpack(static_cast<newest*>(tensor), options)
                                   : ig::from_dlpack(static_cast<DLManagedTensor*>(tensor), options));
  });
}

void* export_tensor(const ig::array* x, bool versioned, std::intptr_t stream) {
  return call([&]() -> void* {
    if (versioned) return ig::to_dlpack<newest>(*x, {.stream = stream});
    return ig::to_dlpack<DLManagedTensor>(*x, {.stream = stream});
  });
}

void drop(const ig::array* x) { delete x; }
int device_type(const ig::array* x) { return ig::dlpack_device(x->device()).type; }
const char* type_name(const ig::array* x) { return to_string(x->dtype()); }

const void* address(const ig::array* x) {
  return call([&] { return x->data<const void>(); });
}

void read_values(const ig::array* x, std::complex<double>* values) {
  call([&] { std::ranges::copy(x->to_vector<std::complex<double>>(), values); });
}

ig::array* filled(std::int64_t size, double value) {
  return call([&] { return new ig::array(ig::eval(ig::full({size}, value, ig::float32))); });
}

void add_one(ig::array* x) {
  call([&] { *x += 1; });
}

/// Queues tens of milliseconds of work.
void keep_busy() {
  call([] {
    ig::array ballast = ig::zeros({1 << 27}, ig::float32);
    for (int pass = 0; pass < 200; ++pass) ballast += 1;
  });
}

void hand_over(const ig::array* x, std::intptr_t stream) {
  call([&] { ig::hand_over(*x, stream); });
}

void take_back(const ig::array* x, std::intptr_t stream) {
  call([&] { ig::take_back(*x, stream); });
}
}
#pragma GCC visibility pop
