// A hard source or a transmission line is across its edge only from its start to its stop.
//
// The engine's medium cannot change in time, so the edge keeps the material of the ground. While the port is connected,
// steps are taken singly: the fields around the edge foretell the next curl of H, and the source adds the difference
// between what the port and the ground would make of it.
#pragma once

#include "scene/antennas.hpp"
#include "scene/medium.hpp"

namespace undertow::scene {

class PortSwitch {
 public:
  PortSwitch(Source const& source, LoadedModel const& ground, Tap const& edge);

  /// What must be read after each step.
  [[nodiscard]] std::vector<Tap> const& probes() const { return probes_; }
  void observe(std::span<double const> readings);

  /// How many steps can be taken from this one on before the next amount depends on the fields.
  [[nodiscard]] int free_steps(int step) const;

  /// What to add to the edge in a step that follows the last one observed, given the waveform's sample.
  [[nodiscard]] double amount(int step, double sample) const;

 private:
  /// The edge in one material.
  struct Branch {
    Material material;
    std::vector<std::complex<double>> memories;

    [[nodiscard]] double next(double field, double curl) const;
  };

  Branch open_, connected_;
  double drive_gain_;
  StepRange active_;
  std::vector<Tap> probes_;
  double field_ = 0, curl_ = 0;
};

}  // namespace undertow::scene
