// The files that a model reads and writes, besides itself.
#include <cstring>

#include "scene/scan_file.hpp"
#include "scene/views.hpp"
#include "storage/formats/files.hpp"
#include "storage/formats/npy.hpp"
#include "tests/scene/workshop.hpp"

namespace undertow::test {

using namespace scene;

namespace {

/// One of the arrays that are appended to a VTK file.
template <class T>
std::vector<T> vtk_array(std::filesystem::path const& file, std::string const& name) {
  std::string const bytes = read_bytes(file);
  std::size_t const offset =
      std::stoul(bytes.substr(bytes.find("offset=\"", bytes.find("Name=\"" + name + '"')) + 8, 20));
  char const* const block = &bytes[bytes.find('_', bytes.find("<AppendedData")) + 1 + offset];
  std::uint64_t size = 0;
  std::memcpy(&size, block, sizeof size);
  std::vector<T> values(size / sizeof(T));
  std::memcpy(values.data(), block + sizeof size, size);
  return values;
}

template <class T>
std::string npy(std::string const& type, std::string const& layout, std::vector<T> const& values) {
  std::string const header = "{'descr': '" + type + "', 'fortran_order': " + layout + ", }\n";
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(reinterpret_cast<char const*>(values.data()), values.size() * sizeof(T));
}

std::string const exports = "#geometry_objects_write: 0.05 0.05 0.05 0.19 0.19 0.19 part\n";
std::string const imports = "#geometry_objects_read: 0.05 0.05 0.05 part.h5 part_materials.txt\n";

void write_geometry(Workshop const& shop, std::string const& text) {
  Model const model = shop.build(text);
  Views(model, shop.folder / "model.h5").write_geometry();
}

}  // namespace

TEST_CASE("a wavelet file is zero outside its range, however it is interpolated") {
  Workshop const shop;
  shop.write("timed.txt", "# measured\nearly time late\n1 1e-9 4\n3 2e-9 2\n2 3e-9 1\n");
  shop.write("bare.txt", "steps\n1\n3\n2\n");
  auto const [option, between] = GENERATE(table<std::string, double>({{"", 1.5},
                                                                      {" linear extrapolate", 1.5},
                                                                      {" nearest 0", 1},
                                                                      {" zero 7", 1},
                                                                      {" next 0", 3},
                                                                      {" cubic 0", 1.5703125}}));
  Scene const scene =
      shop.read(plane + "#excitation_file: timed.txt" + option + "\n#excitation_file: bare.txt" + option);
  Signal const timed(scene.waveforms[0], 1e-10), bare(scene.waveforms[2], 1e-10);
  CHECK(timed(1.25e-9) == Approx(between));
  CHECK(bare(.25e-10) == Approx(between));
  for (double const time : {0., .99e-9, 3.01e-9, 1.}) CHECK(timed(time) == 0);
  CHECK(bare(2.01e-10) == 0);
  CHECK(Signal(scene.waveforms[1], 1e-10)(2e-9) == Approx(2));
}

TEST_CASE("a wavelet from a file drives a source as the built-in one does") {
  Workshop const shop;
  Result const built_in = shop.run(plane + plane_antennas);
  Signal const ricker(built_in.model.scene.waveforms[0], 1);
  std::ostringstream table;
  table << "\xEF\xBB\xBF\"Time\",\"v\"\r\n";
  for (int n = 0; n <= 1000; ++n) table << n * 5e-12 << ',' << ricker(n * 5e-12) << "\r\n";
  shop.write("v.csv", table.str() + ",\r\n");
  std::string const text =
      replaced(plane, "4e-9", "171") + "#excitation_file: v.csv\n" + replaced(plane_antennas, " w", " v");
  CHECK(misfit(shop.run(text).trace(), built_in.trace()) < 2e-4);
  CHECK(Signal(shop.read(text).waveforms[0], 1e-11).band(2000).value_or(Band{}).highest ==
        Approx(2.76 * 6e8).epsilon(.03));
}

TEST_CASE("a bad wavelet file is refused with its line") {
  auto const [text, reason] = GENERATE(table<std::string, std::string>({
      {"", "v.txt: needs a row of names"},
      {"0.1\n0.2\n", "v.txt:1: the first row must name"},
      {"v\n0,1\n0,2\n", "v.txt:2: has 2 values under 1 names in the first row; decimals take a point"},
      {"v\n1\nnan\n", "v.txt:3: 'nan' is not a finite number"},
      {"time v\n1 1\n1 2\n", "v.txt:3: the times must rise"},
  }));
  Workshop const shop;
  shop.write("v.txt", text);
  CHECK_THROWS_WITH(shop.read(plane + "#excitation_file: v.txt"), mentions(reason));
}

TEST_CASE("geometry that is written and read back gives identical traces") {
  Workshop const shop;
  std::string const antennas = "#hertzian_dipole: y 0.06 0.12 0.2 w\n#rx: 0.17 0.13 0.2\n";
  std::string const ground = R"(#material: 2.123456789 0.01 1 0 wet
#material: 1.5 0 2 30 ferrite
#material: 1.2 0 1 0 ringing
#add_dispersion_debye: 2 1 1e-10 0.5 1e-11 wet
#add_dispersion_lorentz: 1 0.5 2e9 1e9 ringing
#add_dispersion_drude: 1 2e8 1e9 ringing
#soil_peplinski: 0.5 0.5 2.0 2.66 0.001 0.05 loam
#box: 0.05 0.05 0.05 0.19 0.19 0.12 sand
#fractal_box: 0.05 0.05 0.05 0.19 0.1 0.09 1.5 1 1 1 5 loam bed 1
#box: 0.14 0.1 0.1 0.19 0.19 0.19 wet
#sphere: 0.1 0.12 0.12 0.04 ferrite
#cylinder: 0.06 0.16 0.14 0.16 0.16 0.14 0.02 ringing
#box: 0.06 0.06 0.14 0.1 0.09 0.17 sand clay wet
#plate: 0.06 0.12 0.19 0.12 0.15 0.19 pec
#edge: 0.16 0.05 0.15 0.16 0.19 0.15 pec
)";
  write_geometry(shop, cube + ground + exports);
  Result const original = shop.run(cube + ground + antennas), copy = shop.run(cube + imports + antennas);
  CHECK(misfit(shop.run(cube + antennas).trace("rxs/rx1/Ey"), original.trace("rxs/rx1/Ey")) > .05);
  for (std::size_t channel = 0; channel < 6; ++channel) {
    CHECK(copy.scan[channel].values == original.scan[channel].values);
  }
}

