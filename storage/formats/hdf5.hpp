// HDF5 files, without HDF5's headers. Every failure is an Error that names the file and the object.
// Use it from one thread at a time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "storage/formats/array.hpp"

namespace undertow::hdf5 {

/// Owns one of the library's identifiers.
class Handle {
 public:
  explicit Handle(std::int64_t id) : id_(id) {}
  Handle(Handle&& other) noexcept;
  Handle& operator=(Handle&&) = delete;
  ~Handle();
  operator std::int64_t() const { return id_; }

 private:
  std::int64_t id_;
};

/// A group, or the root of a file. Names may be paths, such as "rxs/rx1/Ez". Arrays hold float, double, int8_t,
/// int16_t, int32_t, uint32_t or int64_t, and are converted as they are read.
class Group {
 public:
  /// Refuses a later version of one of our formats.
  static Group open(std::filesystem::path const& file);
  static Group open_for_update(std::filesystem::path const& file);

  /// Writes a new file beside the target, and renames it once `fill` has returned. The root gets the attributes
  /// undertow_version, undertow_format and undertow_format_version.
  static void write_file(std::filesystem::path const& target, std::string_view format, int format_version,
                         std::function<void(Group&)> const& fill);

  [[nodiscard]] bool has(std::string const& name) const;
  [[nodiscard]] std::vector<std::string> members() const;
  [[nodiscard]] Group group(std::string const& name) const;
  Group create_group(std::string const& name);

  [[nodiscard]] bool has_attribute(std::string const& name) const;
  [[nodiscard]] std::string text(std::string const& attribute) const;
  [[nodiscard]] double number(std::string const& attribute) const;
  [[nodiscard]] std::vector<double> numbers(std::string const& attribute) const;

  void set_text(std::string const& attribute, std::string_view value);
  void set_number(std::string const& attribute, double value);
  void set_integer(std::string const& attribute, std::int64_t value);
  void set_numbers(std::string const& attribute, std::span<double const> values);
  void set_integers(std::string const& attribute, std::span<int const> values);

  [[nodiscard]] Extents extents(std::string const& name) const;

  /// Refuses an array that is larger than the free memory, or than its file can hold.
  template <class T>
  [[nodiscard]] Array<T> read(std::string const& name, Selection const& select = {}) const;

  template <class T>
  void write(std::string const& name, Extents const& extents, std::vector<T> const& values) {
    write_as<T, T>(name, extents, values);
  }

  /// The file holds the values in another type. Refuses NaN.
  template <class Stored, class T>
  void write_as(std::string const& name, Extents const& extents, std::vector<T> const& values) {
    fill(create<Stored>(name, extents), name, 0, std::span<T const>(values));
  }

  /// Makes an array and gives it its place in the file, so that filling it changes nothing else there.
  template <class T>
  void reserve(std::string const& name, Extents const& extents) {
    create<T>(name, extents);
  }

  /// Overwrites whole slices of the slowest axis, from `first` on. Refuses NaN.
  template <class T>
  void write_rows(std::string const& name, std::size_t first, std::span<T const> values) {
    fill(open_array(name), name, first, values);
  }

  /// Hands all that was written to the operating system.
  void flush();

 private:
  Group(Handle handle, std::string file) : handle_(std::move(handle)), file_(std::move(file)) {}

  /// Passes on what a call of the library returned, unless it failed.
  std::int64_t checked(std::int64_t result, char const* action, std::string const& name) const;
  void set(std::string const& name, std::int64_t type, Extents const& extents, void const* values);
  [[nodiscard]] Handle open_array(std::string const& name) const;
  template <class T>
  Handle create(std::string const& name, Extents const& extents);
  template <class T>
  void fill(Handle const& array, std::string const& name, std::size_t first, std::span<T const> values);

  Handle handle_;
  std::string file_;
};

/// Whether the file begins as an HDF5 file does.
bool is_hdf5(std::filesystem::path const& file);

}  // namespace undertow::hdf5
