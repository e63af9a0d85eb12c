// The usual way to correlate: pad each template, transform it whole, multiply, and transform back.
#pragma once

#include <fftw3.h>

#include <array>
#include <vector>

#include "core/kokkos.hpp"
#include "fft/spec.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cufft.h>
#endif

namespace undertow::perf {

inline std::int64_t points(std::vector<int> const& extents) {
  std::int64_t product = 1;
  for (int const n : extents) product *= n;
  return product;
}

inline std::int64_t bins(std::vector<int> const& size) { return points(size) / size.back() * (size.back() / 2 + 1); }

struct alignas(8) Bin {
  float re, im;
};

/// Batched real transforms by the device's best-known library.
template <class Space>
class Library;

template <>
class Library<CpuSpace> {
 public:
  static constexpr char const* name = "fftw";

  /// Templates that go through together: enough for one thread's cache, or as many for every thread.
  static std::vector<std::int64_t> group_points(std::int64_t item) {
    std::int64_t const least = std::max<std::int64_t>(item, 1 << 16);
    return {least, item < 1 << 22 ? least * host_threads() : least};
  }

  Library(std::vector<int> const& size, int count, float* real, Bin* spectrum, float* output) {
    static int const has_threads = fftwf_init_threads();
    require(has_threads != 0, "FFTW cannot start its threads");
    fftwf_plan_with_nthreads(host_threads());
    int const rank = static_cast<int>(size.size());
    int const reals = static_cast<int>(points(size));
    int const complexes = static_cast<int>(bins(size));
    forward_ = fftwf_plan_many_dft_r2c(rank, size.data(), count, real, nullptr, 1, reals, cast(spectrum), nullptr, 1,
                                       complexes, FFTW_MEASURE);
    inverse_ = fftwf_plan_many_dft_c2r(rank, size.data(), count, cast(spectrum), nullptr, 1, complexes, output, nullptr,
                                       1, reals, FFTW_MEASURE);
  }
  ~Library() {
    fftwf_destroy_plan(forward_);
    fftwf_destroy_plan(inverse_);
  }
  Library(Library const&) = delete;

  void forward(float* real, Bin* spectrum) { fftwf_execute_dft_r2c(forward_, real, cast(spectrum)); }
  void inverse(Bin* spectrum, float* real) { fftwf_execute_dft_c2r(inverse_, cast(spectrum), real); }

 private:
  static fftwf_complex* cast(Bin* spectrum) { return reinterpret_cast<fftwf_complex*>(spectrum); }

  fftwf_plan forward_, inverse_;
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
class Library<Kokkos::Cuda> {
 public:
  static constexpr char const* name = "cufft";

  /// Groups that stay in the L2 cache, and the whole batch.
  static std::vector<std::int64_t> group_points(std::int64_t) { return {1 << 21, 1 << 22, std::int64_t{1} << 40}; }

  Library(std::vector<int> size, int count, float*, Bin*, float*) {
    for (auto [plan, type] : {std::pair(&forward_, CUFFT_R2C), std::pair(&inverse_, CUFFT_C2R)}) {
      check(cufftPlanMany(plan, static_cast<int>(size.size()), size.data(), nullptr, 1, 0, nullptr, 1, 0, type, count));
      check(cufftSetStream(*plan, Kokkos::Cuda().cuda_stream()));
    }
  }
  ~Library() {
    cufftDestroy(forward_);
    cufftDestroy(inverse_);
  }
  Library(Library const&) = delete;

  void forward(float* real, Bin* spectrum) { check(cufftExecR2C(forward_, real, cast(spectrum))); }
  void inverse(Bin* spectrum, float* real) { check(cufftExecC2R(inverse_, cast(spectrum), real)); }

 private:
  static cufftComplex* cast(Bin* spectrum) { return reinterpret_cast<cufftComplex*>(spectrum); }
  static void check(cufftResult result) { require(result == CUFFT_SUCCESS, "cuFFT failed with code ", result); }

