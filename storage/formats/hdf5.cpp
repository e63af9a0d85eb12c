#include "storage/formats/hdf5.hpp"

#include <hdf5.h>

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

#include "core/error.hpp"
#include "core/runtime.hpp"
#include "storage/formats/files.hpp"
#include "storage/formats/words.hpp"

namespace undertow::hdf5 {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);

/// Of any of our formats.
constexpr int latest_format_version = 1;

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<T, std::int8_t>) return H5T_NATIVE_INT8;
  if constexpr (std::is_same_v<T, std::int16_t>) return H5T_NATIVE_INT16;
  if constexpr (std::is_same_v<T, std::int32_t>) return H5T_NATIVE_INT32;
  if constexpr (std::is_same_v<T, std::uint32_t>) return H5T_NATIVE_UINT32;
  return H5T_NATIVE_INT64;
}

/// Failures are reported as exceptions, so the library must not print them. Nor may it try again, at exit, to close a
/// file that a full disk kept it from closing: it crashes there.
void prepare_library() {
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

/// The innermost cause of the last failure.
std::string last_cause() {
  std::string cause = "unknown cause";
  auto const keep_first = [](unsigned depth, H5E_error2_t const* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  return cause;
}

Handle make_space(Extents const& extents) {
  std::vector<hsize_t> const sizes(extents.begin(), extents.end());
  return Handle(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
}

Extents extents_of(hid_t space) {
  std::vector<hsize_t> sizes(std::max(H5Sget_simple_extent_ndims(space), 0));
  H5Sget_simple_extent_dims(space, sizes.data(), nullptr);
  return {sizes.begin(), sizes.end()};
}

/// Returns the extents of what it selects.
Extents select_slices(hid_t space, Slices const& slices) {
  Extents part = extents_of(space);
  part.at(slices.axis) = slices.end - slices.first;
  std::vector<hsize_t> const count(part.begin(), part.end());
  std::vector<hsize_t> start(part.size(), 0);
  start[slices.axis] = slices.first;
  H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr);
  return part;
}

Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

bool is_number(hid_t type) {
  H5T_class_t const kind = H5Tget_class(type);
  return kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM;
}

Handle with_parents() {
  Handle properties(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(properties, 1);
  return properties;
}

/// Small writes would otherwise wait in a buffer, and a failure to empty it when an array is closed would go unseen.
Handle file_access() {
  Handle properties(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_sieve_buf_size(properties, 0);
  // The layout of HDF5 1.8 has small groups, and checksums that tell a damaged file.
  H5Pset_libver_bounds(properties, H5F_LIBVER_V18, H5F_LIBVER_LATEST);
  return properties;
}

/// The library would clear a megabyte for every array that it converts, however small.
Handle converting(std::size_t count) {
  Handle properties(H5Pcreate(H5P_DATASET_XFER));
  H5Pset_buffer(properties, std::clamp<std::size_t>(count * 2 * sizeof(double), 64, 1 << 20), nullptr, nullptr);
  return properties;
}

/// Values that were never written take no room, so a few bytes can claim any number of them.
bool holds_its_values(hid_t array, double count) {
  constexpr double best_deflation = 1032;
  hsize_t file_size = 0;
  H5Fget_filesize(Handle(H5Iget_file_id(array)), &file_size);
  Handle const properties(H5Dget_create_plist(array));
  auto const stored = static_cast<double>(std::min(H5Dget_storage_size(array), file_size));
  return count <= (H5Pget_nfilters(properties) > 0 ? best_deflation : 1) * stored;
}

Handle open_file(std::filesystem::path const& file, unsigned access) {
  require(std::filesystem::is_regular_file(file), file.string(), ": there is no such file");
  require(is_hdf5(file), file.string(), ": is not an HDF5 file");
  Handle const properties = file_access();  // closing it would clear the cause
  Handle handle(H5Fopen(file.c_str(), access, properties));
  if (handle < 0) fail(file.string(), ": cannot be opened: ", last_cause());
  return handle;
}

}  // namespace

Handle::Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}

Handle::~Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

bool is_hdf5(std::filesystem::path const& file) {
  prepare_library();
  return H5Fis_hdf5(file.c_str()) > 0;
}

Group Group::open(std::filesystem::path const& file) {
  Group root(open_file(file, H5F_ACC_RDONLY), file);
  if (root.has_attribute("undertow_format_version") && root.number("undertow_format_version") > latest_format_version) {
    fail(file.string(), ": was written by the later version ", root.text("undertow_version"), " of Undertow");
  }
  return root;
}

Group Group::open_for_update(std::filesystem::path const& file) { return {open_file(file, H5F_ACC_RDWR), file}; }

void Group::write_file(std::filesystem::path const& target, std::string_view format, int format_version,
                       std::function<void(Group&)> const& fill) {
  prepare_library();
  PendingFile pending(target);
  {
    Handle const properties = file_access();
    Group root(Handle(H5Fcreate(pending.path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, properties)), target);
    root.checked(root.handle_, "create", "/");
    root.set_text("undertow_version", UNDERTOW_VERSION);
    root.set_text("undertow_format", format);
    root.set_integer("undertow_format_version", format_version);
    fill(root);
    root.flush();
  }
  pending.commit();
}

std::int64_t Group::checked(std::int64_t result, char const* action, std::string const& name) const {
  if (result < 0) fail(file_, ": cannot ", action, " '", name, "': ", last_cause());
  return result;
}

bool Group::has(std::string const& name) const { return H5Lexists(handle_, name.c_str(), H5P_DEFAULT) > 0; }

std::vector<std::string> Group::members() const {
  std::vector<std::string> names;
  auto const collect = [](hid_t, char const* name, H5L_info_t const*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  checked(H5Literate(handle_, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names), "list", ".");
  return names;
}

Group Group::group(std::string const& name) const {
  return {Handle(checked(H5Gopen2(handle_, name.c_str(), H5P_DEFAULT), "open the group", name)), file_};
}

Group Group::create_group(std::string const& name) {
  return {Handle(checked(H5Gcreate2(handle_, name.c_str(), with_parents(), H5P_DEFAULT, H5P_DEFAULT), "create", name)),
          file_};
}

bool Group::has_attribute(std::string const& name) const {
  return checked(H5Aexists(handle_, name.c_str()), "look for the attribute", name) > 0;
}

std::string Group::text(std::string const& attribute) const {
  Handle const object(checked(H5Aopen(handle_, attribute.c_str(), H5P_DEFAULT), "open the attribute", attribute));
  Handle const type(H5Aget_type(object));
  require(H5Tget_class(type) == H5T_STRING && H5Sget_simple_extent_npoints(Handle(H5Aget_space(object))) == 1, file_,
          ": the attribute '", attribute, "' is not a text");
  if (H5Tis_variable_str(type) <= 0) {
    std::vector<char> padded(H5Tget_size(type) + 1, '\0');
    checked(H5Aread(object, type, padded.data()), "read", attribute);
    return padded.data();
  }
  char* stored = nullptr;
  checked(H5Aread(object, type, static_cast<void*>(&stored)), "read", attribute);
  std::string value = stored != nullptr ? stored : "";
  H5free_memory(stored);
  return value;
}

std::vector<double> Group::numbers(std::string const& attribute) const {
  Handle const object(checked(H5Aopen(handle_, attribute.c_str(), H5P_DEFAULT), "open the attribute", attribute));
  std::vector<double> values(checked(H5Sget_simple_extent_npoints(Handle(H5Aget_space(object))), "size", attribute));
  require(!values.empty() && is_number(Handle(H5Aget_type(object))), file_, ": the attribute '", attribute,
          "' does not hold numbers");
  checked(H5Aread(object, H5T_NATIVE_DOUBLE, values.data()), "read", attribute);
  return values;
}

double Group::number(std::string const& attribute) const {
  std::vector<double> const values = numbers(attribute);
  require(values.size() == 1, file_, ": the attribute '", attribute, "' holds ", values.size(), " numbers, not one");
  return values[0];
}

void Group::set(std::string const& name, std::int64_t type, Extents const& extents, void const* values) {
  if (has_attribute(name)) checked(H5Adelete(handle_, name.c_str()), "replace", name);
  Handle const object(
      checked(H5Acreate2(handle_, name.c_str(), type, make_space(extents), H5P_DEFAULT, H5P_DEFAULT), "create", name));
  checked(H5Awrite(object, type, values), "write", name);
}

void Group::set_text(std::string const& attribute, std::string_view value) {
  std::string const text = valid_utf8(value);
  char const* const characters = text.c_str();
  set(attribute, text_type(), {}, static_cast<void const*>(&characters));
}

void Group::set_number(std::string const& attribute, double value) { set(attribute, H5T_NATIVE_DOUBLE, {}, &value); }

void Group::set_integer(std::string const& attribute, std::int64_t value) {
  set(attribute, H5T_NATIVE_INT64, {}, &value);
}

void Group::set_numbers(std::string const& attribute, std::span<double const> values) {
  set(attribute, H5T_NATIVE_DOUBLE, {values.size()}, values.data());
}

void Group::set_integers(std::string const& attribute, std::span<int const> values) {
  std::vector<std::int64_t> const wide(values.begin(), values.end());
  set(attribute, H5T_NATIVE_INT64, {wide.size()}, wide.data());
}

Handle Group::open_array(std::string const& name) const {
  return Handle(checked(H5Dopen2(handle_, name.c_str(), H5P_DEFAULT), "open the array", name));
}

Extents Group::extents(std::string const& name) const { return extents_of(Handle(H5Dget_space(open_array(name)))); }

template <class T>
Array<T> Group::read(std::string const& name, Selection const& select) const {
  Handle const array = open_array(name);
  Handle const space(H5Dget_space(array));
  require(is_number(Handle(H5Dget_type(array))), file_, ": the array '", name, "' does not hold real numbers");
  Array<T> result{extents_of(space), {}};
  if (select) result.extents = select_slices(space, select(result.extents));
  double const count = std::accumulate(result.extents.begin(), result.extents.end(), 1.,
                                       [](double product, std::size_t extent) { return product * double(extent); });
  if (double const bytes = count * sizeof(T); bytes > 1e8) {
    require(holds_its_values(array, count), file_, ": the array '", name, "' claims ", count,
            " values, most of which are not in the file");
    require(bytes < static_cast<double>(available_memory(Device::cpu)), file_, ": the array '", name, "' takes ",
            bytes / 1e9, " GB, which is more than the free memory");
  }
  result.values.resize(element_count(result.extents));
  Handle const room(select ? make_space(result.extents) : Handle(H5Scopy(space)));
  checked(H5Dread(array, native_type<T>(), room, space, converting(result.values.size()), result.values.data()), "read",
          name);
  return result;
}

template <class T>
Handle Group::create(std::string const& name, Extents const& extents) {
  Handle const properties(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY);
  H5Pset_obj_track_times(properties, false);
  return Handle(checked(
      H5Dcreate2(handle_, name.c_str(), native_type<T>(), make_space(extents), with_parents(), properties, H5P_DEFAULT),
      "create", name));
}

template <class T>
void Group::fill(Handle const& array, std::string const& name, std::size_t first, std::span<T const> values) {
  if (values.empty()) return;
  require(std::ranges::none_of(values, [](T value) { return std::isnan(value); }), file_, ": is not written, since '",
          name, "' holds values that are not numbers");
  Handle const space(H5Dget_space(array));
  Extents part = extents_of(space);
  std::size_t const row = part.empty() || part[0] == 0 ? 0 : element_count(part) / part[0];
  require(row > 0 && values.size() % row == 0 && first + values.size() / row <= part[0], file_, ": ", values.size(),
          " values do not fill rows of '", name, "' from row ", first);
  if (values.size() < element_count(part)) part = select_slices(space, {0, first, first + values.size() / row});
  checked(H5Dwrite(array, native_type<T>(), make_space(part), space, converting(values.size()), values.data()), "write",
          name);
}

void Group::flush() { checked(H5Fflush(handle_, H5F_SCOPE_LOCAL), "write", "/"); }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define UNDERTOW_INSTANTIATE(T)                                                 \
  template Array<T> Group::read<T>(std::string const&, Selection const&) const; \
  template Handle Group::create<T>(std::string const&, Extents const&);         \
  template void Group::fill<T>(Handle const&, std::string const&, std::size_t, std::span<T const>);
// NOLINTEND(bugprone-macro-parentheses)
UNDERTOW_INSTANTIATE(float)
UNDERTOW_INSTANTIATE(double)
UNDERTOW_INSTANTIATE(std::int8_t)
UNDERTOW_INSTANTIATE(std::int16_t)
UNDERTOW_INSTANTIATE(std::int32_t)
UNDERTOW_INSTANTIATE(std::uint32_t)
UNDERTOW_INSTANTIATE(std::int64_t)

}  // namespace undertow::hdf5
