#pragma once

#include <cstdint>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace undertow {

/// While it lives, the calling thread takes denormal numbers as zero. The front of every wave is made of them,
/// and many processors need a hundred times longer for each.
class FlushDenormals {
 public:
  FlushDenormals() : saved_(mode()) { set_mode(flushing); }
  ~FlushDenormals() { set_mode(saved_); }
  FlushDenormals(FlushDenormals const&) = delete;
  FlushDenormals& operator=(FlushDenormals const&) = delete;

 private:
  // The whole mode is set, so that every thread also rounds to nearest and traps nothing.
#if defined(__SSE__)
  static constexpr std::uint64_t flushing = 0x9fc0;
  static std::uint64_t mode() { return _mm_getcsr(); }
  static void set_mode(std::uint64_t mode) { _mm_setcsr(mode); }
#elif defined(__aarch64__)
  static constexpr std::uint64_t flushing = 1U << 24;
  static std::uint64_t mode() {
    std::uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void set_mode(std::uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#else
  static constexpr std::uint64_t flushing = 0;
  static std::uint64_t mode() { return 0; }
  static void set_mode(std::uint64_t /*mode*/) {}
#endif

  std::uint64_t saved_;
};

}  // namespace undertow
