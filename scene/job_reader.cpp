#include <fmt/core.h>

#include <memory>
#include <nlohmann/json.hpp>
#include <set>

#include "scene/gprmax.hpp"
#include "scene/job.hpp"
#include "scene/keys.hpp"
#include "scene/random.hpp"
#include "scene/text.hpp"
#include "storage/formats/files.hpp"
#include "storage/formats/hdf5.hpp"

namespace undertow::scene {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

/// Refuses bad syntax, and what the parser would let through: repeated keys, and no end of values or nesting.
class SyntaxCheck final : public json::json_sax_t {
 public:
  explicit SyntaxCheck(std::string file) : file_(std::move(file)) {}

  bool null() override { return count(); }
  bool boolean(bool) override { return count(); }
  bool number_integer(number_integer_t) override { return count(); }
  bool number_unsigned(number_unsigned_t) override { return count(); }
  bool number_float(number_float_t, string_t const&) override { return count(); }
  bool string(string_t&) override { return count(); }
  bool binary(binary_t&) override { return count(); }
  bool start_array(std::size_t size) override { return start_object(size); }
  bool end_array() override { return end_object(); }

  bool start_object(std::size_t) override {
    require(open_.size() < 32, file_, ": is nested more than 32 levels deep");
    open_.emplace_back();
    return count();
  }
  bool key(string_t& name) override {
    require(open_.back().insert(name).second, file_, ": an object has the key '", name, "' twice");
    return true;
  }
  bool end_object() override {
    open_.pop_back();
    return true;
  }
  bool parse_error(std::size_t, std::string const&, json::exception const& error) override {
    std::string_view const message = error.what();
    fail(file_, ": ", message.substr(message.find(' ') + 1));
  }

 private:
  bool count() {
    require(++values_ <= 20'000'000, file_, ": has more than 20 million values");
    return true;
  }

  std::size_t values_ = 0;
  std::string file_;
  std::vector<std::set<std::string>> open_;
};

/// Where a value stands in a job.
struct Place {
  fs::path const& file;
  Place const* parent = nullptr;
  std::string_view key{};  ///< in the parent; empty for an item of a list
  std::size_t index = 0;

  [[nodiscard]] Place member(std::string_view name) const { return {file, this, name}; }
  [[nodiscard]] Place item(std::size_t number) const { return {file, this, {}, number}; }

  /// Such as "job.json: shapes[2].radius".
  [[nodiscard]] std::string origin() const {
    if (parent == nullptr) return file.string();
    if (key.empty()) return fmt::format("{}[{}]", parent->origin(), index);
    return fmt::format("{}{}{}", parent->origin(), parent->parent == nullptr ? ": " : ".", key);
  }

