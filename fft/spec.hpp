// What a transform is, apart from where it runs.
//
//   forward   X[k] =       sum_n x[n] exp(-2 pi i k n / N)
//   inverse   x[n] = 1 / N sum_k X[k] exp(+2 pi i k n / N)
//
// Arrays are dense and row-major, with the batch as their slowest axis. A complex number is two scalars.
// The spectrum of real data keeps the bins 0 ... N / 2 of the last axis.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

namespace undertow::fft {

/// The longest axis of a complex transform. The last axis of a real one may be twice this, if it is even.
inline constexpr int max_length = 1 << 17;
/// The most points in one item of a batch.
inline constexpr std::int64_t max_points = std::int64_t{1} << 29;

/// The bits of an IEEE 754 binary16 number, as in CUDA's __half and GCC's _Float16.
struct Half {
  std::uint16_t bits;
};

enum class Precision { float16, float32, float64, as_computed };

template <class Scalar>
inline constexpr Precision precision_of = std::is_same_v<Scalar, Half>    ? Precision::float16
                                          : std::is_same_v<Scalar, float> ? Precision::float32
                                                                          : Precision::float64;

std::string_view name(Precision precision);
constexpr int bytes(Precision precision) { return 2 << static_cast<int>(precision); }

enum class Domain { real, complex };

/// The sign of the forward exponent. `positive` swaps the roles of the two spaces in a complex transform, so that it
/// is a spectrum that is padded or cropped.
enum class Sign { negative, positive };

/// Overrides of what a plan derives from the device, for experiments. Zero leaves the choice to the plan.
struct Tuning {
  int tile_points = 0;          ///< complex numbers that a GPU team holds in scratch
  int points_per_thread = 0;    ///< of those, how many fall to one thread
  int block = 0;                ///< complex numbers that lie together in the second buffers; a power of two
  std::size_t group_bytes = 0;  ///< the size of a second buffer, which sets how many items go through at once
};

struct Spec {
  std::vector<int> size{};    ///< of the transform: one to three axes, slowest first, with factors 2, 3 and 5
  std::vector<int> input{};   ///< the corner that holds the input, the rest being zero; empty for all
  std::vector<int> output{};  ///< the corner of the inverse that is wanted; empty for all
  int batch = 1;
  Domain domain = Domain::real;
  Precision input_precision = Precision::as_computed;
  Sign sign = Sign::negative;
  Tuning tuning{};
};

/// With the template t as a Spec's input, and indices modulo its size:
enum class Product {
  correlation,  ///< out[n] = sum_m conj(t[m]) image[n + m]
  convolution   ///< out[n] = sum_m t[m] image[n - m]
};

enum class Keep {
  all,     ///< one output for each template
  maximum  ///< at each point, the largest output so far and the template that gave it
};

struct Search {
  std::vector<int> image{};  ///< the corner that holds the image; empty for all
  Product product = Product::correlation;
  Keep keep = Keep::all;
};

/// The smallest even size of at least `least` whose prime factors are 2, 3 and 5.
int good_size(int least);

/// Fill in what was left empty, and throw an Error that names whatever cannot be done.
Spec completed(Spec spec, Precision compute);
Search completed(Search search, Spec const& spec);

}  // namespace undertow::fft
