#include "fft/factorization.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

namespace undertow::fft {
namespace {

/// exp(-2 pi i k / n). Only angles up to an eighth of a turn are evaluated, so each is right to the last bit or so.
std::complex<double> root(std::int64_t k, std::int64_t n) {
  std::int64_t const quarters = (8 * k + n) / (2 * n);
  double const rest = static_cast<double>(4 * k - quarters * n) / static_cast<double>(n);
  std::complex<double> value = std::polar(1.0, -std::numbers::pi / 2 * rest);
  for (std::int64_t turn = 0; turn < quarters % 4; ++turn) value = {value.imag(), -value.real()};
  return value;
}

/// The fewest radices whose product is n. The largest power of two comes last, where it keeps the banks apart.
void append_radices(int n, std::vector<int>& radices) {
  for (int const prime : {3, 5}) {
    for (; n % prime == 0; n /= prime) radices.push_back(prime);
  }
  int const bits = std::countr_zero(static_cast<unsigned>(n));
  constexpr int most = 4;
  int const last = std::min(bits, most);
  int rest = bits - last;
  for (int passes = (rest + most - 1) / most; passes > 0; --passes) {
    radices.push_back(1 << (rest / passes));
    rest -= rest / passes;
  }
  if (last > 0) radices.push_back(1 << last);
}

// Costs are in trips through scratch.
constexpr double pruning_cost = 0.5;
double pass_cost(int radix) { return 1 + std::log2(radix) / 4 + 1.0 / radix; }

int skippable(std::vector<int> const& radices, int length, int positions) {
  int skipped = 0;
  while (skipped + 1 < std::ssize(radices) && length / radices[skipped] >= positions) length /= radices[skipped++];
  return skipped;
}

double cost(std::vector<int> const& radices, int length, int positions) {
  if (positions == 0) return 0;
  int const skipped = skippable(radices, length, positions);
  double total = skipped > 0 ? pruning_cost : 0;
  for (int pass = skipped; pass < std::ssize(radices); ++pass) total += pass_cost(radices[pass]);
  return total;
}

int slot(Line const& line, int position) {
  auto const gaps = [&](Divisor const& period) { return period.value > 0 ? position / period.value : 0; };
  return position + gaps(line.inner) + gaps(line.outer);
}

/// What the first `passes` digits of a position contribute to the number of the bin that ends there.
int bin_of(Line const& line, int position, int passes) {
  int bin = 0;
  for (int pass = passes - 1; pass >= 0; --pass) {
    int const radix = line.pass[pass].radix;
    bin = bin * radix + position / line.pass[pass].stride.value % radix;
  }
  return bin;
}

}  // namespace

Divisor divisor(int value) {
  int const shift = 31 + static_cast<int>(std::bit_width(static_cast<unsigned>(value - 1)));
  return {value, static_cast<std::uint32_t>(((std::uint64_t{1} << shift) + value - 1) / value), shift};
}

std::vector<int> choose_radices(int length, int inputs, int outputs) {
  std::vector<int> best{1};
  double least = std::numeric_limits<double>::infinity();
  for (int part = length; part >= 2; --part) {
    if (length % part != 0) continue;
    std::vector<int> radices;
    append_radices(length / part, radices);
    append_radices(part, radices);
    double const total = cost(radices, length, inputs) + cost(radices, length, outputs);
    if (total < least - 1e-9 && radices.size() <= Line::max_passes) {
      least = total;
      best = radices;
    }
  }
  return best;
}

Line make_line(std::vector<int> const& radices, Tables& tables) {
  Line line{};
  line.length = 1;
  for (int const radix : radices) line.length *= radix;
  line.passes = static_cast<int>(radices.size());
  if (line.passes > 1 && radices.back() % 2 == 0) line.inner = divisor(radices.back());
  int const outer = line.length / radices.front();
  if (line.passes > 2 && slot(line, outer) % 2 == 0) line.outer = divisor(outer);
  line.slots = slot(line, line.length);

  int span = line.length;
  for (int pass = 0; pass < line.passes; ++pass) {
    int const radix = radices[pass];
    int const stride = span / radix;
    line.pass[pass] = {radix, divisor(stride), divisor(line.length / radix), slot(line, stride),
                       static_cast<int>(tables.twiddles.size())};
    for (int leg = 1; leg < radix; ++leg) {
      for (int j = 0; j < stride; ++j) tables.twiddles.push_back(root(leg * j, span));
    }
    span = stride;
  }
  return line;
}

Pruning prune(Line const& line, int positions) {
  std::vector<int> radices(line.passes);
  std::transform(line.pass, line.pass + line.passes, radices.begin(), [](Pass const& pass) { return pass.radix; });
  Pruning pruning{};
  pruning.skipped = skippable(radices, line.length, positions);
  pruning.part = line.pass[pruning.skipped].stride.value * radices[pruning.skipped];
  return pruning;
}

int add_pruning_twiddles(Line const& line, Pruning const& pruning, Tables& tables) {
  int const start = static_cast<int>(tables.twiddles.size());
  if (pruning.skipped == 0) return start;
  tables.twiddles.resize(start + line.length);
  int const stride = line.pass[pruning.skipped].stride.value;
  int const butterflies = line.pass[pruning.skipped].butterflies.value;
  for (int position = 0; position < line.length; ++position) {
    int const n = position % pruning.part;
    int const butterfly = position / pruning.part * stride + n % stride;
    std::int64_t const residue = bin_of(line, position, pruning.skipped);
    tables.twiddles[start + (pruning.direct ? n / stride * butterflies + butterfly : position)] =
        root(residue * n % line.length, line.length);
  }
  return start;
}

int add_bin_slots(Line const& line, int mirror, Sign sign, Tables& tables) {
  // The bin after the last is the first again, in slot 0.
  std::vector<int> slots(line.length + 1);
  for (int position = 0; position < line.length; ++position)
    slots[bin_of(line, position, line.passes)] = slot(line, position);
  // The other sign gives the same bins in the opposite order.
  if (sign == Sign::positive) std::reverse(slots.begin(), slots.end());
  int const start = static_cast<int>(tables.slots.size());
  for (int k = 0; k <= mirror / 2; ++k) tables.slots.push_back({slots[k], slots[mirror - k]});
  return start;
}

int add_roots(int size, int count, Tables& tables) {
  int const start = static_cast<int>(tables.twiddles.size());
  for (int k = 0; k < count; ++k) tables.twiddles.push_back(root(k, size));
  return start;
}

}  // namespace undertow::fft
