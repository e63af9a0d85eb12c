#include "propagators/capabilities.hpp"

#include <set>
#include <sstream>

#include "propagators/kernels/lookup.hpp"

namespace undertow {
namespace {

enum class History { none, anywhere, on_device };

constexpr History history_of(Pass pass) {
  return pass == Pass::materials ? History::none : pass == Pass::scattered ? History::on_device : History::anywhere;
}

std::vector<std::string_view> storage_of(Pass pass, Device device) {
  if (history_of(pass) == History::none) return {"none"};
  if (history_of(pass) == History::on_device) return {"device"};
  if (device == Device::cpu) return {"none", "device", "disk"};
  return {"none", "device", "host", "disk"};
}

template <class Items>
std::string join(Items const& items, std::string_view quote = "") {
  std::ostringstream text;
  for (auto const& item : items) text << (text.tellp() > 0 ? ", " : "") << quote << item << quote;
  return text.str();
}

}  // namespace

std::vector<Capability> capabilities() {
  std::vector<Capability> all;
  for (Device const device : {Device::cpu, Device::cuda}) {
    for (Scheme const scheme : {Scheme::tm, Scheme::te, Scheme::em3d}) {
      for (int i = 0; i < pass_count; ++i) {
        auto const pass = static_cast<Pass>(i);
        for (int order = 2; is_order(order); order += 2) {
          for (Precision const precision : {Precision::float32, Precision::float64}) {
            if (!is_built(device) || !is_built(scheme, order, precision) || !has_pass(scheme, pass)) continue;
            bool const bfloat16 = precision == Precision::float32 && history_of(pass) != History::none;
            all.push_back({scheme, order, precision, device, name(pass), storage_of(pass, device), bfloat16});
          }
        }
      }
    }
  }
  return all;
}

std::string capabilities_json() {
  std::ostringstream json;
  json << '[';
  for (Capability const& row : capabilities()) {
    json << (json.tellp() > 1 ? ",\n " : "") << R"({"family": ")" << name(row.scheme) << R"(", "order": )" << row.order
         << R"(, "precision": ")" << name(row.precision) << R"(", "device": ")" << name(row.device) << R"(", "pass": ")"
         << row.pass << R"(", "storage": [)" << join(row.storage, "\"") << R"(], "bfloat16": )" << std::boolalpha
         << row.bfloat16 << '}';
  }
  json << "]\n";
  return json.str();
}

std::string capabilities_table() {
  std::ostringstream table;
  table << "| device | family | pass | orders | precisions | snapshots |\n|---|---|---|---|---|---|\n";
  std::vector<Capability> const all = capabilities();
  for (auto row = all.begin(); row != all.end();) {
    Capability const& first = *row;
    std::set<int> orders;
    std::set<std::string_view, std::greater<>> precisions;
    for (; row != all.end() && row->device == first.device && row->scheme == first.scheme && row->pass == first.pass;
         ++row) {
      orders.insert(row->order);
      precisions.insert(name(row->precision));
    }
    table << "| " << name(first.device) << " | " << name(first.scheme) << " | " << first.pass << " | " << join(orders)
          << " | " << join(precisions) << " | " << join(first.storage) << " |\n";
  }
  return table.str();
}

}  // namespace undertow
