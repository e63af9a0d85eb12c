#pragma once

#ifdef __CUDACC__
#include <cuda_bf16.h>
#endif

#include "core/portable.hpp"

namespace undertow {

/// The upper half of a float, rounded to nearest even.
class Bfloat16 {
 public:
  Bfloat16() = default;
  UNDERTOW_INLINE explicit Bfloat16(float value) {
#ifdef __CUDA_ARCH__
    bits_ = __bfloat16_as_ushort(__float2bfloat16_rn(value));
#else
    std::uint32_t word = 0;
    std::memcpy(&word, &value, sizeof word);
    bool const is_nan = (word & 0x7fffffffU) > 0x7f800000U;  // rounding could carry it into a number
    bits_ = is_nan ? 0x7fc0U : (word + 0x7fffU + (word >> 16 & 1U)) >> 16;
#endif
  }

  UNDERTOW_INLINE explicit operator float() const {
    std::uint32_t const word = std::uint32_t{bits_} << 16;
    float value = 0;
    std::memcpy(&value, &word, sizeof value);
    return value;
  }

 private:
  std::uint16_t bits_;
};

}  // namespace undertow