TEST_CASE("a voxel file whose descriptions disagree is reported") {
  Workshop const shop;
  std::string const filling = GENERATE("clay", "pec");
  write_geometry(shop, cube + "#box: 0.05 0.05 0.05 0.19 0.19 0.12 " + filling + '\n' + exports);
  CHECK(count_cells(shop.build(cube + imports), filling + "_0") == 14 * 14 * 7);

  SECTION("cells against edges") {
    hdf5::Group::open_for_update(shop.folder / "part.h5")
        .write_rows<std::int16_t>("data", 0, std::vector<std::int16_t>(4 * 14 * 14, 1));
    CHECK_THROWS_WITH(shop.build(cube + imports),
                      mentions("two descriptions disagree") && mentions("'free_space_1' in /data"));
  }
  SECTION("cells against the list of materials") {
    shop.write("part_materials.txt", "#material: 2 0 1 0 only\n");
    CHECK_THROWS_WITH(shop.build(cube + imports), mentions("uses material number 1") && mentions("lists only 1"));
  }
  SECTION("cells against the model's") {
    CHECK_THROWS_WITH(shop.build(replaced(cube, "0.01 0.01 0.01", "0.01 0.008 0.01") + imports),
                      mentions("0.01 m along y"));
  }
}

TEST_CASE("bare voxels leave the ground at -1, and are averaged only if asked") {
  Workshop const shop;
  hdf5::Group::write_file(shop.folder / "part.h5", "voxels", 1, [](hdf5::Group& root) {
    root.set_numbers("dx_dy_dz", Vector{.01, .01, .01});
    root.write<std::int16_t>("data", {3, 1, 1}, {0, -1, 1});
  });
  shop.write("part_materials.txt", "#material: 6 0 1 0 sand\r\n#material: 1 inf 1 0 steel\r\n");
  std::string const text = cube + "#box: 0 0 0 0.24 0.24 0.24 sand\n" + imports;
  Model const rigid = shop.build(text), smooth = shop.build(replaced(text, ".txt", ".txt y"));
  CHECK(rigid.voxels.permittivity({6, 5, 5}) == 2);
  CHECK(rigid.voxels.substance(rigid.voxels.blend(Component::ex, {5, 6, 6})).permittivity == 6);
  CHECK(smooth.voxels.substance(smooth.voxels.blend(Component::ex, {5, 6, 6})).permittivity == 3);
  CHECK(smooth.voxels.substance(smooth.voxels.blend(Component::ex, {7, 6, 6})).perfect_conductor);
}

