// A small 2D problem in double at order 2, as arguments of the flat entry points.
#pragma once

#include <dlfcn.h>

#include <map>
#include <string>

#include "core/error.hpp"
#include "propagators/c_api/tide_c.h"
#include "tests/propagators/cases.hpp"

namespace undertow::test {

class TideCall {
 public:
  static constexpr int ny = 23, nx = 41, cells = ny * nx, steps = 20, points = 2;

  std::map<std::string, Array<double>> arrays;
  Array<std::int64_t> sources, receivers;

  /// Shots 0 and 1 repeat in turn.
  explicit TideCall(Device device, int shots = 2, bool snapshots = true) : device_(device) {
    numbers_ = {{"nt", steps},
                {"n_shots", shots},
                {"ny", ny},
                {"nx", nx},
                {"n_sources_per_shot", points},
                {"n_receivers_per_shot", points},
                {"step_ratio", 1},
                {"pml_y0", 4},
                {"pml_x0", 4},
                {"pml_y1", ny - 3},
                {"pml_x1", nx - 3},
                {"rdy", 1},
                {"rdx", 1},
                {"dt", 1}};
    Random random;
    for (auto const& [name, low, high] :
         {std::tuple{"ca", 0.95, 1.}, {"cb", 0.3, 0.5}, {"cq", 0.3, 0.5}, {"dca", -1., 1.}, {"dcb", -1., 1.}}) {
      arrays[name] = random.array<double>(cells, low, high);
    }
    for (std::string const axis : {"y", "yh", "x", "xh"}) {
      arrays["a" + axis] = Array<double>(nx, -0.1);
      arrays["b" + axis] = Array<double>(nx, 0.8);
      arrays["k" + axis] = Array<double>(nx, 1.25);
    }
    for (std::string const name : {"ey", "hx", "hz", "m_ey_x", "m_ey_z", "m_hx_z", "m_hz_x"}) {
      arrays[name] = Array<double>(cells * shots);
      if (snapshots) arrays["d" + name] = arrays["lambda_" + name] = arrays[name];
    }
    for (char const* const name : {"ey_store", "curly_store", "dey_store", "dcurly_store"}) {
      if (snapshots) arrays[name] = Array<double>(cells * shots * steps);
    }
    arrays["grad_ca"] = arrays["grad_cb"] = Array<double>(cells);
    arrays["r"] = arrays["dr"] = arrays["grad_f"] = Array<double>(steps * shots * points);
    for (int i = 0; i < steps * shots * points; ++i) {
      int const time = i / (shots * points);
      for (char const* const name : {"f", "df", "grad_r"})
        arrays[name].push_back(std::sin(time + i % (2 * points) + name[0]));
    }
    for (int i = 0; i < shots * points; ++i) {
      sources.push_back(9 * nx + 12 + i % (2 * points));
      receivers.push_back(11 * nx + 15 + i % (2 * points));
    }
  }

  /// A pointer can only be set to null.
  void set(std::string const& name, std::int64_t value) {
    numbers_[name] = value;
    arrays.erase(name);
  }

  void keep_in_files(std::string const& fields, std::string const& curls) {
    set("storage_mode", 2);
    paths_ = {{"ey_files", fields}, {"curly_files", curls}};
  }

  void operator()(std::string const& pass) {
    void* const entry = dlsym(dlopen(UNDERTOW_LIBRARY, RTLD_NOW),
                              ("maxwell_tm_2_double_" + pass + "_" + std::string(name(device_))).c_str());
    require(entry != nullptr, "no entry point for ", pass);
#define ARGUMENT(type, name) , argument<type>(#name)
#define CALL(each)                                                                                               \
  if (pass == #each) {                                                                                           \
    reinterpret_cast<decltype(&maxwell_tm_2_double_##each##_cuda)>(entry)(argument<double*>("ca")                \
                                                                              TIDE_tm_##each(ARGUMENT, double)); \
  }
    CALL(forward)
    CALL(forward_with_storage)
    CALL(backward)
    CALL(born_forward_with_storage)
    CALL(born_tangent_forward_with_storage)
    CALL(background_vjp_reuse)
#undef CALL
#undef ARGUMENT
  }

 private:
  template <class T>
  T argument(std::string const& name) {
    if constexpr (std::is_same_v<T, std::int64_t const*>) {
      return (name == "sources_i" ? sources : receivers).get();
    } else if constexpr (std::is_same_v<T, char const* const*>) {
      return paths_.contains(name) ? &(path_lists_[name] = paths_[name].c_str()) : nullptr;
    } else if constexpr (std::is_pointer_v<T>) {
      return arrays.contains(name) ? arrays[name].get() : nullptr;
    } else {
      return static_cast<T>(numbers_[name]);
    }
  }

  Device device_;
  std::map<std::string, std::int64_t> numbers_;
  std::map<std::string, std::string> paths_;
  std::map<std::string, char const*> path_lists_;
};

}  // namespace undertow::test
