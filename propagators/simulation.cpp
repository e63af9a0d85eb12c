#include "propagators/simulation.hpp"

#include "propagators/material_table.hpp"
#include "propagators/propagator.hpp"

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
      : executor_{space, workspace_}, propagator_(executor_, setup.grid, Pass::materials), media_(setup.medium.media) {
    ProfilingRegion const region("undertow::simulation::medium");
    Real* coefficients = nullptr;
    std::vector<Real> staged;
    MaterialTable const table = tabulate<Real>(propagator_.geometry(), setup.medium, [&](std::size_t count) {
      coefficients = executor_.template take<Real>("materials", count);
      if (is_gpu<Space>) staged.resize(count);
      return is_gpu<Space> ? staged.data() : coefficients;
    });
    executor_.upload(coefficients, staged.data(), staged.size());
    medium_ = {coefficients, executor_.copy_of("material_index", table.index), media_ > 1, table.real_poles,
               table.complex_poles};
  }

  void start(Batch const& batch) override {
    require(media_ == 1 || batch.shots <= media_, "a batch of ", batch.shots, " shots has only ", media_, " media");
    propagator_.start(batch.shots, medium_);
    std::vector<Tie<Real>> ties;
    sources_ = tie(batch.sources, TapRole::add, "sources", ties);
    receivers_ = tie(batch.receivers, TapRole::read, "receivers", ties);
    propagator_.set_taps(ties);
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
      propagator_.advance(0, count);
      std::ranges::copy(executor_.download(receivers_.samples, count * receivers_.count),
                        receivers.begin() + done * receivers_.count);
    }
    executor_.space.fence();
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
    std::vector<Real> const values = executor_.download(dense, cells);
    return {values.begin(), values.end()};
  }

 private:
  static constexpr int buffered_steps = 240;  // a multiple of most depths of either schedule

  struct Series {
    Real* samples = nullptr;
    std::size_t count = 0;
  };

  Series tie(std::vector<Point> const& points, TapRole role, std::string const& label, std::vector<Tie<Real>>& ties) {
    Series const series{executor_.template take<Real>(label, points.size() * buffered_steps), points.size()};
    for (std::size_t i = 0; i < points.size(); ++i) {
      ties.push_back({points[i], role, 0, series.samples + i, static_cast<int>(points.size())});
    }
    return series;
  }

  Workspace<typename Space::memory_space> workspace_;
  Executor<Space> executor_;
  Propagator<ScheduleFor<Space, Real>> propagator_;
  Medium<Real> medium_;
  int media_;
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

std::size_t Simulation::bytes_per_shot(Device device, Precision precision, Grid const& grid, int pole_states) {
  return on_device(device, precision, [&](auto space, auto real) {
    using Schedule = ScheduleFor<decltype(space), decltype(real)>;
    Geometry const geometry(grid, Schedule::block);
    int const states = Schedule(grid, Pass::materials).needs_spare() ? 2 : 1;
    return states * geometry.state_size(pole_states) * sizeof(real) +
           Geometry::blocks(geometry.layout(), 1) * sizeof(int);
  });
}

void Simulation::start(Batch const& batch) { engine_->start(batch); }

void Simulation::advance(int steps, std::span<double const> sources, std::span<double> receivers) {
  engine_->advance(steps, sources, receivers);
}

std::vector<double> Simulation::field(int shot, Field field) const { return engine_->field(shot, field); }

}  // namespace undertow
