// Small transforms in registers: v[k] <- sum_n v[n] exp(sign 2 pi i k n / radix).
#pragma once

#include "fft/kernels/numbers.hpp"

namespace undertow::fft {

template <class Real, int sign>
struct Butterfly {
  template <class Value>
  static UNDERTOW_FFT_INLINE void apply(Value (&)[1]) {}

  template <class Value>
  static UNDERTOW_FFT_INLINE void apply(Value (&v)[2]) {
    Value const difference = v[0] - v[1];
    v[0] = v[0] + v[1];
    v[1] = difference;
  }

  template <class Value>
  static UNDERTOW_FFT_INLINE void apply(Value (&v)[3]) {
    Value const sum = v[1] + v[2];
    Value const even = v[0] - scaled(sum, Real(0.5));
    Value const odd = scaled(quarter_turn<sign>(v[1] - v[2]), sin_60);
    v[0] = v[0] + sum;
    v[1] = even + odd;
    v[2] = even - odd;
  }

  template <class Value>
  static UNDERTOW_FFT_INLINE void apply(Value (&v)[4]) {
    Value const even_sum = v[0] + v[2];
    Value const even_difference = v[0] - v[2];
    Value const odd_sum = v[1] + v[3];
    Value const odd_difference = quarter_turn<sign>(v[1] - v[3]);
    v[0] = even_sum + odd_sum;
    v[1] = even_difference + odd_difference;
    v[2] = even_sum - odd_sum;
    v[3] = even_difference - odd_difference;
  }

  template <class Value>
  static UNDERTOW_FFT_INLINE void apply(Value (&v)[5]) {
    Value const sum_1 = v[1] + v[4];
    Value const sum_2 = v[2] + v[3];
    Value const difference_1 = quarter_turn<sign>(v[1] - v[4]);
    Value const difference_2 = quarter_turn<sign>(v[2] - v[3]);
    Value const even_1 = v[0] + scaled(sum_1, cos_72) + scaled(sum_2, cos_144);
    Value const even_2 = v[0] + scaled(sum_1, cos_144) + scaled(sum_2, cos_72);
    Value const odd_1 = scaled(difference_1, sin_72) + scaled(difference_2, sin_144);
    Value const odd_2 = scaled(difference_1, sin_144) - scaled(difference_2, sin_72);
    v[0] = v[0] + sum_1 + sum_2;
    v[1] = even_1 + odd_1;
    v[2] = even_2 + odd_2;
    v[3] = even_2 - odd_2;
    v[4] = even_1 - odd_1;
  }

  /// Radices 8 and 16, as four columns of 2 or 4 and then rows of 4.
  template <class Value, int radix>
  static UNDERTOW_FFT_INLINE void apply(Value (&v)[radix]) {
    static_assert(radix == 8 || radix == 16);
    constexpr int height = radix / 4;
    Value rows[height][4];
    UNDERTOW_FFT_UNROLL
    for (int n = 0; n < 4; ++n) {
      Value column[height];
      UNDERTOW_FFT_UNROLL
      for (int k = 0; k < height; ++k) column[k] = v[n + 4 * k];
      apply(column);
      UNDERTOW_FFT_UNROLL
      for (int k = 0; k < height; ++k) rows[k][n] = turn(column[k], n * k * 16 / radix);
    }
    UNDERTOW_FFT_UNROLL
    for (int k = 0; k < height; ++k) {
      apply(rows[k]);
      UNDERTOW_FFT_UNROLL
      for (int n = 0; n < 4; ++n) v[k + height * n] = rows[k][n];
    }
  }

 private:
  static constexpr Real cos_22 = 0.92387953251128675613, sin_22 = 0.38268343236508977173;
  static constexpr Real sin_45 = 0.70710678118654752440, sin_60 = 0.86602540378443864676;
  static constexpr Real cos_72 = 0.30901699437494742410, sin_72 = 0.95105651629515357212;
  static constexpr Real cos_144 = -0.80901699437494742410, sin_144 = 0.58778525229247312917;

  /// Turns by sixteenths of a circle, a constant once the loops are unrolled.
  template <class Value>
  static UNDERTOW_FFT_INLINE Value turn(Value const& value, int sixteenths) {
    switch (sixteenths) {
      case 1: return value * Complex<Real>{cos_22, sign * sin_22};
      case 2: return scaled(quarter_turn<sign>(value) + value, sin_45);
      case 3: return value * Complex<Real>{sin_22, sign * cos_22};
      case 4: return quarter_turn<sign>(value);
      case 6: return scaled(quarter_turn<sign>(value) - value, sin_45);
      case 9: return value * Complex<Real>{-cos_22, -sign * sin_22};
      default: return value;
    }
  }
};

}  // namespace undertow::fft
