// The members of a scene: their names in a JSON job, the values they may take, and their meaning.
// keys(object, key) calls key(name, member, rule, meaning) for each. This one table drives the reading and writing of
// jobs, their schema, and the validation of both kinds of input.
#pragma once

#include <concepts>
#include <limits>
#include <type_traits>

#include "scene/scene.hpp"

namespace undertow::scene {

/// The limits hold for every number in a member.
struct Rule {
  static constexpr double unlimited = std::numeric_limits<double>::infinity();

  bool required = false;
  double min = -unlimited, max = unlimited;
  bool above_min = false;

  [[nodiscard]] constexpr Rule from(double least) const { return {required, least, max, false}; }
  [[nodiscard]] constexpr Rule positive() const { return {required, 0, max, true}; }
  [[nodiscard]] constexpr Rule up_to(double most) const { return {required, min, most, above_min}; }
};

constexpr Rule needed{true}, allowed{false};
constexpr int most_samples = 100'000'000, most_traces = 10'000'000;

/// T, constant or not.
template <class Object, class T>
concept Is = std::same_as<std::remove_const_t<Object>, T>;

/// Not a lambda, through which Clang would not find the keys of a type from another namespace.
struct AnyKey {
  void operator()(char const*, auto&, Rule, char const*) const {}
};

template <class T>
concept Described = requires(T& object) {
  keys(object, AnyKey{});
};

template <class T>
concept Optional = Is<T, std::optional<typename T::value_type>>;

template <class T>
concept List = Is<T, std::vector<typename T::value_type>>;

template <class T>
concept Tuple = Is<T, std::array<typename T::value_type, sizeof(T) / sizeof(typename T::value_type)>>;

void keys(Is<Debye> auto& pole, auto&& key) {
  key("strength", pole.strength, needed.positive(), "Static relative permittivity less that at infinite frequency");
  key("time", pole.time, needed.positive(), "Relaxation time (s)");
}

void keys(Is<Lorentz> auto& pole, auto&& key) {
  key("strength", pole.strength, needed.positive(), "Static relative permittivity less that at infinite frequency");
  key("frequency", pole.frequency, needed.positive(), "Frequency of the resonance (Hz)");
  key("damping", pole.damping, needed.from(0), "Rate at which the resonance decays (1/s)");
}

void keys(Is<Drude> auto& pole, auto&& key) {
  key("frequency", pole.frequency, needed.positive(), "Plasma frequency (Hz)");
  key("damping", pole.damping, needed.positive(), "Collision rate (1/s)");
}

void keys(Is<Substance> auto& material, auto&& key) {
  key("name", material.name, needed, "What shapes call it");
  key("permittivity", material.permittivity, allowed.from(1), "Relative; with poles, at infinite frequency");
  key("conductivity", material.conductivity, allowed.from(0), "S/m");
  key("permeability", material.permeability, allowed.from(1), "Relative");
  key("magnetic_loss", material.magnetic_loss, allowed.from(0), "Ohm/m");
  key("perfect_conductor", material.perfect_conductor, allowed, "Whether E is zero in it");
  key("debye", material.debye, allowed, "Debye poles");
  key("lorentz", material.lorentz, allowed, "Lorentz poles");
  key("drude", material.drude, allowed, "Drude poles");
}

void keys(Is<Soil> auto& soil, auto&& key) {
  key("name", soil.name, needed, "What fractal boxes call it");
  key("sand", soil.sand, needed.from(0).up_to(1), "Fraction of sand");
  key("clay", soil.clay, needed.from(0).up_to(1), "Fraction of clay");
  key("bulk_density", soil.bulk_density, needed.positive(), "g/cm^3");
  key("particle_density", soil.particle_density, needed.positive(), "g/cm^3");
  key("water", soil.water, needed.from(0).up_to(1), "Least and greatest volume fraction of water");
}

void span_keys(auto& span, auto&& key) {
  key("from", span.from, needed, "The lower corner, or one end (m)");
  key("to", span.to, needed, "The upper corner, or the other end (m)");
}

void fill_keys(auto& shape, auto&& key) {
  key("material", shape.material, needed, "A name, or a list with one for each axis");
  key("average", shape.average, allowed, "Whether edges on its surface take the mean of the cells around them");
}

template <class T>
requires Is<T, Box> || Is<T, Plate> || Is<T, Edge>
void keys(T& shape, auto&& key) {
  span_keys(shape, key);
  fill_keys(shape, key);
}

void keys(Is<Cylinder> auto& cylinder, auto&& key) {
  span_keys(cylinder, key);
  key("radius", cylinder.radius, needed.positive(), "m");
  fill_keys(cylinder, key);
}

void keys(Is<Sphere> auto& sphere, auto&& key) {
  key("centre", sphere.centre, needed, "m");
  key("radius", sphere.radius, needed.positive(), "m");
  fill_keys(sphere, key);
}

void keys(Is<Sector> auto& sector, auto&& key) {
  key("axis", sector.axis, needed, "The axis of its cylinder");
  key("centre", sector.centre, needed, "On the two other axes (m)");
  key("extent", sector.extent, needed, "Where it starts and ends along the axis (m)");
  key("radius", sector.radius, needed.positive(), "m");
  key("start_angle", sector.start_angle, needed.from(0).up_to(360),
      "From the first other axis to the second (degrees)");
  key("angle", sector.angle, needed.positive().up_to(360), "The angle that it sweeps (degrees)");
  fill_keys(sector, key);
}

void keys(Is<Triangle> auto& triangle, auto&& key) {
  key("corners", triangle.corners, needed, "Three points in a plane across an axis (m)");
  key("thickness", triangle.thickness, allowed.from(0), "Along that axis (m); 0 gives a sheet");
  fill_keys(triangle, key);
}

void fractal_keys(auto& fractal, auto&& key) {
  span_keys(fractal, key);
  key("dimension", fractal.dimension, allowed.from(0), "The spectrum falls as the wavenumber to this power");
  key("seed", fractal.seed, allowed, "By default it follows from the job's seed");
}

void keys(Is<RoughSurface> auto& surface, auto&& key) {
  fractal_keys(surface, key);
  key("weights", surface.weights, allowed.from(0), "Scales the wavenumber along each axis of the face");
  key("limits", surface.limits, needed.from(0), "The lowest and the highest coordinate of the surface (m)");
  key("water_level", surface.water_level, allowed.positive(), "Hollows hold water up to this coordinate (m)");
}

void keys(Is<Grass> auto& grass, auto&& key) {
  fractal_keys(grass, key);
  key("limits", grass.limits, needed.from(0), "The lowest and the highest coordinate of a tip (m)");
  key("blades", grass.blades, needed.from(0), "How many");
}

void keys(Is<FractalBox> auto& box, auto&& key) {
  fractal_keys(box, key);
  key("weights", box.weights, allowed.from(0), "Scales the wavenumber along each axis");
  key("material", box.material, needed, "A soil, or a plain material");
  key("bins", box.bins, allowed.from(1).up_to(30000), "How many water contents a soil takes");
  key("average", box.average, allowed, "Whether edges take the mean of the cells around them");
  key("surfaces", box.surfaces, allowed, "Rough faces");
  key("grass", box.grass, allowed, "Grass on upper faces");
}

void keys(Is<VoxelFile> auto& voxels, auto&& key) {
  key("from", voxels.from, allowed, "Where its lower corner goes (m)");
  key("file", voxels.file, needed, "An HDF5 file of gprMax geometry objects");
  key("materials_file", voxels.materials_file, needed, "Its materials, as gprMax commands");
  key("average", voxels.average, allowed, "Whether edges take the mean of their cells, if the file does not say");
}

void keys(Is<ArrayFile> auto& array, auto&& key) {
  key("file", array.file, needed, "A .npy or HDF5 file; the array is indexed [x][y][z], in 2D without the flat axis");
  key("dataset", array.dataset, allowed, "The name of the array in an HDF5 file");
}

void keys(Is<PropertyArrays> auto& arrays, auto&& key) {
  key("from", arrays.from, allowed, "Where its lower corner goes (m)");
  key("permittivity", arrays.permittivity, needed, "Relative, for each cell");
  key("conductivity", arrays.conductivity, allowed, "S/m, for each cell; by default 0");
  key("average", arrays.average, allowed, "Whether edges take the mean of the cells around them");
}

void keys(Is<Waveform> auto& waveform, auto&& key) {
  key("name", waveform.name, needed, "What sources call it, and its column in a file");
  key("type", waveform.type, needed, "Its shape");
  key("amplitude", waveform.amplitude, allowed, "A for a Hertzian dipole, V m for a magnetic one, or else V");
  key("frequency", waveform.frequency, allowed.positive(), "Hz; for all types but impulse and file");
  key("file", waveform.file, allowed, "A text table: a row of names, then values; a column 'time' is optional");
  key("interpolation", waveform.interpolation, allowed, "Between the rows of the file");
}

void keys(Is<Source> auto& source, auto&& key) {
  key("type", source.type, allowed, "Its kind");
  key("polarisation", source.polarisation, needed, "The axis along which it points");
  key("position", source.position, needed, "m");
  key("waveform", source.waveform, needed, "The name of a waveform");
  key("resistance", source.resistance, allowed.from(0), "Of a voltage source or a transmission line (Ohm)");
  key("start", source.start, allowed.from(0), "Delays the waveform (s)");
  key("stop", source.stop, allowed.positive(), "Cuts the waveform off (s)");
}

void keys(Is<Receiver> auto& receiver, auto&& key) {
  key("position", receiver.position, needed, "m");
  key("name", receiver.name, allowed, "For the output file");
  key("outputs", receiver.outputs, allowed, "What it records");
}

void keys(Is<Shot> auto& shot, auto&& key) {
  key("sources", shot.sources, allowed, "A position for each source (m)");
  key("receivers", shot.receivers, allowed, "A position for each receiver (m)");
}

void keys(Is<Grading> auto& grading, auto&& key) {
  key("power", grading.power, needed.from(0).up_to(8), "Of the depth; 0 holds the value at max");
  key("reverse", grading.reverse, allowed, "Whether max is at the inner face instead of the outer");
  key("min", grading.min, needed.from(0), "The value at depth 0");
  key("max", grading.max, allowed.from(0), "By default min; for sigma, the best for the ground at each side");
}

void stretch_keys(auto& stretch, auto&& key) {
  key("alpha", stretch.alpha, allowed, "The frequency shift (S/m)");
  key("kappa", stretch.kappa, allowed, "The real stretch");
  key("sigma", stretch.sigma, allowed, "The loss (S/m)");
}

void keys(Is<StretchProfile> auto& stretch, auto&& key) { stretch_keys(stretch, key); }

void keys(Is<AbsorbingLayer> auto& layer, auto&& key) {
  key("cells", layer.cells, allowed.from(0), "Inside the domain, at low x, y, z and at high x, y, z");
  key("frequency", layer.frequency, allowed.from(0).up_to(1e18),
      "That it is tuned to (Hz), unless it has a profile below; by default the sources', and 0 for gprMax's layer");
  stretch_keys(layer, key);
  key("second", layer.second, allowed, "Another stretch, for a layer of second order");
  key("multipole", layer.multipole, allowed, "Whether the two stretches are added, and not multiplied");
}

void excerpt_keys(auto& excerpt, auto&& key) {
  key("name", excerpt.name, needed, "Of the file, without its extension");
  key("from", excerpt.from, allowed, "The lower corner (m)");
  key("to", excerpt.to, allowed, "The upper corner (m); by default the domain's");
}

void keys(Is<Excerpt> auto& excerpt, auto&& key) { excerpt_keys(excerpt, key); }

void keys(Is<Snapshot> auto& snapshot, auto&& key) {
  excerpt_keys(snapshot, key);
  key("step", snapshot.step, allowed.positive(), "The size of its cells (m); by default the model's");
  key("time", snapshot.time, allowed.from(0), "When it is taken, or the first of a series (s)");
  key("sample", snapshot.sample, allowed.from(0), "The same as a sample number, from 0");
  key("interval", snapshot.interval, allowed.positive(), "Repeats it to the end of the time window (s)");
}

void keys(Is<GeometryView> auto& view, auto&& key) {
  excerpt_keys(view, key);
  key("step", view.step, allowed.positive(), "The size of its cells (m); by default the model's");
  key("edges", view.edges, allowed, "Whether it shows each edge instead of each cell");
}

void keys(Is<Parameter> auto& parameter, auto&& key) {
  key("name", parameter.name, needed, "Materials, soils and shapes take its value where they say $name");
  key("range", parameter.range, allowed, "The least and the greatest value; give this or choices");
  key("distribution", parameter.distribution, allowed, "Within the range");
  key("choices", parameter.choices, allowed, "Equally likely words, such as names of materials");
}

void keys(Is<Variation> auto& variation, auto&& key) {
  key("count", variation.count, needed.from(1).up_to(most_traces), "How many scenes");
  key("parameters", variation.parameters, allowed, "Drawn anew for each scene, from the job's seed");
}

void keys(Is<Span> auto& span, auto&& key) { span_keys(span, key); }

void keys(Is<AirShots> auto& shots, auto&& key) {
  key("file", shots.file, needed, "Traces through air, recorded with the same settings");
  key("distances", shots.distances, needed.from(0), "Between the antennas (m): one for each trace, or one for all");
}

void keys(Is<MeasuredData> auto& data, auto&& key) {
  key("file", data.file, needed, "An instrument's file, or a scan with the job's antennas");
  key("channel", data.channel, allowed, "Of an instrument's file; by default the first");
  key("geometry", data.geometry, allowed,
      "A table of each trace's antennas; by default they are where the job has them");
  key("source_line", data.source_line, allowed, "Along which a .tlf table measures the fixed antenna");
  key("receiver_line", data.receiver_line, allowed, "Along which a .tlf table measures the moving antenna");
  key("time_zero", data.time_zero, allowed, "When in the traces the pulse begins to leave the transmitter (s)");
  key("air_shots", data.air_shots, allowed, "Give the time zero");
  key("to_2d", data.to_2d, allowed, "Whether traces of point antennas are turned into those of lines");
}

void keys(Is<SyntheticData> auto& data, auto&& key) {
  key("shapes", data.shapes, needed, "Laid over the job's own, they make the true ground");
  key("noise", data.noise, allowed.from(0), "White, as a share of the root mean square of all traces");
}

void keys(Is<Unknown> auto& unknown, auto&& key) {
  key("free", unknown.free, allowed, "Whether it may change");
  key("bounds", unknown.bounds, allowed.from(0), "By default 1 to 81 for permittivity, and 0 to 1 S/m");
  key("scale", unknown.scale, allowed.positive(), "Of its changes, against those that scatter as much");
  key("smoothness", unknown.smoothness, allowed.from(0), "Weight of the mean squared slope of its change");
  key("total_variation", unknown.total_variation, allowed.from(0), "Weight of the mean absolute slope of its change");
}

void keys(Is<Mute> auto& mute, auto&& key) {
  key("velocity", mute.velocity, allowed.positive(), "Delays both times by the offset over this (m/s)");
  key("before", mute.before, allowed, "Silences what comes sooner than this after the pulse begins (s)");
  key("after", mute.after, allowed, "Silences what comes later than this (s)");
}

void keys(Is<Stage> auto& stage, auto&& key) {
  key("iterations", stage.iterations, allowed.from(0).up_to(100'000), "At most so many");
  key("enough", stage.enough, allowed.from(0), "It ends once its misfit is this low");
  key("band", stage.band, allowed.from(0), "The frequencies that pass whole (Hz); an octave beyond, nothing does");
  key("misfit", stage.misfit, allowed, "In place of the inversion's");
  key("smoothing", stage.smoothing, allowed.from(0), "The reach of each update (m); by default 1/30 of a wavelength");
}

void keys(Is<InversionPlan> auto& plan, auto&& key) {
  key("data", plan.data, allowed, "The traces to fit; give this or synthetic");
  key("synthetic", plan.synthetic, allowed, "Simulates the traces to fit");
  key("offsets", plan.offsets, allowed.from(0), "Only traces within this range of distances are used (m)");
  key("least_signal", plan.least_signal, allowed.from(0), "Only traces whose peak is this many times their noise");
  key("hold_out", plan.hold_out, allowed.from(0), "Every so-many-th gather is not fitted, but predicted; 0 for none");
  key("mute", plan.mute, allowed, "The times that count");
  key("balance", plan.balance, allowed, "Whether weak traces weigh as much as strong ones");
  key("misfit", plan.misfit, allowed, "How traces are compared");
  key("permittivity", plan.permittivity, allowed, "How it may change");
  key("conductivity", plan.conductivity, allowed, "How it may change");
  key("fixed", plan.fixed, allowed, "Boxes that keep their values, as air and the PML always do");
  key("mask", plan.mask, allowed, "Cells keep their values where this is 0");
  key("traveltime_start", plan.traveltime_start, allowed, "Whether first arrivals are fitted first");
  key("estimate_wavelet", plan.estimate_wavelet, allowed, "Before each stage; by default for an instrument's file");
  key("stages", plan.stages, allowed, "Run in this order, usually with rising bands");
  key("damping", plan.damping, allowed.from(0).up_to(1e6),
      "How strongly cells keep their start where the data do not outweigh their noise; 0 for not at all");
  key("optimiser", plan.optimiser, allowed, "linear is least-squares migration in the starting model");
  key("illumination", plan.illumination, allowed, "Whether updates make up for weak fields");
  key("sampling", plan.sampling, allowed, "Which steps a gradient sums; nyquist is faster, and no longer exact");
  key("memory", plan.memory, allowed.positive().up_to(1e6), "Of the device (GiB); by default 3/4 of what is free");
}

void keys(Is<Scene> auto& scene, auto&& key) {
  key("title", scene.title, allowed, "For outputs and pictures");
  key("size", scene.size, needed.positive(), "Of the domain (m); an axis of one cell makes the model 2D");
  key("spacing", scene.spacing, needed.positive(), "The size of a cell (m)");
  key("time_window", scene.time_window, allowed.positive(), "The length of a trace (s); give this or samples");
  key("samples", scene.samples, allowed.from(1).up_to(most_samples), "The length of a trace in time steps");
  key("time_step", scene.time_step, allowed.positive(), "s; by default the stability limit in vacuum");
  key("stability_factor", scene.stability_factor, allowed.positive().up_to(1), "Shortens the default time step");
  key("order", scene.order, allowed.from(2).up_to(8), "Of accuracy in space: 2, 4, 6 or 8");
  key("precision", scene.precision, allowed, "Of the fields and of the stored traces");
  key("mode", scene.mode, allowed, "In 2D: tm has E along the flat axis, te has E in the plane");
  key("pml", scene.pml, allowed, "The absorbing layer");
  key("seed", scene.seed, allowed, "For a data set, and for random shapes without a seed of their own");
  key("materials", scene.materials, allowed, "Besides free_space and pec");
  key("soils", scene.soils, allowed, "Peplinski soils, for fractal boxes");
  key("shapes", scene.shapes, allowed, "Laid on free space in this order");
  key("waveforms", scene.waveforms, allowed, "What sources emit");
  key("sources", scene.sources, allowed, "All fire in every trace");
  key("receivers", scene.receivers, allowed, "All record in every trace");
  key("placement", scene.placement, allowed, "Whether dipoles and receivers snap to the grid or are interpolated");
  key("traces", scene.traces, allowed.from(1).up_to(most_traces), "By default 1, or the number of shots");
  key("source_step", scene.source_step, allowed, "How far the sources move from trace to trace (m)");
  key("receiver_step", scene.receiver_step, allowed, "How far the receivers move from trace to trace (m)");
  key("shots", scene.shots, allowed, "The positions for each trace, in place of steps");
  key("snapshots", scene.snapshots, allowed, "Fields for ParaView");
  key("geometry_views", scene.geometry_views, allowed, "Materials for ParaView");
  key("voxel_exports", scene.voxel_exports, allowed, "Parts of the model, as files that a voxels shape reads");
  key("dataset", scene.dataset, allowed, "Makes the job a set of random scenes");
  key("inversion", scene.inversion, allowed, "For `undertow invert`, which starts from the job's shapes");
  key("output_folder", scene.output_folder, allowed, "By default the job's own");
  key("threads", scene.threads, allowed.from(0), "At most this many; 0 takes all");
  key("messages", scene.messages, allowed, "Whether a summary is printed");
}

}  // namespace undertow::scene
