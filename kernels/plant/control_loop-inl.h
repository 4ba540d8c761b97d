// The one loop in which every policy meets its plants: lines 3 to 10 of the paper's Algorithm 1.
//
//   action = policy.Start();
//   while (data = plant.Advance(action)) action = policy.Update(data);
//
// A plant pauses when its draws run out, so that each chunk of noise serves every pass while it is
// in the cache. It pauses again when its epoch has ended, so that one update serves the batch.
#pragma once

#include <algorithm>
#include <list>
#include <memory_resource>
#include <vector>

#include "kernels/plant/plant-inl.h"
#include "kernels/policies/policy-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// One policy, with the turns of its batch.
class ControlLoop {
 public:
  ControlLoop(const Pack& first, const Pass& pass, const TruePlant& truth,
              std::pmr::memory_resource* memory)
      : settings_(pass.policy),
        policy_(settings_.outside()
                    ? MakeOutside(first.model, pass, first.count)
                    : MakeBuiltIn(
                          {first.model, settings_, {first.noise.seed, first.first}, truth.theta})),
        turns_(settings_.outside() ? (first.count + kActiveLanes - 1) / kActiveLanes : 1, memory) {
    for (Turn& turn : turns_) turn.action.K = Matrix(settings_.first_gain);
    policy_->Start(turns_);
    for (Turn& turn : turns_) AddSchedule(turn.action, 0, 0);
  }

  // The next turn that has no plant yet.
  Turn& Join() { return turns_[joined_++]; }

  // Each plant calls this when its epoch has ended, and once more when it has passed the last
  // horizon. The last of the batch to do so sets off the update.
  void Report(const Turn& turn) {
    ++(turn.data ? waiting_ : finished_);
    if (waiting_ == 0 || waiting_ + finished_ < turns_.size()) return;
    waiting_ = 0;
    policy_->Update(turns_);
    for (Turn& each : turns_) {
      if (each.data) AddSchedule(each.action, each.data->epoch() + 1, each.data->end_time());
      each.data.reset();
    }
  }

 private:
  // Gives the action its end, and adds the exploration that the study asks for.
  void AddSchedule(Action& action, std::int64_t epoch, const Lanes& start) const {
    if (settings_.each_step != nullptr) return;
    const Schedule& schedule = settings_.schedule;
    action.until = schedule.Length(epoch);
    if (!schedule.explores()) return;

    const auto deviation = [&](double time) { return schedule.ExplorationStd(epoch, time); };
    const Lanes sigma =
        schedule.triggered() ? EachLane(start, deviation) : deviation(Largest(start));
    const Matrix E = sigma * Diagonal(settings_.exploration_shape, action.K.rows);
    action.E = action.E.rows == 0
                   ? E
                   : Cholesky(Outer(action.E) + Outer(E)).Colour(Matrix::Identity(E.rows));
  }

  const PolicySettings& settings_;
  std::unique_ptr<Policy> policy_;
  std::pmr::vector<Turn> turns_;
  std::size_t joined_ = 0;
  std::size_t waiting_ = 0;
  std::size_t finished_ = 0;
};

// Tells the supervisor now and then how far the plants have come.
class StepCounter {
 public:
  StepCounter(Supervisor& supervisor, double plants) : supervisor_(supervisor), plants_(plants) {}

  // One plant has taken that many steps, of the `horizon` that it takes in all.
  void Add(double steps, std::int64_t horizon) {
    constexpr double kStepsPerReport = 1 << 16;
    steps_ += steps;
    share_ += steps / (static_cast<double>(horizon) * plants_);
    if (steps_ < kStepsPerReport) return;
    steps_ = 0;
    supervisor_.Reached(share_);
  }

 private:
  Supervisor& supervisor_;
  double plants_;
  double steps_ = 0;
  double share_ = 0;
};

// A plant in its loop.
class Member {
 public:
  enum class State : std::uint8_t { kFinished, kNeedsNoise, kNeedsUpdate };

  Member(const Pack& pack, const Pass& pass, TruePlant& truth, Outcome& outcome, ControlLoop& loop)
      : pack_(pack),
        horizon_(pass.horizons.back()),
        plant_(pack_, pass, truth, outcome),
        loop_(loop) {}

  void Give(const SharedNoise& noise, const NoiseChunk& draws) {
    draws_ = noise.From(pack_.lane, draws);
  }

  // Goes as far as it can.
  State Run(StepCounter& counter) {
    while (!finished_ && !turn_.data) {
      const double before = plant_.time();
      plant_.Advance(turn_, draws_);
      if (pack_.supervisor.Stopped()) break;
      counter.Add(plant_.time() - before, horizon_);
      finished_ = plant_.finished();
      if (!finished_ && !turn_.data) return State::kNeedsNoise;
      loop_.Report(turn_);
    }
    return turn_.data ? State::kNeedsUpdate : State::kFinished;
  }

 private:
  Pack pack_;
  std::int64_t horizon_;
  Plant plant_;
  ControlLoop& loop_;
  Turn& turn_ = loop_.Join();
  NoiseChunk draws_;
  bool finished_ = false;
};

// The plants of one pack, which share their noise.
struct PackRun {
  PackRun(const Pack& pack, std::int64_t steps, std::pmr::memory_resource* memory)
      : noise(pack, steps), members(memory) {}

  // Goes on until they have finished, or one waits for the rest of its batch. Returns which.
  bool Run(StepCounter& counter, const Supervisor& supervisor) {
    using enum Member::State;
    while (!supervisor.Stopped()) {
      Member::State state = kFinished;
      for (Member& member : members) state = std::max(state, member.Run(counter));
      if (state != kNeedsNoise) return state == kFinished;
      const NoiseChunk draws = noise.Take();
      for (Member& member : members) member.Give(noise, draws);
    }
    return true;
  }

  SharedNoise noise;
  std::pmr::list<Member> members;
};

inline bool Simulate(const Pack& first, std::span<const Pass> passes, std::span<Outcome> outcomes) {
  // A short run would spend a twentieth of its time in malloc.
  thread_local std::pmr::unsynchronized_pool_resource memory({0, 2 * sizeof(Member)});
  std::int64_t steps = 0;
  for (const Pass& pass : passes) steps = std::max(steps, SharedSteps(pass));

  std::pmr::list<TruePlant> truths(&memory);
  std::pmr::list<ControlLoop> loops(&memory);
  std::pmr::list<PackRun> packs(&memory);
  std::pmr::vector<ControlLoop*> loop_of_pass(passes.size(), &memory);
  for (int place = 0; place < first.count; place += kActiveLanes) {
    Pack part = first;
    part.first += place;
    part.lane = place % kLanes;
    if (part.lane == 0) packs.emplace_back(part, steps, &memory);
    for (std::size_t p = 0; p < passes.size(); ++p) {
      TruePlant& truth = truths.emplace_back(passes[p].truth, first.model, place);
      if (place == 0 || !passes[p].policy.outside()) {
        loop_of_pass[p] = &loops.emplace_back(part, passes[p], truth, &memory);
      }
      Outcome& outcome = outcomes[place / kLanes * passes.size() + p];
      packs.back().members.emplace_back(part, passes[p], truth, outcome, *loop_of_pass[p]);
    }
  }

  StepCounter counter(first.supervisor, static_cast<double>(truths.size()));
  for (bool finished = false; !finished;) {
    finished = true;
    for (PackRun& pack : packs) finished &= pack.Run(counter, first.supervisor);
  }
  return !first.supervisor.Stopped();
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
