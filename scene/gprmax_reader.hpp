// What the groups of gprMax commands share.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "scene/gprmax_command.hpp"
#include "scene/scene.hpp"

namespace undertow::scene::gprmax {

/// The scene so far.
struct Reader {
  Scene scene;
  std::map<std::string, std::size_t> materials;           ///< their places, by name
  std::multimap<std::string, std::size_t> fractal_boxes;  ///< their places among the shapes, by name
  std::set<std::string> columns;                          ///< of excitation files
  int pml_terms = 0;
  std::size_t poles = 0;
};

struct Syntax {
  enum class Count { any, at_most_one, one };

  std::string_view name;
  std::string_view usage;  ///< its arguments; a [group] may be left out, and ... takes any number
  void (*read)(Command&, Reader&);
  Count count = Count::any;
  bool with_previous = false;  ///< keeps the order of the file among these, as shapes must
};

/// Commands are read in the order of these lists, so each may rely on those before it.
std::vector<Syntax> setting_commands();
std::vector<Syntax> material_commands();
std::vector<Syntax> shape_commands();
std::vector<Syntax> antenna_commands();
std::vector<Syntax> output_commands();

/// A new object that knows which command made it.
template <class T>
T made_by(Command const& command) {
  T object;
  object.origin = command.origin();
  return object;
}

template <class T>
T spanned_by(Command& command) {
  auto object = made_by<T>(command);
  object.from = command.numbers<3>();
  object.to = command.numbers<3>();
  return object;
}

}  // namespace undertow::scene::gprmax
