// The shapes of a scene. They are laid down in order, and a later one covers an earlier one.
#pragma once

#include <filesystem>
#include <variant>
#include <vector>

#include "scene/description.hpp"

namespace undertow::scene {

/// One material, or one for each axis.
struct MaterialNames {
  std::vector<std::string> names;
};

struct Filled : Located {
  MaterialNames material;
  bool average = true;
};

/// Two opposite corners.
struct Span {
  Vector from{}, to{};
};

struct Box : Filled, Span {};
struct Plate : Filled, Span {};
struct Edge : Filled, Span {};

struct Cylinder : Filled, Span {
  double radius = 0;
};

struct Sphere : Filled {
  Vector centre{};
  double radius = 0;
};

struct Sector : Filled {
  Direction axis = Direction::z;
  std::array<double, 2> centre{};  ///< on the two other axes
  std::array<double, 2> extent{};  ///< along the axis
  double radius = 0;
  double start_angle = 0, angle = 0;  ///< in degrees
};

struct Triangle : Filled {
  std::array<Vector, 3> corners{};
  double thickness = 0;
};

/// Random relief on (part of) a face of a fractal box.
struct Relief : Located, Span {
  double dimension = 1.5;
  std::array<double, 2> limits{};  ///< coordinates along the face's normal
  std::optional<int> seed;
};

struct RoughSurface : Relief {
  std::array<double, 2> weights{1, 1};
  std::optional<double> water_level;
};

struct Grass : Relief {
  int blades = 0;
};

struct FractalBox : Located, Span {
  std::string material;  ///< a soil, or a plain material
  double dimension = 1.5;
  Vector weights{1, 1, 1};
  int bins = 1;
  std::optional<int> seed;
  bool average = false;
  std::vector<RoughSurface> surfaces;
  std::vector<Grass> grass;
};

/// Cells from an HDF5 file of material numbers.
struct VoxelFile : Located {
  Vector from{};
  std::filesystem::path file, materials_file;
  bool average = false;
};

/// An array in a .npy file, or a named one in an HDF5 file.
struct ArrayFile {
  std::filesystem::path file;
  std::string dataset;
};

/// Cells with values of their own.
struct PropertyArrays : Located {
  Vector from{};
  ArrayFile permittivity;
  std::optional<ArrayFile> conductivity;
  bool average = true;
};

using Shape = std::variant<Box, Cylinder, Sphere, Sector, Triangle, Plate, Edge, FractalBox, VoxelFile, PropertyArrays>;

constexpr auto shape_types = words("box", "cylinder", "sphere", "cylindrical_sector", "triangle", "plate", "edge",
                                   "fractal_box", "voxels", "arrays");

}  // namespace undertow::scene