TEST_CASE("NumPy files are read in any layout, and checked") {
  Workshop const shop;
  auto const read = [&](std::string const& bytes) { return read_npy(shop.write("a.npy", bytes)); };
  Series const expected{1, 2, 3, 4, 5, 6};
  CHECK(read(npy<double>("<f8", "False, 'shape': (2, 3)", expected)).extents == Extents{2, 3});
  CHECK(read(npy<float>("<f4", "True, 'shape': (2, 3)", {1, 4, 2, 5, 3, 6})).values == expected);
  CHECK(read(npy<std::int16_t>(">i2", "False, 'shape': (6,)", {256, 512, 768, 1024, 1280, 1536})).values == expected);
  CHECK_THROWS_WITH(read(npy<double>("<f8", "False, 'shape': (99999999999, 3)", expected)),
                    mentions("its header claims"));
  CHECK_THROWS_WITH(read(npy<double>("<c16", "False, 'shape': (3,)", expected)), mentions("holds '<c16'"));
  CHECK_THROWS_WITH(read("1 2 3\n4 5 6\n"), mentions("is not a .npy file"));
}

TEST_CASE("slices of an array are read alone, along any axis") {
  Workshop const shop;
  std::vector<double> by_rows, by_columns;
  Region const all{{}, {3, 4, 5}};
  all.for_each([&](Cell const& at) { by_rows.push_back(100 * at[0] + 10 * at[1] + at[2]); });
  Region{{}, {5, 4, 3}}.for_each([&](Cell const& at) { by_columns.push_back(100 * at[2] + 10 * at[1] + at[0]); });
  shop.write("c.npy", npy("<f8", "False, 'shape': (3, 4, 5)", by_rows));
  shop.write("f.npy", npy("<f8", "True, 'shape': (3, 4, 5)", by_columns));
  hdf5::Group::write_file(shop.folder / "a.h5", "test", 1, [&](hdf5::Group& root) {
    root.write("a", {3, 4, 5}, by_rows);
  });

  int const axis = GENERATE(0, 1, 2), end = GENERATE(1, 3);
  Series expected;
  sliced(all, axis, 1, end).for_each([&](Cell const& at) { expected.push_back(by_rows[all.index(at)]); });
  auto const select = [&](Extents const& /*whole*/) { return Slices{std::size_t(axis), 1, std::size_t(end)}; };
  CHECK(read_npy(shop.folder / "c.npy", select).values == expected);
  CHECK(read_npy(shop.folder / "f.npy", select).values == expected);
  CHECK(hdf5::Group::open(shop.folder / "a.h5").read<double>("a", select).values == expected);
}

