#pragma once

#include "core/portable.hpp"

namespace undertow {

/// The upper half of a float, rounded to nearest even.
class Bfloat16 {
 public:
  UNDERTOW_INLINE explicit Bfloat16(float value) {
    std::uint32_t word = 0;
    std::memcpy(&word, &value, sizeof word);
    bool const is_nan = (word & 0x7fffffffU) > 0x7f800000U;  // rounding could carry it into a number
    bits_ = is_nan ? 0x7fc0U : (word + 0x7fffU + (word >> 16 & 1U)) >> 16;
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
