#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "fft/host.hpp"
#include "tests/fft/judges.hpp"
#include "tests/support/catch.hpp"

namespace undertow::test {
namespace {

using fft::Domain;
using fft::Precision;
using fft::Search;
using fft::Spec;

/// One unit in the last place for each doubling of the size, and one more.
double tolerance(FftBackend const& backend, Spec const& spec) {
  double const ulp = backend.precision == Precision::float32 ? 0x1p-23 : 0x1p-52;
  return ulp * (1 + std::log2(points(spec.size)));
}

Scalars random_items(Spec const& spec, Extents const& extents, int items, unsigned seed) {
  return random_scalars(points(extents) * items * (spec.domain == Domain::real ? 1 : 2), seed);
}

void check_transform(Spec const& given, Exact (*judge)(Exact, Extents const&, int)) {
  Spec const spec = completed(given, Precision::float64);
  Scalars const input = random_items(spec, spec.input, spec.batch, 1);
  Exact const padded = resized(to_exact(input, spec.domain), spec.input, spec.size);
  Extents bins = spec.size;
  if (spec.domain == Domain::real) bins.back() = bins.back() / 2 + 1;
  Exact const spectrum = resized(judge(padded, spec.size, spec.sign == fft::Sign::negative ? -1 : 1), spec.size, bins);
  Exact const output = resized(padded, spec.size, spec.output);

  for (FftBackend const& backend : fft_backends()) {
    CAPTURE(backend.name, spec.size, spec.input, spec.output, spec.batch, spec.domain);
    Transformed const result = backend.transform(given, input);
    CHECK(relative_error(to_exact(result.spectrum, Domain::complex), spectrum) < tolerance(backend, spec));
    CHECK(relative_error(to_exact(result.output, spec.domain), output) < tolerance(backend, spec));
  }
}

void check_search(Spec const& given, Search const& given_search, int count) {
  Spec const spec = completed(given, Precision::float64);
  Search const search = completed(given_search, spec);
  Scalars const image = random_items(spec, search.image, 1, 2);
  Scalars const templates = random_items(spec, spec.input, count, 3);
  Exact const exact = direct_search(spec, search, to_exact(image, spec.domain), to_exact(templates, spec.domain));

  for (FftBackend const& backend : fft_backends()) {
    CAPTURE(backend.name, spec.size, spec.input, spec.output, search.image, spec.batch, spec.domain);
    Matched const result = backend.search(given, given_search, image, templates);
    CHECK(relative_error(to_exact(result.output, spec.domain), exact) < tolerance(backend, spec));
  }
}

class RandomSpecs {
 public:
  int up_to(int most) { return 1 + static_cast<int>(generator_() % most); }

  /// Whole axes and heavily pruned ones are both common.
  Extents corner(Extents extents, int least) {
    for (int& n : extents) {
      if (up_to(4) > 1) n = std::clamp(up_to(n) / up_to(6), std::min(least, n), n);
    }
    return extents;
  }

  Spec next() {
    Spec spec{.batch = up_to(3), .domain = up_to(2) == 1 ? Domain::real : Domain::complex};
    int const rank = up_to(3);
    for (int axis = 0; axis < rank; ++axis) {
      int n = up_to(rank == 1 ? 400 : rank == 2 ? 64 : 18) + 2;
      while (fft::good_size(2 * n) != 2 * n) ++n;
      spec.size.push_back(n);
    }
    if (rank == 1) spec.batch = up_to(40);
    spec.input = corner(spec.size, 3);
    spec.output = corner(spec.size, 3);
    if (up_to(3) == 1) spec.input_precision = up_to(2) == 1 ? Precision::float16 : Precision::float32;
    if (up_to(2) == 1) spec.tuning.group_bytes = 1;
    spec.tuning.block = 1 << up_to(4);
    return spec;
  }