TEST_CASE("arrays of properties give the traces of the same shapes") {
  Workshop const shop;
  // A ripple far below float's resolution makes each cell a material of its own.
  double const ripple = GENERATE(0., 1e-13);
  Series permittivity, conductivity;
  Region{{}, {90, 60, 1}}.for_each([&](Cell const& cell) {
    permittivity.push_back((cell[1] < 30 ? 3 : 1) + ripple * static_cast<double>(permittivity.size()));
    conductivity.push_back(cell[1] < 30 ? .02 : 0);
  });
  shop.write("eps.npy", npy("<f8", "False, 'shape': (90, 60)", permittivity));
  hdf5::Group::write_file(shop.folder / "ground.h5", "test", 1, [&](hdf5::Group& root) {
    root.write("site/sigma", {90, 60, 1}, conductivity);
  });
  Scene scene = shop.read(replaced(plane, "0.6 0.6", "0.9 0.6") + plane_antennas + "#box: 0 0 0 0.9 0.3 0.01 clay");
  Series const expected = run(Model(scene)).trace();
  PropertyArrays arrays{{}, {}, {shop.folder / "eps.npy", ""}, {{shop.folder / "ground.h5", "site/sigma"}}};
  scene.shapes = {arrays};
  CHECK(misfit(run(Model(scene)).trace(), expected) < 1e-5);

  arrays.from = {0, .01, 0};
  scene.shapes = {arrays};
  CHECK_THROWS_WITH(Model(scene), mentions("90 x 60 x 1 cells leave the domain"));
  std::get<PropertyArrays>(scene.shapes[0]).from = {};
  permittivity[7] = std::nan("");
  shop.write("eps.npy", npy("<f8", "False, 'shape': (90, 60)", permittivity));
  CHECK_THROWS_WITH(Model(scene), mentions("holds a permittivity of nan"));
}

