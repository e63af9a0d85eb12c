// The gprMax commands for materials and shapes.
#include "scene/gprmax_reader.hpp"

namespace undertow::scene::gprmax {
namespace {

void read_material(Command& command, Reader& reader) {
  auto material = made_by<Substance>(command);
  material.permittivity = command.number();
  material.perfect_conductor = command.take("inf");
  if (!material.perfect_conductor) material.conductivity = command.number();
  material.permeability = command.number();
  material.magnetic_loss = command.number();
  material.name = command.word();
  reader.materials.emplace(material.name, reader.scene.materials.size());
  reader.scene.materials.push_back(std::move(material));
}

Debye read_pole(Command& command, Debye) { return {command.number(), command.number()}; }
Lorentz read_pole(Command& command, Lorentz) { return {command.number(), command.number(), command.number()}; }
Drude read_pole(Command& command, Drude) { return {command.number(), command.number()}; }

template <class Term, std::vector<Term> Substance::*Poles>
void read_dispersion(Command& command, Reader& reader) {
  int const count = command.integer();
  require(count > 0, command.origin(), ": needs at least one pole");
  Substance sample = made_by<Substance>(command);
  for (int pole = 0; pole < count; ++pole) (sample.*Poles).push_back(read_pole(command, Term{}));
  validate(std::vector{sample});
  do {
    std::string const name = command.word();
    auto const material = reader.materials.find(name);
    require(material != reader.materials.end(), command.origin(), ": no #material is named '", name, "'");
    require((reader.poles += count) <= 10'000'000, command.origin(), ": a model may have at most ten million poles");
    std::ranges::copy(sample.*Poles, std::back_inserter(reader.scene.materials[material->second].*Poles));
  } while (command.has_more());
}

void read_soil(Command& command, Reader& reader) {
  auto soil = made_by<Soil>(command);
  for (double* value : {&soil.sand, &soil.clay, &soil.bulk_density, &soil.particle_density}) *value = command.number();
  soil.water = command.numbers<2>();
  soil.name = command.word();
  reader.scene.soils.push_back(std::move(soil));
}

/// Ends a shape with its materials. A second of two words says whether to average, except on a plate.
template <class T>
void add_filled(T shape, Command& command, Reader& reader) {
  shape.material.names = {command.word()};
  if (command.remaining() == 1 && !std::is_same_v<T, Plate>) shape.average = command.yes_or_no();
  while (command.has_more()) shape.material.names.push_back(command.word());
  reader.scene.shapes.emplace_back(std::move(shape));
}

template <class T>
void read_spanned(Command& command, Reader& reader) {
  add_filled(spanned_by<T>(command), command, reader);
}

void read_cylinder(Command& command, Reader& reader) {
  auto cylinder = spanned_by<Cylinder>(command);
  cylinder.radius = command.number();
  add_filled(std::move(cylinder), command, reader);
}

void read_sphere(Command& command, Reader& reader) {
  auto sphere = made_by<Sphere>(command);
  sphere.centre = command.numbers<3>();
  sphere.radius = command.number();
  add_filled(std::move(sphere), command, reader);
}

void read_sector(Command& command, Reader& reader) {
  auto sector = made_by<Sector>(command);
  sector.axis = command.choice<Direction>();
  sector.centre = command.numbers<2>();
  sector.extent = command.numbers<2>();
  for (double* value : {&sector.radius, &sector.start_angle, &sector.angle}) *value = command.number();
  add_filled(std::move(sector), command, reader);
}

void read_triangle(Command& command, Reader& reader) {
  auto triangle = made_by<Triangle>(command);
  for (Vector& corner : triangle.corners) corner = command.numbers<3>();
  triangle.thickness = command.number();
  add_filled(std::move(triangle), command, reader);
}

void read_voxels(Command& command, Reader& reader) {
  auto voxels = made_by<VoxelFile>(command);
  voxels.from = command.numbers<3>();
  voxels.file = command.file();
  voxels.materials_file = command.file();
  voxels.average = command.has_more() && command.yes_or_no();
  reader.scene.shapes.emplace_back(std::move(voxels));
}

void read_fractal_box(Command& command, Reader& reader) {
  auto box = spanned_by<FractalBox>(command);
  box.dimension = command.number();
  box.weights = command.numbers<3>();
  box.bins = command.integer();
  box.material = command.word();
  reader.fractal_boxes.emplace(command.word(), reader.scene.shapes.size());
  if (command.has_more()) box.seed = command.integer();
  box.average = command.has_more() && command.yes_or_no();
  reader.scene.shapes.emplace_back(std::move(box));
}

FractalBox& named_box(Command& command, Reader& reader) {
  std::string const name = command.word();
  std::size_t const count = reader.fractal_boxes.count(name);
  require(count == 1, command.origin(), count == 0 ? ": no" : ": more than one", " #fractal_box is named '", name, "'");
  return std::get<FractalBox>(reader.scene.shapes[reader.fractal_boxes.find(name)->second]);
}

template <class T>
void add_relief(T relief, std::vector<T> FractalBox::*list, Command& command, Reader& reader) {
  FractalBox& box = named_box(command, reader);
  if (command.has_more()) relief.seed = command.integer();
  (box.*list).push_back(std::move(relief));
}

void read_roughness(Command& command, Reader& reader) {
  auto surface = spanned_by<RoughSurface>(command);
  surface.dimension = command.number();
  surface.weights = command.numbers<2>();
  surface.limits = command.numbers<2>();
  add_relief(std::move(surface), &FractalBox::surfaces, command, reader);
}

void read_grass(Command& command, Reader& reader) {
  auto grass = spanned_by<Grass>(command);
  grass.dimension = command.number();
  grass.limits = command.numbers<2>();
  grass.blades = command.integer();
  add_relief(std::move(grass), &FractalBox::grass, command, reader);
}

void read_water(Command& command, Reader& reader) {
  auto const face = spanned_by<Relief>(command);
  double const level = command.number();
  for (RoughSurface& surface : named_box(command, reader).surfaces) {
    for (int axis = 0; axis < 3; ++axis) {
      auto const [low, high] = std::minmax({face.from[axis], face.to[axis], surface.from[axis], surface.to[axis]});
      if (high - low > reader.scene.spacing[axis] / 2) continue;
      surface.water_level = level;
      return;
    }
  }
  fail(command.origin(), ": that face of the box has no #add_surface_roughness to hold water");
}

}  // namespace

std::vector<Syntax> material_commands() {
  return {
      {"#material", "permittivity conductivity permeability magnetic_loss name", read_material},
      {"#add_dispersion_debye", "poles strength time materials...", read_dispersion<Debye, &Substance::debye>},
      {"#add_dispersion_lorentz", "poles strength frequency damping materials...",
       read_dispersion<Lorentz, &Substance::lorentz>},
      {"#add_dispersion_drude", "poles frequency damping materials...", read_dispersion<Drude, &Substance::drude>},
  };
}

std::vector<Syntax> shape_commands() {
  auto const in_file_order = [](std::string_view name, std::string_view usage, void (*read)(Command&, Reader&)) {
    return Syntax{name, usage, read, Syntax::Count::any, true};
  };
  return {
      {"#soil_peplinski", "sand clay bulk_density particle_density water_min water_max name", read_soil},
      {"#box", "x0 y0 z0 x1 y1 z1 material [y|n|material_y [material_z]]", read_spanned<Box>},
      in_file_order("#plate", "x0 y0 z0 x1 y1 z1 material [second_material]", read_spanned<Plate>),
      in_file_order("#edge", "x0 y0 z0 x1 y1 z1 material", read_spanned<Edge>),
      in_file_order("#cylinder", "x0 y0 z0 x1 y1 z1 radius material [y|n|material_y [material_z]]", read_cylinder),
      in_file_order("#sphere", "x y z radius material [y|n|material_y [material_z]]", read_sphere),
      in_file_order("#cylindrical_sector",
                    "axis centre0 centre1 from to radius start angle material [y|n|material_y [material_z]]",
                    read_sector),
      in_file_order("#triangle", "x0 y0 z0 x1 y1 z1 x2 y2 z2 thickness material [y|n|material_y [material_z]]",
                    read_triangle),
      in_file_order("#geometry_objects_read", "x y z file materials_file [y|n]", read_voxels),
      in_file_order("#fractal_box", "x0 y0 z0 x1 y1 z1 dimension wx wy wz bins material name [seed [y|n]]",
                    read_fractal_box),
      {"#add_surface_roughness", "x0 y0 z0 x1 y1 z1 dimension w0 w1 lowest highest box [seed]", read_roughness},
      {"#add_surface_water", "x0 y0 z0 x1 y1 z1 level box", read_water},
      {"#add_grass", "x0 y0 z0 x1 y1 z1 dimension lowest highest blades box [seed]", read_grass},
  };
}

}  // namespace undertow::scene::gprmax
