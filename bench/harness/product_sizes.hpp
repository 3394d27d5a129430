#pragma once

#include <cstdint>

// The products that both Ingot and OpenBLAS are timed on.
namespace bench {

struct product_size {
  std::int64_t items;
  std::int64_t m;
  std::int64_t k;
  std::int64_t n;
};

inline constexpr product_size large_real_product{1, 4096, 4096, 4096};
inline constexpr product_size large_complex_product{1, 2048, 2048, 2048};
inline constexpr product_size middling_product{1, 512, 512, 512};
inline constexpr product_size batch_of_8{200'000, 8, 8, 8};
inline constexpr product_size batch_of_32{20'000, 32, 32, 32};

/// How often a product and an element-wise pass take turns in one timed call.
inline constexpr int alternations = 10;

}  // namespace bench
