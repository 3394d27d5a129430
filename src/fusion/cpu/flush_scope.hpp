#pragma once

#include <cstdint>

namespace ingot::detail::host {

/// If asked, has this thread treat subnormal operands and results as zero until the end of the scope.
class flush_scope {
 public:
  explicit flush_scope(bool flush) : flush_(flush) {
    if (!flush_) return;
    saved_ = control();
    set_control(saved_ | flush_bits);
  }
  flush_scope(const flush_scope&) = delete;
  flush_scope& operator=(const flush_scope&) = delete;
  ~flush_scope() {
    if (flush_) set_control(saved_);
  }

 private:
#ifdef __x86_64__
  static constexpr std::uint64_t flush_bits = 0x8040;
  static std::uint64_t control() { return __builtin_ia32_stmxcsr(); }
  static void set_control(std::uint64_t bits) { __builtin_ia32_ldmxcsr(static_cast<unsigned>(bits)); }
#else
  static constexpr std::uint64_t flush_bits = 1 << 24;
  static std::uint64_t control() {
    std::uint64_t bits = 0;
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
  }
  static void set_control(std::uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits)); }
#endif

  bool flush_;
  std::uint64_t saved_ = 0;
};

}  // namespace ingot::detail::host
