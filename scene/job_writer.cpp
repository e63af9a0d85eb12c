#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "scene/job.hpp"
#include "scene/keys.hpp"
#include "storage/formats/files.hpp"
#include "storage/formats/words.hpp"

namespace undertow::scene {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

/// A path that the system cannot follow, such as too long a one, stays absolute.
fs::path seen_from(fs::path const& folder, fs::path const& path) {
  std::error_code lost;
  fs::path relative = fs::proximate(fs::absolute(path), fs::absolute(folder / "."), lost);
  return lost ? fs::absolute(path) : relative;
}

/// JSON holds only UTF-8. Names in another encoding get escapes such as %E9, and so stay distinct.
std::string encoded(std::string const& text) {
  auto const is_ascii = [](unsigned char byte) { return byte < 0x80; };
  if (std::ranges::all_of(text, is_ascii) || valid_utf8(text) == text) return text;
  std::string escaped;
  for (unsigned char const byte : text)
    escaped += is_ascii(byte) ? std::string(1, char(byte)) : fmt::format("%{:02X}", byte);
  return escaped;
}

template <class T>
Json to_json(T const& value, fs::path const& folder);

/// Members that have their default values are left out.
template <Described T>
void add_members(Json& object, T const& value, fs::path const& folder) {
  static std::vector<Json> const defaults = [] {
    std::vector<Json> values;
    T const usual{};
    keys(usual, [&](char const*, auto const& member, Rule, char const*) { values.push_back(to_json(member, {})); });
    return values;
  }();
  auto usual = defaults.begin();
  keys(value, [&](char const* key, auto const& member, Rule rule, char const*) {
    Json written = to_json(member, folder);
    if (written != *usual++ || rule.required) object[key] = std::move(written);
  });
}

template <class T>
Json to_json(T const& value, fs::path const& folder) {
  Json result;
  if constexpr (std::is_enum_v<T>) {
    result = std::string(spell(value));
  } else if constexpr (Is<T, fs::path>) {
    result = value.empty() ? std::string() : seen_from(folder, value).string();
  } else if constexpr (Is<T, std::string>) {
    result = encoded(value);
  } else if constexpr (Is<T, MaterialNames>) {
    result = value.names.size() == 1 ? to_json(value.names[0], folder) : to_json(value.names, folder);
  } else if constexpr (Is<T, Shape>) {
    result["type"] = std::string(shape_types[value.index()]);
    std::visit([&](auto const& shape) { add_members(result, shape, folder); }, value);
  } else if constexpr (Optional<T>) {
    if (value) result = to_json(*value, folder);
  } else if constexpr (List<T> || Tuple<T>) {
    result = Json::array();
    for (auto const& item : value) result.push_back(to_json(item, folder));
  } else if constexpr (Described<T>) {
    result = Json::object();
    add_members(result, value, folder);
  } else {
    result = value;
  }
  return result;
}

/// A line for each member or item of whatever is too long for one line.
void lay_out(Json const& value, std::size_t indent, std::string& text) {
  constexpr std::size_t longest = 160;
  bool const many = value.size() > longest;
  std::string const flat = many ? "" : value.dump(-1, ' ', false, Json::error_handler_t::ignore);
  if (!many && (!value.is_structured() || flat.size() + indent <= longest)) {
    text += flat;
    return;
  }
  text += value.is_object() ? '{' : '[';
  for (auto entry = value.begin(); entry != value.end(); ++entry) {
    text += fmt::format("{}\n{:{}}", entry == value.begin() ? "" : ",", "", indent + 2);
    if (value.is_object()) text += fmt::format("\"{}\": ", entry.key());
    lay_out(*entry, indent + 2, text);
  }
  text += fmt::format("\n{:{}}{}", "", indent, value.is_object() ? '}' : ']');
}

std::string text_of(Json const& document) {
  std::string text;
  lay_out(document, 0, text);
  return text += '\n';
}

Json with_job(Json head, Scene const& scene, fs::path const& folder) {
  head["undertow_format_version"] = job_format_version;
  head.update(to_json(scene, folder));
  return head;
}

Json typed(char const* type) {
  Json schema;
  schema["type"] = type;
  return schema;
}

Json either(Json first, Json second) {
  Json schema;
  schema["anyOf"].push_back(std::move(first));
  schema["anyOf"].push_back(std::move(second));
  return schema;
}

/// Where `variable` is set, a number may be the name of a data set's parameter.
Json number_schema(char const* type, Rule rule, bool variable) {
  Json schema = typed(type);
  if (rule.min > -Rule::unlimited) schema[rule.above_min ? "exclusiveMinimum" : "minimum"] = rule.min;
  if (rule.max < Rule::unlimited) schema["maximum"] = rule.max;
  Json parameter;
  parameter["$ref"] = "#/$defs/parameter";
  return variable ? either(schema, parameter) : schema;
}

void add_property(Json& schema, char const* key, Json property, Json const& usual, Rule rule, char const* meaning) {
  property["description"] = meaning;
  if (rule.required) {
    schema["required"].push_back(key);
  } else if (!usual.empty() && usual != Json("")) {
    property["default"] = usual;
  }
  schema["properties"][key] = std::move(property);
}

template <class T>
Json schema_of(Rule rule, bool variable) {
  Json schema;
  if constexpr (std::is_enum_v<T>) {
    for (std::string_view const word : spellings(T{})) schema["enum"].push_back(std::string(word));
  } else if constexpr (Is<T, bool>) {
    schema = typed("boolean");
  } else if constexpr (std::is_arithmetic_v<T>) {
    schema = number_schema(Is<T, int> ? "integer" : "number", rule, variable);
  } else if constexpr (Is<T, MaterialNames>) {
    schema = either(typed("string"), schema_of<std::vector<std::string>>(rule, variable));
  } else if constexpr (Is<T, Shape>) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      (schema["oneOf"].push_back(schema_of<std::variant_alternative_t<Index, Shape>>(rule, variable)), ...);
    }
    (std::make_index_sequence<shape_types.size()>());
    for (std::size_t n = 0; n < shape_types.size(); ++n) {
      schema["oneOf"][n]["properties"]["type"]["const"] = std::string(shape_types[n]);
      schema["oneOf"][n]["required"].push_back("type");
    }
  } else if constexpr (Optional<T>) {
    schema = schema_of<typename T::value_type>(rule, variable);
  } else if constexpr (List<T> || Tuple<T>) {
    schema = typed("array");
    schema["items"] = schema_of<typename T::value_type>(rule, variable);
    if constexpr (Tuple<T>) {
      for (char const* const bound : {"minItems", "maxItems"}) schema[bound] = T{}.size();
    }
  } else if constexpr (Described<T>) {
    schema = typed("object");
    schema["additionalProperties"] = false;
    T const usual{};
    keys(usual, [&]<class Member>(char const* key, Member const& member, Rule limits, char const* meaning) {
      bool const varies = variable || std::ranges::find(variable_keys, key) != variable_keys.end();
      add_property(schema, key, schema_of<Member>(limits, varies), to_json(member, {}), limits, meaning);
    });
  } else {
    schema = typed("string");
  }
  return schema;
}

}  // namespace

std::string job_text(Scene const& scene, fs::path const& folder) { return text_of(with_job({}, scene, folder)); }

void write_job(fs::path const& file, Scene const& scene) {
  Json const job = with_job({{"undertow_version", UNDERTOW_VERSION}}, scene, file.parent_path());
  write_file(file, [&](std::ostream& stream) { stream << text_of(job); });
}

std::string job_schema() {
  Json schema;
  schema["$schema"] = "https://json-schema.org/draft/2020-12/schema";
  schema["title"] = "Undertow job";
  schema["$defs"]["parameter"] = typed("string");
  schema["$defs"]["parameter"]["pattern"] = "^\\$";
  schema.update(schema_of<Scene>(allowed, false));
  schema["properties"]["$schema"] = typed("string");
  schema["properties"]["undertow_version"] = typed("string");
  schema["properties"]["undertow_format_version"] = number_schema("integer", allowed.up_to(job_format_version), false);
  return text_of(schema);
}

}  // namespace undertow::scene
