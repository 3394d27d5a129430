#pragma once

#include "fusion/kernel/base.hpp"

namespace ingot::kernel {

/// The GPU kernel that calls body(i) for each i below `count`.
template <class Body>
struct loop {
  static constexpr const char* source = Body::source;
  static constexpr int threads = 256;

  Body body;
  i64 count;

#ifdef __CUDACC__
  INGOT_FN void operator()() const {
    for (i64 i = i64{blockIdx.x} * threads + threadIdx.x; i < count; i += i64{gridDim.x} * threads) body(i);
  }
#endif
};

template <class Body>
INGOT_FN loop<Body> loop_of(i64 count, const Body& body) {
  return {body, count};
}

}  // namespace ingot::kernel
