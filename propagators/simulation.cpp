#include "propagators/simulation.hpp"

#include "propagators/halos.hpp"
#include "propagators/material_table.hpp"
#include "propagators/plain_medium.hpp"

namespace undertow {

class Simulation::Engine {
 public:
  virtual ~Engine() = default;
  virtual void start(Batch const& batch) = 0;
  virtual void advance(int steps, std::span<double const> sources, std::span<double> receivers) = 0;
  [[nodiscard]] virtual std::vector<double> field(int shot, Field field) = 0;
};

namespace {

/// With poles that do nothing, up to these numbers.
Material padded(Material material, int real_poles, int complex_poles) {
  for (Pole const& pole : material.poles) --(pole.is_real() ? real_poles : complex_poles);
  material.poles.insert(material.poles.end(), real_poles, Pole{});
  material.poles.insert(material.poles.end(), complex_poles, Pole{0, {0, .5}, 0});
  return material;
}

template <class Space, class Real>
class EngineOn final : public Simulation::Engine {
 public:
  EngineOn(Space const& space, SimulationSetup const& setup, std::optional<PlainMedium> const& plain)
      : executor_{space, workspace_},
        slab_(setup.grid, setup.slabs, setup.device),
        propagator_(executor_, slab_.grid, plain ? Pass::forward : Pass::materials),
        halos_(executor_, slab_, true),
        media_(setup.medium.media),
        only_points_of_e_(setup.only_points_of_e) {
    ProfilingRegion const region("undertow::simulation::medium");
    if (plain) {
      lay(*plain);
      return;
    }
    MaterialMap map = setup.medium;
    if (slab_.held.first > 0) {
      map.row = [&](int medium, Field field, int i, int j, std::span<std::uint32_t> ids) {
        setup.medium.row(medium, field, slab_.held.first + i, j, ids);
      };
    }
    lay(map);
    // Neighbours must keep the same states of poles.
    auto const real = static_cast<int>(slab_.ranks->most(medium_.real_poles));
    auto const complex = static_cast<int>(slab_.ranks->most(medium_.complex_poles));
    if (real == medium_.real_poles && complex == medium_.complex_poles) return;
    map.material = [&](Field field, std::uint32_t id) {
      Material const material = setup.medium.material(field, id);
      return is_electric(field) ? padded(material, real, complex) : material;
    };
    lay(map);
  }

  void start(Batch const& batch) override {
    require(media_ == 1 || batch.shots <= media_, "a batch of ", batch.shots, " shots has only ", media_, " media");
    require(slab_.is_whole() || batch.shots == 1, "slabs take one shot at a time, not ", batch.shots);
    propagator_.start(batch.shots, medium_);
    std::vector<Tie<Real>> ties;
    sources_ = tie(batch.sources, TapRole::add, "sources", ties);
    receivers_ = tie(batch.receivers, TapRole::read, "receivers", ties);
    propagator_.set_taps(ties);
    if (slab_.is_whole()) propagator_.skip_quiet_cells(ties, batch.steps_for_traces);
    halos_.start(propagator_, ties);
  }

  void advance(int steps, std::span<double const> sources, std::span<double> receivers) override {
    require(propagator_.shots() > 0, "no batch has been started");
    require(steps >= 0 && sources.size() == steps * sources_.count && receivers.size() == steps * receivers_.count,
            steps, " steps of ", sources_.count, " sources and ", receivers_.count, " receivers do not make ",
            sources.size(), " and ", receivers.size(), " samples");
    ProfilingRegion const region("undertow::simulation::advance");
    for (int done = 0; done < steps; done += buffered_steps) {
      int const count = std::min(buffered_steps, steps - done);
      auto const amounts = sources.subspan(done * sources_.count, count * sources_.count);
      executor_.upload(sources_.samples, std::vector<Real>(amounts.begin(), amounts.end()).data(), amounts.size());
      halos_.advance(propagator_, 0, count, count);
      std::ranges::copy(executor_.download(receivers_.samples, count * receivers_.count),
                        receivers.begin() + done * receivers_.count);
    }
    executor_.space.fence();
    slab_.ranks->sum(receivers);  // exact, as each is zero on all ranks but one
  }

  std::vector<double> field(int shot, Field field) override {
    require(shot >= 0 && shot < propagator_.shots(), "the batch has no shot ", shot);
    Geometry const& geometry = propagator_.geometry();
    std::size_t const cells = geometry.grid().cells();
    if (!has_field(propagator_.scheme(), field)) return std::vector<double>(cells);

    CopyCells<Real, ScheduleFor<Space, Real>::block, Copy::out> copy{propagator_.fields(),
                                                                     Strides::dense(geometry.box().high)};
    copy.own.layout.origin = copy.own.layout.block(shot, 0, 0);
    Real* const dense = executor_.template take<Real>("field", cells);
    copy.arrays[field_index(propagator_.scheme(), field)] = dense;
    copy.run(executor_, 1, geometry.box());
    std::vector<Real> const values = executor_.download(
        dense + (slab_.own.first - slab_.held.first) * slab_.plane_cells(), slab_.own.size() * slab_.plane_cells());
    return {values.begin(), values.end()};
  }

