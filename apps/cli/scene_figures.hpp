// Pictures of a model and of its traces.
#pragma once

#include "apps/cli/figure.hpp"
#include "scene/survey.hpp"

namespace undertow::cli {

/// The most telling slice through the antennas, with their places in all traces and the inner face of the PML.
Figure model_figure(scene::Model const& model);

/// The first receiver's traces as a radargram or, where receivers outnumber traces, the first trace of each. One trace
/// alone is a curve. The component is the first source's, if that is recorded.
Figure scan_figure(scene::Model const& model, scene::Scan const& scan);

}  // namespace undertow::cli