TEST_CASE("geometry views show cells and edges") {
  Workshop const shop;
  write_geometry(shop, cube + R"(#title: <a> & "b"
#box: 0 0 0 0.24 0.24 0.1 clay
#edge: 0.1 0.1 0.12 0.1 0.1 0.15 pec
#geometry_view: 0.04 0 0 0.24 0.24 0.24 0.02 0.02 0.02 cells n
#geometry_view: 0.1 0.1 0.12 0.11 0.11 0.16 0.01 0.01 0.01 edges f)");
  std::string const text = read_bytes(shop.folder / "cells.vti");
  CHECK_THAT(
      text, mentions(R"(WholeExtent="0 10 0 12 0 12" Origin="0.04 0 0" Spacing="0.02 0.02 0.02")") && !mentions("<a>"));
  std::vector<float> expected(10 * 12 * 12, 1);
  std::fill_n(expected.begin(), 10 * 12 * 5, 3);
  CHECK(vtk_array<float>(shop.folder / "cells.vti", "Permittivity") == expected);
  std::vector<std::int64_t> const edges = vtk_array<std::int64_t>(shop.folder / "edges.vtp", "Material");
  CHECK(edges.size() == 10 + 10 + 16);
  CHECK(std::ranges::count(edges, Voxels::conductor) == 3);
}

TEST_CASE("a snapshot holds what receivers read at that moment") {
  Workshop const shop;
  Scene scene = shop.read(plane + R"(#hertzian_dipole: z 0.2 0.4 0 w
#src_steps: 0.01 0 0
#rx_array: 0.3 0.35 0 0.31 0.36 0 0.01 0.01 0
#snapshot: 0.2 0.3 0 0.4 0.4 0.01 0.01 0.01 0.01 121 by_count
#snapshot: 0.2 0.3 0 0.4 0.4 0.01 0.01 0.01 0.01 2.83e-9 by_time)",
                          2);
  scene.snapshots.emplace_back().name = "series";
  scene.snapshots.back().interval = 1e-9;
  Model const model(scene);
  Views const views(model, shop.folder / "scan.h5");
  for (auto const& file : views.snapshot_files()) std::filesystem::create_directories(file.parent_path());
  SurveyOptions options;
  views.watch(options);
  Result const result = run(Model(scene), options);

  auto const mean = [&](std::string const& component, std::vector<std::string> const& receivers) {
    double sum = 0;
    for (std::string const& receiver : receivers) {
      sum += result.trace(std::string("rxs/").append(receiver).append(component), 1)[120];
    }
    return sum / static_cast<double>(receivers.size());
  };
  std::filesystem::path const folder = shop.folder / "scan_snaps2";
  std::size_t const cell = 5 * 20 + 10;
  CHECK(vtk_array<float>(folder / "by_count.vti", "E-field")[3 * cell + 2] ==
        Approx(mean("/Ez", {"rx1", "rx2", "rx3", "rx4"})));
  CHECK(vtk_array<float>(folder / "by_count.vti", "H-field")[3 * cell] == Approx(mean("/Hx", {"rx1", "rx3"})));
  CHECK(read_bytes(folder / "by_count.vti") == read_bytes(folder / "by_time.vti"));
  CHECK(std::filesystem::exists(folder / "series_0004.vti"));
  CHECK(views.snapshot_files().size() == 2 * (2 + 5));
  CHECK(result.trace("rxs/rx1/Ez", 1) == run(Model(scene)).trace("rxs/rx1/Ez", 1));
}

TEST_CASE("a scan is written in gprMax's layout, with its positions, waveforms and settings") {
  Workshop const shop;
  Result const result = shop.run(plane + plane_antennas + R"(#title: Ümlaut
#voltage_source: z 0.3 0.2 0 50 w
#transmission_line: z 0.4 0.2 0 75 w
#rx_steps: 0.02 0 0)",
                                 3);
  write_scan(shop.folder / "scan.h5", result.model, result.scan);
  hdf5::Group const root = hdf5::Group::open(shop.folder / "scan.h5");
  CHECK(root.text("Title") == "Ümlaut");
  CHECK(root.number("Iterations") == 171);
  CHECK(root.number("nsrc") == 3);
  CHECK(root.number("dt") == result.model.lattice().time_step);
  CHECK(root.numbers("nx_ny_nz") == Series{60, 60, 1});
  CHECK(root.numbers("rxsteps") == Series{2, 0, 0});
  CHECK(root.group("srcs/src1").text("Type") == "VoltageSource");
  CHECK(root.group("srcs/src2").text("Type") == "HertzianDipole");
  CHECK(root.group("rxs/rx1").text("Name") == "Rx(35,42,0)");
  CHECK(root.group("rxs/rx1").members() == std::vector<std::string>{"Ex", "Ey", "Ez", "Hx", "Hy", "Hz"});
  CHECK(root.extents("rxs/rx1/Ex") == Extents{171, 3});
  CHECK(root.read<double>("rxs/rx1/Ez").values == result.scan[2].values);
  CHECK(root.read<double>("positions/rx1").values[6] == Approx(.39));
  CHECK(root.group("tls/tl1").members() == std::vector<std::string>{"Iinc", "Itotal", "Vinc", "Vtotal", "Waveform"});
  CHECK(root.read<double>("srcs/src2/Waveform").values ==
        waveform_samples(result.model.scene, result.model.lattice(), result.model.scene.sources[1]));
  CHECK(shop.run(root.text("undertow_job")).scan[2].values == result.scan[2].values);
}

TEST_CASE("no HDF5 file is written with NaN in it") {
  TemporaryFolder const folder;
  auto const fill = [](hdf5::Group& root) { root.write("x", {2}, Series{1, NAN}); };
  CHECK_THROWS_WITH(hdf5::Group::write_file(folder / "a.h5", "test", 1, fill),
                    mentions("'x' holds values that are not"));
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("a failed write leaves the earlier file, and nothing else") {
  Workshop const shop;
  std::filesystem::path const file = shop.write("scan.h5", "earlier");
  CHECK_THROWS(hdf5::Group::write_file(file, "scan", 1, [](hdf5::Group& root) {
    root.write<float>("a", {2}, {1, 2, 3});
  }));
  CHECK(read_bytes(file) == "earlier");
  CHECK(std::distance(std::filesystem::directory_iterator(shop.folder.path()), {}) == 1);
}

}  // namespace undertow::test