 private:
  static constexpr int buffered_steps = 240;  // a multiple of most depths of either schedule

  struct Series {
    Real* samples = nullptr;
    std::size_t count = 0;
  };

  void lay(PlainMedium const& plain) {
    constexpr int block = ScheduleFor<Space, Real>::block, items = cell_medium_items(1);
    Layout const layout = propagator_.geometry().layout();
    Real* const coefficients = executor_.template zeros<Real>("materials", Geometry::blocks(layout, 1) * items * block);
    for (int item = 0; item < items; ++item) {
      std::vector<Real> const values(plain[item].begin(), plain[item].end());
      CopyCells<Real, block, Copy::in> copy{{coefficients, layout, items}, Strides::dense(slab_.grid)};
      copy.arrays[item] = values.data();
      copy.run(executor_, 1, propagator_.geometry().box());
    }
    medium_ = {coefficients};
  }

  void lay(MaterialMap const& map) {
    Real* coefficients = nullptr;
    std::vector<Real> staged;
    MaterialTable const table = tabulate<Real>(propagator_.geometry(), map, [&](std::size_t count) {
      coefficients = executor_.template take<Real>("materials", count);
      if (is_gpu<Space>) staged.resize(count);
      return is_gpu<Space> ? staged.data() : coefficients;
    });
    executor_.upload(coefficients, staged.data(), staged.size());
    medium_ = {coefficients, executor_.copy_of("material_index", table.index), media_ > 1, table.real_poles,
               table.complex_poles};
  }

  Series tie(std::vector<Point> const& points, TapRole role, std::string const& label, std::vector<Tie<Real>>& ties) {
    Series const series{executor_.template zeros<Real>(label, points.size() * buffered_steps), points.size()};
    Planes const& planes = role == TapRole::add ? slab_.held : slab_.own;
    for (std::size_t i = 0; i < points.size(); ++i) {
      Point point = points[i];
      require(!only_points_of_e_ || is_electric(point.field), "a point is of H, against the promise of the setup");
      // What is outside the grid falls to the nearest rank, which refuses it.
      if (!planes.contains(std::clamp(point.cell[0], 0, slab_.all.end - 1))) continue;
      point.cell[0] -= slab_.held.first;
      ties.push_back({point, role, 0, series.samples + i, static_cast<int>(points.size())});
    }
    return series;
  }

  Workspace<typename Space::memory_space> workspace_;
  Executor<Space> executor_;
  Slab slab_;
  Propagator<ScheduleFor<Space, Real>> propagator_;
  Halos<ScheduleFor<Space, Real>> halos_;
  Medium<Real> medium_;
  int media_;
  bool only_points_of_e_;
  Series sources_, receivers_;
};

}  // namespace

Simulation::Simulation(SimulationSetup const& setup)
    : engine_(on_device(setup.device, setup.precision, [&](auto space, auto real) -> std::unique_ptr<Engine> {
        bool const may_be_plain = setup.only_points_of_e && setup.device == Device::cpu;
        return std::make_unique<EngineOn<decltype(space), decltype(real)>>(
            space, setup, may_be_plain ? plain_medium(setup.grid, setup.medium) : std::nullopt);
      })) {}

Simulation::~Simulation() = default;
Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;

std::size_t Simulation::bytes_per_shot(Device device, Precision precision, Grid const& grid, int pole_states,
                                       Slabs const& slabs) {
  Slab const slab(grid, slabs, device);
  return on_device(device, precision, [&](auto space, auto real) {
    using Schedule = ScheduleFor<decltype(space), decltype(real)>;
    Geometry const geometry(slab.grid, Schedule::block);
    int const states = Schedule(grid, Pass::materials).needs_spare() ? 2 : 1;
    std::size_t const state = geometry.state_size(pole_states);
    return (states * state + slab.overhead(state, states)) * sizeof(real) +
           granule_index(Schedule::block, Geometry::blocks(geometry.layout(), 1), 0) * sizeof(int);
  });
}

void Simulation::start(Batch const& batch) { engine_->start(batch); }

void Simulation::advance(int steps, std::span<double const> sources, std::span<double> receivers) {
  engine_->advance(steps, sources, receivers);
}

std::vector<double> Simulation::field(int shot, Field field) const { return engine_->field(shot, field); }

}  // namespace undertow
