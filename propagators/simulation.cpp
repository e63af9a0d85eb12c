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

template <class Space, class Real>
class EngineOn final : public Simulation::Engine {
 public:
  EngineOn(Space const& space, SimulationSetup const& setup)
      : executor_{space, workspace_},
        slab_(setup.grid, setup.slabs, setup.device),
        medium_(lay(setup)),
        propagator_(executor_, slab_.grid, medium_.index != nullptr ? Pass::materials : Pass::forward),
        halos_(executor_, slab_, true),
        media_(setup.medium.media),
        only_points_of_e_(setup.only_points_of_e) {}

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

  Medium<Real> lay(SimulationSetup const& setup) {
    ProfilingRegion const region("undertow::simulation::medium");
    MaterialMap map = setup.medium;
    if (slab_.held.first > 0) {
      map.row = [&](int medium, Field field, int i, int j, std::span<std::uint32_t> ids) {
        setup.medium.row(medium, field, slab_.held.first + i, j, ids);
      };
    }
    Geometry const geometry(slab_.grid, ScheduleFor<Space, Real>::block);
    Executor<Space> const of_table{executor_.space, table_};
    Real* coefficients = nullptr;
    std::vector<Real> staged;
    MaterialTable const table = tabulate<Real>(geometry, map, *slab_.ranks, [&](std::size_t count) {
      coefficients = of_table.template take<Real>("materials", count);
      if (is_gpu<Space>) staged.resize(count);
      return is_gpu<Space> ? staged.data() : coefficients;
    });
    of_table.upload(coefficients, staged.data(), staged.size());
    Medium<Real> const medium{coefficients, of_table.copy_of("material_index", table.index), map.media > 1,
                              table.real_poles, table.complex_poles};
    if (is_gpu<Space> || !setup.only_points_of_e || !is_plain(geometry, medium)) return medium;

    std::size_t const count = table.index.size() * cell_medium_items(1) * geometry.block();
    Medium<Real> const plain = plain_medium(geometry, medium, executor_.template take<Real>("materials", count));
    table_.trim(0);
    return plain;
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

  Workspace<typename Space::memory_space> workspace_, table_;
  Executor<Space> executor_;
  Slab slab_;
  Medium<Real> medium_;
  Propagator<ScheduleFor<Space, Real>> propagator_;
  Halos<ScheduleFor<Space, Real>> halos_;
  int media_;
  bool only_points_of_e_;
  Series sources_, receivers_;
};

}  // namespace

Simulation::Simulation(SimulationSetup const& setup)
    : engine_(on_device(setup.device, setup.precision, [&](auto space, auto real) -> std::unique_ptr<Engine> {
        return std::make_unique<EngineOn<decltype(space), decltype(real)>>(space, setup);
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
