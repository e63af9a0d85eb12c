#include "storage/formats/vtk.hpp"

#include <fmt/format.h>

#include <bit>
#include <ostream>

#include "storage/formats/files.hpp"
#include "storage/formats/words.hpp"

namespace undertow::vtk {
namespace {

static_assert(std::endian::native == std::endian::little);

class Document {
 public:
  /// The element that refers to the array, which is written at the end of the file.
  std::string append(Values const& values) {
    constexpr std::array types{"Float32", "Int8", "UInt32", "Int64"};
    std::string element = fmt::format(
        "<DataArray type=\"{}\" Name=\"{}\" NumberOfComponents=\"{}\" format=\"appended\" offset=\"{}\"/>\n",
        types[values.data.index()], values.name, values.components, size_);
    blocks_.push_back(
        std::visit([](auto data) { return std::span<std::byte const>(std::as_bytes(data)); }, values.data));
    size_ += sizeof(std::uint64_t) + blocks_.back().size();
    return element;
  }

  std::string cell_data(std::vector<Values> const& arrays) {
    std::string elements;
    for (Values const& values : arrays) elements += append(values);
    return fmt::format("<CellData {}=\"{}\">\n{}</CellData>\n", arrays[0].components == 1 ? "Scalars" : "Vectors",
                       arrays[0].name, elements);
  }

  void write(std::filesystem::path const& file, char const* type, std::string const& attributes, Notes const& notes,
             std::string const& piece) const {
    write_file(file, [&](std::ostream& stream) {
      stream << fmt::format(
          "<?xml version=\"1.0\"?>\n"
          "<VTKFile type=\"{0}\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">\n"
          "<{0}{1}>\n{2}{3}</{0}>\n<AppendedData encoding=\"raw\">\n_",
          type, attributes, field_data(notes), piece);
      for (std::span<std::byte const> const block : blocks_) {
        std::uint64_t const size = block.size();
        stream.write(reinterpret_cast<char const*>(&size), sizeof size);
        stream.write(reinterpret_cast<char const*>(block.data()), static_cast<std::streamsize>(size));
      }
      stream << "\n</AppendedData>\n</VTKFile>\n";
    });
  }

 private:
  /// VTK spells a text as the numbers of its bytes and a zero, so nothing in it can be taken for markup.
  static std::string field_data(Notes notes) {
    notes.texts.push_back({"undertow_version", {UNDERTOW_VERSION}});
    notes.texts.push_back({"undertow_format_version", {"1"}});
    std::string elements = "<FieldData>\n";
    for (auto const& [name, texts] : notes.texts) {
      elements +=
          fmt::format(R"(<Array type="String" Name="{}" NumberOfTuples="{}" format="ascii">)", name, texts.size());
      for (std::string const& text : texts) {
        for (char const byte : valid_utf8(text))
          elements += fmt::format("{} ", static_cast<int>(static_cast<signed char>(byte)));
        elements += "0 ";
      }
      elements += "</Array>\n";
    }
    if (notes.time) {
      elements += fmt::format(
          "<DataArray type=\"Float64\" Name=\"TimeValue\" NumberOfTuples=\"1\" format=\"ascii\">{}</DataArray>\n",
          *notes.time);
    }
    return elements + "</FieldData>\n";
  }

  std::vector<std::span<std::byte const>> blocks_;
  std::size_t size_ = 0;
};

}  // namespace

void write_image(std::filesystem::path const& file, Image const& image, std::vector<Values> const& arrays,
                 Notes const& notes) {
  Document document;
  std::string const extent = fmt::format("0 {}", fmt::join(image.cells, " 0 "));
  document.write(file, "ImageData",
                 fmt::format(R"( WholeExtent="{}" Origin="{}" Spacing="{}")", extent, fmt::join(image.origin, " "),
                             fmt::join(image.spacing, " ")),
                 notes, fmt::format("<Piece Extent=\"{}\">\n{}</Piece>\n", extent, document.cell_data(arrays)));
}

void write_lines(std::filesystem::path const& file, std::span<float const> points, std::span<std::int64_t const> ends,
                 std::vector<Values> const& arrays, Notes const& notes) {
  std::vector<std::int64_t> offsets;
  for (std::int64_t end = 2; end <= std::ssize(ends); end += 2) offsets.push_back(end);
  Document document;
  std::string piece =
      fmt::format("<Piece NumberOfPoints=\"{}\" NumberOfLines=\"{}\">\n", points.size() / 3, offsets.size());
  piece += fmt::format("<Points>\n{}</Points>\n", document.append({"Points", 3, points}));
  piece += fmt::format("<Lines>\n{}", document.append({"connectivity", 1, ends}));
  piece += fmt::format("{}</Lines>\n", document.append({"offsets", 1, offsets}));
  piece += fmt::format("{}</Piece>\n", document.cell_data(arrays));
  document.write(file, "PolyData", "", notes, piece);
}

}  // namespace undertow::vtk
