#include "fft/spec.hpp"

#include <algorithm>
#include <bit>

#include "core/error.hpp"

namespace undertow::fft {
namespace {

bool is_smooth(int n) {
  for (int const prime : {2, 3, 5}) {
    while (n % prime == 0) n /= prime;
  }
  return n == 1;
}

void complete_corner(std::vector<int>& corner, std::vector<int> const& size, char const* what) {
  if (corner.empty()) corner = size;
  require(corner.size() == size.size(), "the ", what, " has ", corner.size(), " axes, but the transform has ",
          size.size());
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    require(corner[axis] >= 1 && corner[axis] <= size[axis], "axis ", axis, " of the ", what, " has ", corner[axis],
            " points; it must have 1 to ", size[axis], ", the size of the transform");
  }
}

void check_size(Spec const& spec) {
  require(!spec.size.empty() && spec.size.size() <= 3, "a transform has 1 to 3 axes, not ", spec.size.size());
  std::int64_t points = 1;
  for (std::size_t axis = 0; axis < spec.size.size(); ++axis) {
    int const n = spec.size[axis];
    bool const paired = spec.domain == Domain::real && axis + 1 == spec.size.size() && n % 2 == 0;
    int const limit = paired ? 2 * max_length : max_length;
    require(n >= 1 && n <= limit, "axis ", axis, " of the transform has ", n, " points; it must have 1 to ", limit);
    if (!is_smooth(n)) fail("the size ", n, " has a prime factor above 5; the next good size is ", good_size(n));
    points *= n;
  }
  require(points <= max_points, "the transform has ", points, " points; the limit is ", max_points);
}

}  // namespace

std::string_view name(Precision precision) {
  return precision == Precision::float16 ? "half" : precision == Precision::float32 ? "float" : "double";
}

int good_size(int least) {
  require(least <= 2 * max_length, "a transform of ", least, " points is needed, but the limit is ", 2 * max_length);
  int size = std::max(2, least + least % 2);
  while (!is_smooth(size)) size += 2;
  return size;
}

Spec completed(Spec spec, Precision compute) {
  check_size(spec);
  complete_corner(spec.input, spec.size, "input");
  complete_corner(spec.output, spec.size, "output");
  require(spec.batch >= 1, "the batch has ", spec.batch, " items; it needs at least one");
  if (spec.input_precision == Precision::as_computed) spec.input_precision = compute;
  require(bytes(spec.input_precision) <= bytes(compute), name(spec.input_precision), " input with ", name(compute),
          " compute precision is not supported, since it would drop digits");
  require(spec.sign == Sign::negative || spec.domain == Domain::complex,
          "only a complex transform can have a positive sign");
  Tuning const& tuning = spec.tuning;
  require(tuning.tile_points >= 0 && tuning.points_per_thread >= 0 &&
              (tuning.block == 0 || (tuning.block > 1 && std::has_single_bit(static_cast<unsigned>(tuning.block)))),
          "tuning values must not be negative, and the block must be a power of two above 1");
  return spec;
}

Search completed(Search search, Spec const& spec) {
  complete_corner(search.image, spec.size, "image");
  require(search.keep == Keep::all || spec.domain == Domain::real, "complex outputs have no maximum");
  require(spec.sign == Sign::negative, "a correlation has no use for a positive sign");
  return search;
}

}  // namespace undertow::fft
