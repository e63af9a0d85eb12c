#include "storage/formats/npy.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <sstream>
#include <string>

#include "core/error.hpp"
#include "storage/formats/bytes.hpp"
#include "storage/formats/files.hpp"

namespace undertow {
namespace {

template <class T>
double decode(char const* bytes, bool swap) {
  T const value = load<T>({bytes, sizeof(T)}, 0);
  return static_cast<double>(swap ? byte_swapped(value) : value);
}

/// What follows a key in the header, which is a Python dictionary, between two marks.
std::string entry(std::string const& header, char const* key, char open, char close, std::string const& file) {
  std::size_t const begin = header.find(open, header.find(':', header.find(key)));
  std::size_t const end = begin == std::string::npos ? begin : header.find(close, begin + 1);
  require(end != std::string::npos, file, ": its header has no ", key);
  return header.substr(begin + 1, end - begin - 1);
}

}  // namespace

Array<double> read_npy(std::filesystem::path const& file, Selection const& select) {
  InputFile input(file);
  std::string const bytes = input.read(0, 12);
  std::string const name = file.string();
  require(bytes.size() >= 12 && bytes.starts_with("\x93NUMPY"), name, ": is not a .npy file");
  bool const first_version = bytes[6] == 1;
  std::size_t const header_start = first_version ? 10 : 12;
  auto const header_size =
      static_cast<std::size_t>((first_version ? decode<std::uint16_t> : decode<std::uint32_t>)(&bytes[8], false));
  require(header_start + header_size <= input.size(), name, ": is cut off in its header");
  std::string const header = input.read(header_start, header_size);

  std::map<std::string, double (*)(char const*, bool)> const decoders{
      {"f4", decode<float>},         {"f8", decode<double>},        {"i1", decode<std::int8_t>},
      {"i2", decode<std::int16_t>},  {"i4", decode<std::int32_t>},  {"i8", decode<std::int64_t>},
      {"u1", decode<std::uint8_t>},  {"u2", decode<std::uint16_t>}, {"u4", decode<std::uint32_t>},
      {"u8", decode<std::uint64_t>}, {"b1", decode<std::uint8_t>}};
  std::string const type = entry(header, "descr", '\'', '\'', name);
  auto const decoder = type.size() == 3 ? decoders.find(type.substr(1)) : decoders.end();
  require(decoder != decoders.end(), name, ": holds '", type, "'; save it as float32, float64 or integers");
  std::size_t const width = type[2] - '0';

  Array<double> array;
  std::string shape = entry(header, "shape", '(', ')', name);
  std::ranges::replace(shape, ',', ' ');
  std::istringstream extents(shape);
  auto claimed = static_cast<double>(width);
  for (std::size_t extent = 0; extents >> extent; claimed *= static_cast<double>(extent)) {
    array.extents.push_back(extent);
    require(array.extents.size() <= 64, name, ": has more than 64 axes");
  }
  std::size_t const held = input.size() - header_start - header_size;
  require(claimed == static_cast<double>(held), name, ": its header claims ", claimed, " bytes, but it holds ", held);

  bool const first_axis_fastest = entry(header, "fortran_order", ':', ',', name).find("True") != std::string::npos;
  // The file is runs that each cross the selected axis once.
  std::size_t run = held / width, first = 0, count = run;
  if (select) {
    Slices const wanted = select(array.extents);
    auto const axis = array.extents.begin() + static_cast<std::ptrdiff_t>(wanted.axis);
    std::size_t const slice = element_count(first_axis_fastest ? Extents(array.extents.begin(), axis)
                                                               : Extents(axis + 1, array.extents.end()));
    run = *axis * slice;
    *axis = wanted.end - wanted.first;
    first = wanted.first * slice;
    count = *axis * slice;
    if (count == run) count = run = held / width;
  }
  array.values.resize(held == 0 ? 0 : held / width / run * count);
  std::string piece;
  for (std::size_t stored = 0, at = 0; stored < array.values.size(); ++stored, at += width) {
    if (at == piece.size()) {
      piece = input.read(header_start + header_size + (stored / count * run + first) * width, count * width);
      at = 0;
    }
    std::size_t place = stored;
    if (first_axis_fastest) {
      place = 0;
      for (std::size_t rest = stored; std::size_t const extent : array.extents) {
        place = place * extent + rest % extent;
        rest /= extent;
      }
    }
    array.values[place] = decoder->second(&piece[at], type[0] == '>');
  }
  return array;
}

}  // namespace undertow