 private:
  std::mt19937 generator_{6};
};

TEST_CASE("every small size matches a direct DFT") {
  for (int n = 1; n <= 135; ++n) {
    if (fft::good_size(2 * n) != 2 * n) continue;
    for (Domain const domain : {Domain::real, Domain::complex}) {
      check_transform({.size = {n}, .batch = 3, .domain = domain}, direct_dft);
    }
  }
  check_transform({.size = {1, 6, 1}, .batch = 2}, direct_dft);
}

TEST_CASE("padded and cropped transforms of random shapes match a direct DFT") {
  RandomSpecs random;
  for (int trial = 0; trial < 120; ++trial) {
    Spec spec = random.next();
    if (spec.domain == Domain::complex && trial % 3 == 0) spec.sign = fft::Sign::positive;
    check_transform(spec, direct_dft);
  }
}

TEST_CASE("large transforms match FFTW") {
  check_transform({.size = {2 * fft::max_length}}, fftw_dft);
  check_transform({.size = {59049}, .domain = Domain::complex}, fftw_dft);
  check_transform({.size = {30000}, .input = {100}, .output = {700}, .batch = 3}, fftw_dft);
  check_transform({.size = {4096}, .batch = 33, .domain = Domain::complex}, fftw_dft);
  check_transform({.size = {512, 1024}, .input = {32, 100}}, fftw_dft);
  check_transform({.size = {625, 480}, .output = {25, 64}, .domain = Domain::complex}, fftw_dft);
  check_transform({.size = {64, 48, 80}, .input = {16, 48, 10}, .output = {64, 12, 80}}, fftw_dft);
}

TEST_CASE("correlations and convolutions match their definitions") {
  RandomSpecs random;
  for (int trial = 0; trial < 90; ++trial) {
    Spec spec = random.next();
    for (int& n : spec.input) n = std::min(n, spec.size.size() == 1 ? 40 : 15 - 3 * static_cast<int>(spec.size.size()));
    Search const search{.image = random.corner(spec.size, 3),
                        .product = trial % 2 == 0 ? fft::Product::correlation : fft::Product::convolution};
    check_search(spec, search, spec.batch + 1);
  }
  check_search({.size = {4096, 32}, .input = {7, 4}}, {}, 1);
  check_search({.size = {32, 4096}, .input = {2, 8}, .batch = 2}, {}, 2);
  check_search({.size = {8192, 4}, .input = {9, 2}}, {}, 1);
}

TEST_CASE("the running maximum is that of the separate outputs, over several batches") {
  for (Spec const& spec : {Spec{.size = {200}, .input = {9}, .output = {150}, .batch = 20},
                           Spec{.size = {48, 64}, .input = {5, 6}, .output = {41, 59}, .batch = 3},
                           Spec{.size = {8, 18, 32}, .input = {2, 3, 4}, .batch = 2, .tuning = {.group_bytes = 1}}}) {
    int const count = 2 * spec.batch + 1;
    Scalars const image = random_items(spec, spec.size, 1, 4);
    Scalars const templates = random_items(spec, spec.input, count, 5);
    for (FftBackend const& backend : fft_backends()) {
      CAPTURE(backend.name, spec.size);
      Scalars const all = backend.search(spec, {}, image, templates).output;
      Matched const best = backend.search(spec, {.keep = fft::Keep::maximum}, image, templates);
      std::size_t const size = all.size() / count;
      REQUIRE(best.maximum.size() == size);
      double worst = 0;
      for (std::size_t point = 0; point < size; ++point) {
        double largest = -std::numeric_limits<double>::infinity();
        for (int i = 0; i < count; ++i) largest = std::max(largest, all[i * size + point]);
        double const of_winner = all.at(best.winners[point] * size + point);
        worst = std::max({worst, std::abs(best.maximum[point] - largest), largest - of_winner});
      }
      CHECK(worst < tolerance(backend, spec));
    }
  }
}

TEST_CASE("a search is three pruned kernels and allocates nothing") {
  Observed const seen = observe_search({.size = {1024, 512}, .input = {32, 32}});
  CHECK(seen.allocations == 0);
  CHECK(seen.kernels ==
        std::vector<std::string>{"undertow::fft::expand", "undertow::fft::correlate", "undertow::fft::contract"});
  CHECK_THAT(seen.description, mentions("input pruned to 16 x 16"));
  CHECK_THAT(seen.description, mentions("bytes of scratch"));
}

TEST_CASE("the host plans give known answers") {
  fft::HostPlan<double> plan({.size = {4}, .domain = Domain::complex});
  fft::as_complex(plan.input())[1] = {0, 2};
  plan.forward();
  CHECK(std::abs(plan.spectrum()[1] - 2.0) < 1e-15);

  fft::HostCorrelator<float> correlator({.size = {16, 16}, .input = {2, 2}});
  CHECK_THROWS_WITH(correlator.match(1), mentions("transform_image"));
  correlator.image()[5 * 16 + 9] = 3;
  correlator.templates()[3] = 2;
  correlator.transform_image();
  correlator.match(1);
  CHECK(correlator.output()[4 * 16 + 8] == Approx(6));
  CHECK_THROWS_WITH(correlator.match(2), mentions("batch of 1"));
}

TEST_CASE("good sizes") {
  CHECK(fft::good_size(1) == 2);
  CHECK(fft::good_size(512) == 512);
  CHECK(fft::good_size(513) == 540);
  CHECK(fft::good_size(1001) == 1024);
}

TEST_CASE("what cannot be done is named") {
  using Plan = fft::HostPlan<float>;
  CHECK_THROWS_WITH(Plan({.size = {14}}), mentions("next good size is 16"));
  CHECK_THROWS_WITH(Plan({.size = {2, 2, 2, 2}}), mentions("1 to 3 axes"));
  CHECK_THROWS_WITH(Plan({.size = {0}}), mentions("has 0 points"));
  CHECK_THROWS_WITH(Plan({.size = {1 << 20}}), mentions("1 to 262144"));
  CHECK_THROWS_WITH(Plan({.size = {8}, .input = {9}}), mentions("input has 9 points"));
  CHECK_THROWS_WITH(Plan({.size = {4096, 4096}, .batch = 1 << 20}), mentions("MiB are free"));
  CHECK_THROWS_WITH(Plan({.size = {8}, .input_precision = Precision::float64}),
                    mentions("double input with float compute"));
  CHECK_THROWS_WITH(Plan({.size = {8}, .input_precision = Precision::float16}).input(), mentions("half, not float"));
  CHECK_THROWS_WITH(fft::HostCorrelator<float>({.size = {8}, .domain = Domain::complex}, {.keep = fft::Keep::maximum}),
                    mentions("no maximum"));
}

}  // namespace
}  // namespace undertow::test
