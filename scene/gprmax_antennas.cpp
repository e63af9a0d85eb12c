// The gprMax commands for waveforms, sources and receivers.
#include "scene/gprmax_reader.hpp"
#include "scene/lattice.hpp"
#include "scene/wavelet_table.hpp"

namespace undertow::scene::gprmax {
namespace {

void read_waveform(Command& command, Reader& reader) {
  auto waveform = made_by<Waveform>(command);
  waveform.type = command.choice<WaveType>();
  waveform.amplitude = command.number();
  waveform.frequency = command.number();
  waveform.name = command.word();
  reader.scene.waveforms.push_back(std::move(waveform));
}

Interpolation read_interpolation(Command& command) {
  if (command.take("slinear")) return Interpolation::linear;
  if (command.take("zero")) return Interpolation::previous;
  if (command.take("quadratic")) return Interpolation::cubic;
  return command.choice<Interpolation>();
}

void read_excitation_file(Command& command, Reader& reader) {
  auto waveform = made_by<Waveform>(command);
  waveform.type = WaveType::file;
  waveform.file = command.file();
  if (command.has_more()) {
    waveform.interpolation = read_interpolation(command);
    if (command.take("extrapolate") || command.number() != 0) {
      reader.scene.warnings.push_back(command.origin() +
                                      ": the fill value is not used; a wavelet is zero outside its file");
    }
  }
  waveform.table = std::make_shared<WaveletTable const>(waveform.file);
  for (std::string const& name : waveform.table->names) {
    require(reader.columns.insert(name).second, command.origin(), ": the name '", name, "' is already taken");
    waveform.name = name;
    reader.scene.waveforms.push_back(waveform);
  }
}

template <SourceType Type>
void read_source(Command& command, Reader& reader) {
  auto source = made_by<Source>(command);
  source.type = Type;
  source.polarisation = command.choice<Direction>();
  source.position = command.numbers<3>();
  if (source.is_port()) source.resistance = command.number();
  source.waveform = command.word();
  if (command.has_more()) {
    source.start = command.number();
    source.stop = command.number();
  }
  if (source.is_port() && reader.scene.source_step != Vector{}) {
    reader.scene.warnings.push_back(command.origin() + ": moves with #src_steps, though gprMax leaves it in place");
  }
  reader.scene.sources.push_back(std::move(source));
}

void read_receiver(Command& command, Reader& reader) {
  auto receiver = made_by<Receiver>(command);
  receiver.position = command.numbers<3>();
  if (command.has_more()) {
    receiver.name = command.word();
    receiver.outputs.clear();
    while (command.has_more()) receiver.outputs.push_back(command.choice<Component>());
  }
  reader.scene.receivers.push_back(std::move(receiver));
}

void read_receiver_array(Command& command, Reader& reader) {
  constexpr double most_receivers = 1e6;
  Lattice const lattice(reader.scene);
  auto const span = spanned_by<Relief>(command);
  Region const region = lattice.region(span, command.origin());
  Cell step = lattice.node(command.numbers<3>());
  double count = 1;
  for (int axis = 0; axis < 3; ++axis) {
    require(step[axis] >= 0, command.origin(), ": the step along ", axis_letter(axis), " is negative");
    step[axis] = std::max(step[axis], 1);
    int const along = region.size(axis) / step[axis] + 1;
    count *= along;
  }
  require(count + static_cast<double>(reader.scene.receivers.size()) <= most_receivers, command.origin(),
          ": a model may have at most a million receivers");
  auto receiver = made_by<Receiver>(command);
  for (int i = region.from[0]; i <= region.to[0]; i += step[0]) {
    for (int j = region.from[1]; j <= region.to[1]; j += step[1]) {
      for (int k = region.from[2]; k <= region.to[2]; k += step[2]) {
        receiver.position = lattice.position({i, j, k});
        reader.scene.receivers.push_back(receiver);
      }
    }
  }
}

}  // namespace

// Sources and receivers are numbered in this order in the output, as gprMax numbers them.
std::vector<Syntax> antenna_commands() {
  using enum SourceType;
  using enum Syntax::Count;
  constexpr std::string_view dipole = "axis x y z waveform [start stop]";
  constexpr std::string_view port = "axis x y z resistance waveform [start stop]";
  return {
      {"#src_steps", "x y z", [](Command& c, Reader& r) { r.scene.source_step = c.numbers<3>(); }, at_most_one},
      {"#rx_steps", "x y z", [](Command& c, Reader& r) { r.scene.receiver_step = c.numbers<3>(); }, at_most_one},
      {"#excitation_file", "file [interpolation fill]", read_excitation_file},
      {"#waveform", "type amplitude frequency name", read_waveform},
      {"#voltage_source", port, read_source<voltage_source>},
      {"#hertzian_dipole", dipole, read_source<hertzian_dipole>},
      {"#magnetic_dipole", dipole, read_source<magnetic_dipole>},
      {"#transmission_line", port, read_source<transmission_line>},
      {"#rx", "x y z [name outputs...]", read_receiver},
      {"#rx_array", "x0 y0 z0 x1 y1 z1 dx dy dz", read_receiver_array},
  };
}

}  // namespace undertow::scene::gprmax
