// Lays the shapes of a scene on its grid.
#pragma once

#include <map>

#include "scene/voxels.hpp"

namespace undertow::scene {

class Painter {
 public:
  Painter(Scene const& scene, Voxels& voxels, std::vector<std::string>& warnings);

  void paint(Shape const& shape);

 private:
  using Inside = std::function<bool(Cell const&)>;

  void lay(Box const& box);
  void lay(Cylinder const& cylinder);
  void lay(Sphere const& sphere);
  void lay(Sector const& sector);
  void lay(Triangle const& triangle);
  void lay(Plate const& plate);
  void lay(Edge const& edge);
  void lay(FractalBox const& box);
  void lay(VoxelFile const& file);
  void lay(PropertyArrays const& arrays);

  [[nodiscard]] MatterId matter(std::string const& name, std::string const& origin) const;
  [[nodiscard]] std::array<MatterId, 3> matters(Filled const& shape) const;
  StrokeId stroke(Filled const& shape);

  /// The cells that may lie within `radius` of the segment between two nodes.
  [[nodiscard]] Region surroundings(Cell const& first, Cell const& second, double radius) const;
  void lay_solid(Filled const& shape, Region const& bounds, Inside const& inside);

  /// An outline across the normal, drawn out along it; if the bounds have no thickness there, a sheet.
  void lay_prism(Filled const& shape, int normal, Region const& bounds, Inside const& inside);
  bool lay_sheet(std::array<MatterId, 3> const& along, int normal, Region const& bounds, Inside const& inside);
  void warn_unless(bool laid, Located const& shape);

  Scene const& scene_;
  Lattice const& lattice_;
  Voxels& voxels_;
  std::vector<std::string>& warnings_;
  std::map<std::string, MatterId> named_;
  std::uint64_t fractals_laid_ = 0;
};

}  // namespace undertow::scene
