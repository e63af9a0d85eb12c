// The cells that a visit between two steps takes: those of a whole batch, or of one piece of a round. Both have the
// same loops, and a visit does not know which it has.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "propagators/solver/blocks.hpp"
#include "propagators/solver/survey.hpp"

namespace undertow {

/// In a piece, H is a little ahead of E.
enum class Kind { magnetic, electric };

/// Each loop runs on the whole device.
template <class Space, int Block>
struct Everywhere {
  Executor<Space> executor;
  Layout layout;
  Box box;
  int shots;

  [[nodiscard]] Box cells(Kind /*kind*/) const { return box; }

  template <class Body, class... Array>
  void for_each_spot(char const* label, Kind /*kind*/, int items, Body const& body,
                     Array const&... /*upcoming*/) const {
    undertow::for_each_spot<Block>(executor, label, layout, shots, items, body);
  }

  template <class Body>
  void for_each_cell(char const* label, Box const& some, int items, Body const& body) const {
    undertow::for_each_cell<Block>(executor, label, shots, some, items, body);
  }

  /// Calls body(i) for each points[i] that is here. They are sorted by shot and cell.
  template <class Body>
  void for_each_point(char const* label, std::vector<Point> const& points, Body const& body) const {
    executor.for_each(label, points.size(), body);
  }
};

/// Each loop runs on the calling thread, in whole blocks. None is inlined, so that a body rounds alike for all callers.
template <int Block>
struct Piece {
  Layout layout;
  int shot;
  int lag;  ///< the planes by which it moves back with each step
  Box boxes[2];

  [[nodiscard]] Box const& cells(Kind kind) const { return boxes[static_cast<int>(kind)]; }

  /// `upcoming` is what the next step's visit will take from memory, in runs too short for the hardware to follow. It
  /// is fetched meanwhile.
  template <class Body, class... Array>
  __attribute__((noinline, flatten)) void for_each_spot(char const* /*label*/, Kind kind, int items, Body const& body,
                                                        Array const... upcoming) const {
    Body const own = body;  // so that no store can seem to change it
    std::int64_t const before = std::int64_t{shot} * layout.shot;
    Layout const rows = layout;
    [[maybe_unused]] std::int64_t const next = before - std::int64_t{rows.plane} * lag;
    each_block(cells(kind), [&](int k, int y, int column) {
      std::int64_t const shared = rows.block(0, k, y) + column;
      for (int item = 0; item < items; ++item) {
        (prefetch(&upcoming(Spot{next + shared, 0, 0}, item)), ...);
        UNDERTOW_INDEPENDENT
        for (int lane = 0; lane < Block; ++lane) own(Spot{before + shared, shared, lane}, item);
      }
    });
  }

  template <class Body>
  __attribute__((noinline, flatten)) void for_each_cell(char const* /*label*/, Box const& some, int items,
                                                        Body const& body) const {
    Body const own = body;
    each_block(some, [&, own_shot = shot](int k, int y, int column) {
      for (int item = 0; item < items; ++item) {
        UNDERTOW_INDEPENDENT
        for (int lane = 0; lane < Block; ++lane) own(Place{own_shot, k, y, column, lane, column * Block + lane}, item);
      }
    });
  }

  template <class Body>
  void for_each_point(char const* /*label*/, std::vector<Point> const& points, Body const& body) const {
    auto const plane_of = [](Point const& point) { return std::pair(point.shot, point.cell[0]); };
    for (Kind const kind : {Kind::magnetic, Kind::electric}) {
      Box const& box = cells(kind);
      auto at = std::ranges::lower_bound(points, std::pair(shot, box.low[0]), {}, plane_of);
      for (; at != points.end() && plane_of(*at) < std::pair(shot, box.high[0]); ++at) {
        if (is_electric(at->field) == (kind == Kind::electric) && contains(box, at->cell)) body(at - points.begin());
      }
    }
  }

 private:
  template <class Body>
  static void each_block(Box const box, Body const& body) {
    for (int k = box.low[0]; k < box.high[0]; ++k) {
      for (int y = box.low[1]; y < box.high[1]; ++y) {
        for (int column = box.low[2] / Block; column * Block < box.high[2]; ++column) body(k, y, column);
      }
    }
  }
};

}  // namespace undertow
