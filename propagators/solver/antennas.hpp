// Between the signals of antennas, [antenna][step], and the series of the points that they couple to, [point][step].
//
// A backward wave is a forward one whose signals are reversed in time. H is updated half a step before E, so there its
// signals also come a step later, and change sign. Every series has room for that step.
#pragma once

#include "propagators/solver/coupling_table.hpp"
#include "propagators/solver/ground.hpp"
#include "propagators/solver/solver.hpp"

namespace undertow {

enum class Sense { forward, backward };

/// Shots [first, first + count).
struct ShotRange {
  int first = 0, count = 0;
};

/// Where step n of a signal lies in a point's series, and with which sign.
struct Timing {
  int first = 0, stride = 1, sign = 1;

  static KOKKOS_FUNCTION Timing of(Sense sense, Field field, int steps) {
    if (sense == Sense::forward) return {};
    return is_electric(field) ? Timing{steps - 1, -1, 1} : Timing{steps, -1, -1};
  }
};

struct DeviceRows {
  int const *starts, *columns;
  double const* weights;
};

template <class Real>
struct PointGains {
  Ground<Real> ground;
  Point const* points;
  double *gains, *changes;  ///< along the direction

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    Point const& at = points[i];
    Neighbours const around = ground.around(at.field, {at.cell[0], at.cell[1], at.cell[2]});
    gains[i] = ground.gain(at.field, around);
    changes[i] = around.count == 0 ? 0 : -gains[i] * gains[i] * ground.template balance<1>(at.field, around).on_new;
  }
};

/// One call makes up to `Run` steps of one row of the product, which is a point if `Spread`, and else an antenna.
template <class Real, int Run, bool Spread>
struct Couple {
  DeviceRows rows;
  Point const* points;
  double const* gains;
  Real const* from;
  Real* to;
  int first_row, first_column, steps;
  Sense sense;
  double scale;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    int const begin = Run * take_digit<std::int64_t>(index, ceil_div(steps, Run));
    int const count = steps - begin < Run ? steps - begin : Run;
    int const row = first_row + index;
    Real sums[Run] = {};
    for (int entry = rows.starts[row]; entry < rows.starts[row + 1]; ++entry) {
      std::int64_t const column = rows.columns[entry] - first_column;
      Timing const timing = Timing::of(sense, points[Spread ? row : rows.columns[entry]].field, steps);
      auto const weight = static_cast<Real>(timing.sign * scale * rows.weights[entry] * (Spread ? gains[row] : 1));
      Real const* const source = from + (Spread ? column * steps : column * (steps + 1) + timing.first);
      int const stride = Spread ? 1 : timing.stride;
      for (int n = 0; n < count; ++n) sums[n] += weight * source[(begin + n) * stride];
    }
    Timing const timing = Spread ? Timing::of(sense, points[row].field, steps) : Timing{};
    Real* const target = to + index * (Spread ? steps + 1 : steps) + timing.first;
    for (int n = 0; n < count; ++n) {
      Real& sample = target[(begin + n) * timing.stride];
      sample = Spread ? sample + sums[n] : sums[n];
    }
  }
};

/// A survey's sources, or its receivers, on a device.
template <class Space, class Real>
class Antennas {
 public:
  /// Signals are multiplied by `scale` on their way in and on their way out.
  Antennas(Space const& space, Survey const& survey, Slab const& slab, std::vector<Antenna> const& antennas,
           std::string const& kind, double scale)
      : executor_{space, workspace_},
        table_(survey, slab, antennas, kind),
        steps_(survey.steps),
        scale_(scale),
        by_antenna_(upload(kind + "_by_antenna", table_.by_antenna)),
        by_point_(upload(kind + "_by_point", table_.by_point)),
        points_(executor_.copy_of(kind + "_points", table_.points)),
        gains_(executor_.template take<double>(kind + "_gains", table_.points.size())),
        gain_changes_(executor_.template take<double>(kind + "_gain_changes", table_.points.size())) {}

  [[nodiscard]] CouplingTable const& table() const { return table_; }
  [[nodiscard]] ReceiverRange range(ShotRange shots) const {
    return {std::size_t(table_.first_antenna[shots.first]),
            std::size_t(table_.first_antenna[shots.first + shots.count])};
  }

  /// With their shots counted from the first of the range.
  [[nodiscard]] std::vector<Point> points(ShotRange shots) const {
    std::vector<Point> some(table_.points.begin() + table_.first_point[shots.first],
                            table_.points.begin() + table_.first_point[shots.first + shots.count]);
    for (Point& point : some) point.shot -= shots.first;
    return some;
  }

  void take_gains(Ground<Real> const& ground) const {
    executor_.for_each("solver::point_gains", table_.points.size(),
                       PointGains<Real>{ground, points_, gains_, gain_changes_});
  }

  /// The arrays hold the antennas and the points of these shots alone. It adds to the series.
  void spread(ShotRange shots, Sense sense, Real const* signals, Real* series) const {
    couple<true>("solver::spread", gains_, shots, sense, signals, series);
  }
  /// What that adds more as the ground changes along the direction.
  void spread_change(ShotRange shots, Sense sense, Real const* signals, Real* series) const {
    couple<true>("solver::spread", gain_changes_, shots, sense, signals, series);
  }
  void collect(ShotRange shots, Sense sense, Real const* series, Real* signals) const {
    couple<false>("solver::collect", nullptr, shots, sense, series, signals);
  }

 private:
  DeviceRows upload(std::string const& label, SparseRows const& rows) const {
    return {executor_.copy_of(label + "_starts", rows.starts), executor_.copy_of(label + "_columns", rows.columns),
            executor_.copy_of(label + "_weights", rows.weights)};
  }

  template <bool Spread>
  void couple(char const* label, double const* gains, ShotRange shots, Sense sense, Real const* from, Real* to) const {
    std::vector<int> const& first_rows = Spread ? table_.first_point : table_.first_antenna;
    std::vector<int> const& first_columns = Spread ? table_.first_antenna : table_.first_point;
    constexpr int run = is_gpu<Space> ? 1 : 256;
    std::int64_t const count = first_rows[shots.first + shots.count] - first_rows[shots.first];
    executor_.for_each(
        label, count * ceil_div(steps_, run),
        Couple<Real, run, Spread>{Spread ? by_point_ : by_antenna_, points_, gains, from, to, first_rows[shots.first],
                                  first_columns[shots.first], steps_, sense, scale_});
  }

  Workspace<typename Space::memory_space> workspace_;
  Executor<Space> executor_;
  CouplingTable table_;
  int steps_;
  double scale_;
  DeviceRows by_antenna_, by_point_;
  Point const* points_;
  double *gains_, *gain_changes_;
};

}  // namespace undertow
