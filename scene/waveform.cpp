#include "scene/waveform.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "core/error.hpp"
#include "fft/host.hpp"
#include "scene/text.hpp"

namespace undertow::scene {

using std::numbers::pi;
using std::numbers::sqrt2;

void read_tables(std::vector<Waveform>& waveforms) {
  std::map<std::filesystem::path, std::shared_ptr<WaveletTable const>> tables;
  for (Waveform& waveform : waveforms) {
    if (waveform.type != WaveType::file || waveform.table) continue;
    std::shared_ptr<WaveletTable const>& table = tables[waveform.file];
    if (!table) table = std::make_shared<WaveletTable const>(waveform.file);
    waveform.table = table;
  }
}

Signal::Signal(Waveform waveform, double time_step) : waveform_(std::move(waveform)), time_step_(time_step) {
  if (waveform_.type != WaveType::file) return;
  if (!waveform_.table) waveform_.table = std::make_shared<WaveletTable const>(waveform_.file);
  WaveletTable const& table = *waveform_.table;
  auto const column = std::ranges::find(table.names, waveform_.name);
  if (column == table.names.end()) {
    fail(waveform_.origin, ": ", waveform_.file.string(), " has no column '", waveform_.name, "'",
         suggestion(waveform_.name, {table.names.begin(), table.names.end()}));
  }
  values_ = table.columns[column - table.names.begin()];
  times_ = table.times;
  while (times_.size() < values_.size()) times_.push_back(static_cast<double>(times_.size()) * time_step);
}

double Signal::operator()(double time) const { return time < 0 ? 0 : waveform_.amplitude * shape(time); }

double Signal::shape(double time) const {
  double const frequency = waveform_.frequency.value_or(0);
  double const cycles = frequency * time;
  // Two bells exp(-x^2), each delayed until it starts from almost zero: dx/dt is sqrt(2) pi f for one and pi f for
  // the other.
  double const narrow = sqrt2 * pi * (cycles - 1);
  double const wide = pi * (cycles - sqrt2);
  auto const bell = [](double x) { return std::exp(-x * x); };
  auto const hat = [&](double x) { return (1 - 2 * x * x) * bell(x); };
  switch (waveform_.type) {
    case WaveType::gaussian: return bell(narrow);
    case WaveType::gaussiandot:
    case WaveType::gaussianprime: return -2 * sqrt2 * pi * frequency * narrow * bell(narrow);
    case WaveType::gaussiandotnorm: return -std::sqrt(2 * std::numbers::e) * narrow * bell(narrow);
    case WaveType::gaussiandoubleprime: return -4 * std::pow(pi * frequency, 2) * hat(narrow);
    case WaveType::gaussiandotdot: return -2 * std::pow(pi * frequency, 2) * hat(wide);
    case WaveType::gaussiandotdotnorm: return -hat(wide);
    case WaveType::ricker: return hat(wide);
    case WaveType::sine: return cycles > 1 ? 0 : std::sin(2 * pi * cycles);
    case WaveType::contsine: return std::min(1., cycles / 4) * std::sin(2 * pi * cycles);
    case WaveType::impulse: return time < time_step_ ? 1 : 0;
    case WaveType::file: break;
  }
  return interpolate(time);
}

double Signal::interpolate(double time) const {
  if (time < times_.front() || time > times_.back()) return 0;
  std::size_t const right = std::lower_bound(times_.begin() + 1, times_.end(), time) - times_.begin();
  std::size_t const left = right - 1;
  double const width = times_[right] - times_[left];
  double const t = (time - times_[left]) / width;
  double const line = std::lerp(values_[left], values_[right], t);
  switch (waveform_.interpolation) {
    case Interpolation::linear: return line;
    case Interpolation::nearest: return values_[t <= .5 ? left : right];
    case Interpolation::previous: return values_[t < 1 ? left : right];
    case Interpolation::next: return values_[t > 0 ? right : left];
    case Interpolation::cubic: break;
  }
  // Hermite's cubic, with slopes from the neighbouring rows.
  auto const excess_slope = [&](std::size_t row) {
    std::size_t const before = row - (row > 0 ? 1 : 0);
    std::size_t const after = std::min(row + 1, times_.size() - 1);
    double const slope = (values_[after] - values_[before]) / (times_[after] - times_[before]);
    return slope * width - (values_[right] - values_[left]);
  };
  return line + t * (1 - t) * ((1 - t) * excess_slope(left) - t * excess_slope(right));
}

std::optional<Band> Signal::band(int samples) const {
  if (waveform_.amplitude == 0) return std::nullopt;
  double const f = waveform_.frequency.value_or(0);
  switch (waveform_.type) {
    case WaveType::gaussian: return Band{f, 3.03 * f};
    case WaveType::gaussiandot:
    case WaveType::gaussianprime:
    case WaveType::gaussiandotnorm: return Band{f, 3.57 * f};
    case WaveType::gaussiandoubleprime: return Band{sqrt2 * f, 3.91 * f};
    case WaveType::gaussiandotdot:
    case WaveType::gaussiandotdotnorm:
    case WaveType::ricker: return Band{f, 2.76 * f};
    // The corners of a single cycle reach 9 f at -40 dB; this is its main lobe and first side lobes.
    case WaveType::sine: return Band{f, 4 * f};
    case WaveType::contsine: return Band{f, 2 * f};
    case WaveType::impulse: return std::nullopt;
    case WaveType::file: break;
  }
  return measure_band(samples);
}

std::optional<Band> Signal::measure_band(int samples) const {
  int const length = std::min(samples, fft::max_length);
  int const padded = fft::good_size(2 * length);
  fft::HostPlan<double> plan({.size = {padded}, .input = {length}});
  for (int n = 0; n < length; ++n) plan.input()[n] = shape(n * time_step_);
  plan.forward();
  std::span const spectrum = plan.spectrum();
  auto const peak = std::ranges::max_element(spectrum, {}, [](auto bin) { return std::abs(bin); });
  if (std::abs(*peak) == 0) return std::nullopt;
  auto const faded =
      std::find_if(peak, spectrum.end(), [&](auto bin) { return std::abs(bin) < std::abs(*peak) / 100; });
  auto const hertz = [&](auto bin) { return static_cast<double>(bin - spectrum.begin()) / (padded * time_step_); };
  return Band{hertz(peak), hertz(faded)};
}

}  // namespace undertow::scene