  void expect(bool met, json const& value, std::string_view kind) const {
    if (!met) fail(origin(), ": must be ", kind, ", not ", value.dump(-1, ' ', true).substr(0, 60));
  }
};

void read(json const& value, Place const& place, bool& flag) {
  place.expect(value.is_boolean(), value, "true or false");
  flag = value.get<bool>();
}

void read(json const& value, Place const& place, double& number) {
  place.expect(value.is_number(), value, "a number");
  number = value.get<double>();
}

void read(json const& value, Place const& place, int& count) {
  double const number = value.is_number() ? value.get<double>() : .5;
  place.expect(number == std::floor(number) && std::abs(number) <= std::numeric_limits<int>::max(), value,
               "a whole number below 2^31");
  count = static_cast<int>(number);
}

void read(json const& value, Place const& place, std::string& text) {
  place.expect(value.is_string(), value, "a text");
  text = value.get<std::string>();
  place.expect(text.find('\0') == text.npos, value, "a text without zero bytes");
}

void read(json const& value, Place const& place, fs::path& path) {
  std::string name;
  read(value, place, name);
  path = place.file.parent_path() / name;
}

void read(json const& value, Place const& place, MaterialNames& material);
void read(json const& value, Place const& place, Shape& shape);

template <class T>
void read(json const& value, Place const& place, T& target, std::vector<std::string_view> known = {}) {
  if constexpr (std::is_enum_v<T>) {
    std::string word;
    read(value, place, word);
    target = choose<T>(word, place.origin());
  } else if constexpr (Optional<T>) {
    read(value, place, target.emplace());
  } else if constexpr (List<T> || Tuple<T>) {
    place.expect(value.is_array(), value, "a list");
    if constexpr (List<T>) {
      target.clear();
      for (std::size_t n = 0; n < value.size(); ++n) read(value[n], place.item(n), target.emplace_back());
    } else {
      if (value.size() != target.size()) place.expect(false, value, fmt::format("a list of {}", target.size()));
      for (std::size_t n = 0; n < target.size(); ++n) read(value[n], place.item(n), target[n]);
    }
  } else {
    place.expect(value.is_object(), value, "an object");
    if constexpr (std::derived_from<T, Located>) target.origin = place.origin();
    keys(target, [&](char const* key, auto&&...) { known.emplace_back(key); });
    for (auto entry = value.begin(); entry != value.end(); ++entry) {
      if (std::ranges::find(known, entry.key()) != known.end()) continue;
      fail(place.origin(), ": the key '", entry.key(), "' is not known", suggestion(entry.key(), known));
    }
    keys(target, [&](char const* key, auto& member, Rule rule, char const*) {
      auto const entry = value.find(key);
      if (entry != value.end()) return read(*entry, place.member(key), member);
      if (rule.required) fail(place.origin(), ": needs the key '", key, "'");
    });
  }
}

void read(json const& value, Place const& place, MaterialNames& material) {
  value.is_array() ? read(value, place, material.names) : read(value, place, material.names.emplace_back());
}

template <std::size_t Index = 0>
void read_alternative(std::size_t index, json const& value, Place const& place, Shape& shape) {
  if (index == Index) return read(value, place, shape.emplace<Index>(), {"type"});
  if constexpr (Index + 1 < std::variant_size_v<Shape>) read_alternative<Index + 1>(index, value, place, shape);
}

void read(json const& value, Place const& place, Shape& shape) {
  place.expect(value.contains("type"), value, "an object with a type");
  std::string type;
  read(value["type"], place.member("type"), type);
  read_alternative(choose(type, {shape_types.begin(), shape_types.end()}, place.origin()), value, place, shape);
}

double draw_value(Parameter const& parameter, Random random) {
  if (!parameter.range) return std::floor(random.uniform(0, static_cast<double>(parameter.choices.size())));
  auto const [low, high] = *parameter.range;
  if (parameter.distribution == Distribution::integer) return std::floor(random.uniform(low, high + 1));
  if (parameter.distribution == Distribution::uniform) return random.uniform(low, high);
  return std::exp(random.uniform(std::log(low), std::log(high)));
}

/// Replaces each "$name" by its parameter's value.
void substitute(json& value, Variation const& variation, std::vector<double> const& drawn, std::vector<bool>& used) {
  if (value.is_structured()) {
    for (json& inner : value) substitute(inner, variation, drawn, used);
  }
  if (!value.is_string() || !value.get_ref<std::string&>().starts_with('$')) return;
  std::string const name = value.get<std::string>().substr(1);
  std::vector<std::string_view> names;
  for (Parameter const& parameter : variation.parameters) names.emplace_back(parameter.name);
  std::size_t const n = std::ranges::find(names, name) - names.begin();
  if (n == names.size()) fail(variation.origin, ": has no parameter '", name, "'", suggestion(name, names));
  Parameter const& parameter = variation.parameters[n];
  value = parameter.range ? json(drawn[n]) : json(parameter.choices[static_cast<std::size_t>(drawn[n])]);
  used[n] = true;
}

/// Turns the document of a data set into that of one of its scenes, and returns the values that it drew.
std::vector<double> vary(json& document, Place const& root, int index) {
  Variation variation;
  read(document["dataset"], root.member("dataset"), variation);
  validate(variation);
  int seed = 0;
  if (document.contains("seed")) read(document["seed"], root.member("seed"), seed);
  Random random = Random(seed).branch(index);
  std::vector<double> drawn;
  for (Parameter const& parameter : variation.parameters) {
    drawn.push_back(draw_value(parameter, random.branch(drawn.size())));
  }
  document["seed"] = static_cast<int>(random.uniform(0, std::numeric_limits<int>::max()));

  std::vector<bool> used(drawn.size());
  for (std::string_view const key : variable_keys) {
    if (document.contains(key)) substitute(document[key], variation, drawn, used);
  }
  for (std::size_t n = 0; n < used.size(); ++n) {
    require(used[n], variation.parameters[n].origin, ": no material, soil or shape says \"$",
            variation.parameters[n].name, '"');
  }
  return drawn;
}

constexpr char const* version_key = "undertow_format_version";

std::string job_in_result(fs::path const& file) {
  hdf5::Group const root = hdf5::Group::open(file);
  require(root.has_attribute("undertow_job"), file.string(), ": holds no job");
  return root.text("undertow_job");
}

/// Afterwards it says its format. Without one, a job is of the present format, and the job in a result of the first.
json read_document(fs::path const& file) {
  bool const is_result = has_extension(file, ".h5");
  std::string const text = is_result ? job_in_result(file) : read_text(file);
  SyntaxCheck check(file.string());
  json::sax_parse(text, &check);
  json document = json::parse(text);
  Place const root{file};
  root.expect(document.is_object(), document, "an object");
  int version = is_result ? 1 : job_format_version;
  if (document.contains(version_key)) read(document[version_key], root.member(version_key), version);
  require(version <= job_format_version, file.string(), ": is of format ", version,
          ", for a later version of Undertow");
  document[version_key] = version;
  return document;
}

/// Gives the scene of a job of format 1 the defaults that it was written for.
void keep_first_defaults(json const& document, Scene& scene) {
  scene.pml.frequency = scene.pml.frequency.value_or(0);
  if (scene.inversion && !document["inversion"].contains("damping")) scene.inversion->damping = 0;
}

Draw draw_scene(json const& document, fs::path const& file, int index) {
  Place const root{file};
  Draw draw;
  std::optional<json> varied;
  if (document.contains("dataset")) draw.parameters = vary(varied.emplace(document), root, index);
  draw.scene.pml.origin = file.string();
  read(varied ? *varied : document, root, draw.scene, {"$schema", "undertow_version", version_key});
  if (document[version_key] < 2) keep_first_defaults(document, draw.scene);
  draw.scene.inputs = {file};
  return draw;
}

}  // namespace

Job read_job(fs::path const& file, std::optional<int> traces) {
  Job job;
  std::shared_ptr<json const> document;
  if (has_extension(file, ".json") || has_extension(file, ".h5")) {
    document = std::make_shared<json const>(read_document(file));
    if (document->contains("dataset")) job.text = document->dump();
  }
  job.draw = [document, file, traces](int index) {
    Draw draw = document ? draw_scene(*document, file, index) : Draw{gprmax::read_model(file), {}};
    if (traces) draw.scene.traces = traces;
    validate(draw.scene);
    return draw;
  };
  return job;
}

}  // namespace undertow::scene