  cufftHandle forward_, inverse_;
};
#endif

/// Copies the rows of the templates into their corners. The zeros around them are written once, beforehand.
struct PadRows {
  float const* templates;
  float* padded;
  int input[3], size[3];
  int run;  ///< numbers that a thread copies

  KOKKOS_FUNCTION void operator()(int index) const {
    int const first = index * run;
    int const row = first / input[2];
    int const plane = row / input[1];
    std::int64_t const target = (plane / input[0] * size[0] + plane % input[0]) * size[1] + row % input[1];
    for (int i = 0; i < run; ++i) padded[target * size[2] + first % input[2] + i] = templates[first + i];
  }
};

/// Reads each bin of the image once for all the templates of a group, unless they are too short to fill the device.
struct MultiplyBins {
  Bin* spectra;
  Bin const* image;
  int bins, run, runs, shared_by;
  float scale;

  KOKKOS_FUNCTION void operator()(int index) const {
    int const first = index % runs * run;
    int const count = first + run < bins ? run : bins - first;
    Bin const* __restrict__ const factors = image + first;
    for (int item = 0; item < shared_by; ++item) {
      Bin* __restrict__ const values = spectra + std::int64_t{index / runs * shared_by + item} * bins + first;
      for (int i = 0; i < count; ++i) {
        Bin const a = values[i];
        Bin const b = factors[i];
        values[i] = {scale * (a.re * b.re + a.im * b.im), scale * (a.re * b.im - a.im * b.re)};
      }
    }
  }
};

template <class Space>
class PaddedCorrelation {
 public:
  template <class T>
  using Buffer = Kokkos::View<T*, typename Space::memory_space>;

  /// `group` divides the batch. Planning may overwrite `output`.
  PaddedCorrelation(fft::Spec const& spec, int group, float const* image, float const* templates, float* output)
      : spec_(spec),
        group_(group),
        templates_(templates),
        output_(output),
        padded_("padded", group * points(spec.size)),
        spectra_("spectra", group * bins(spec.size)),
        image_("image", bins(spec.size)),
        library_(spec.size, group, padded_.data(), spectra_.data(), output) {
    pad(image, spec.size, 1);
    library_.forward(padded_.data(), spectra_.data());
    Kokkos::deep_copy(image_, Buffer<Bin>(spectra_.data(), image_.size()));
    Kokkos::deep_copy(padded_, 0.0F);
  }

  void run() {
    int const count = static_cast<int>(image_.size());
    int const run = is_gpu<Space> ? 1 : 1024;
    int const runs = (count + run - 1) / run;
    int const shared_by = count >= 1 << 19 ? group_ : 1;
    MultiplyBins const multiply{spectra_.data(), image_.data(), count, run, runs, shared_by, 1.0F / points(spec_.size)};
    for (int first = 0; first < spec_.batch; first += group_) {
      pad(templates_ + first * points(spec_.input), spec_.input, group_);
      library_.forward(padded_.data(), spectra_.data());
      Kokkos::parallel_for("multiply", Range(0, runs * (group_ / shared_by)), multiply);
      library_.inverse(spectra_.data(), output_ + first * points(spec_.size));
    }
  }

 private:
  using Range = Kokkos::RangePolicy<Space, Kokkos::IndexType<int>>;

  void pad(float const* values, std::vector<int> const& extents, int count) {
    PadRows copy{values, padded_.data(), {1, 1, 1}, {1, 1, 1}, is_gpu<Space> ? 1 : extents.back()};
    std::copy(extents.begin(), extents.end(), std::end(copy.input) - extents.size());
    std::copy(spec_.size.begin(), spec_.size.end(), std::end(copy.size) - extents.size());
    Kokkos::parallel_for("pad", Range(0, count * points(extents) / copy.run), copy);
  }

  fft::Spec spec_;
  int group_;
  float const* templates_;
  float* output_;
  Buffer<float> padded_;
  Buffer<Bin> spectra_, image_;
  Library<Space> library_;
};

}  // namespace undertow::perf
