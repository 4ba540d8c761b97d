// A whole batch of packs under a custom policy, which answers for all of them in one call. The
// loop is that of simulate-inl.h.
#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <vector>

#include "kernels/plant/plant-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace custom {

// A matrix for each trajectory of a batch, as batch.h lays them out.
class BatchArray {
 public:
  BatchArray(int count, int rows, int cols)
      : count_(count), rows_(rows), cols_(cols), values_(std::size_t{1} * count * rows * cols) {}

  [[nodiscard]] std::span<double> span() { return values_; }

  std::span<double> FilledWith(double value) {
    std::ranges::fill(values_, value);
    return values_;
  }

  // The pack starts at the batch's trajectory `first`.
  void Set(int first, const Matrix& pack) {
    for (int lane = 0; lane < kLanes && first + lane < count_; ++lane) {
      const Constant one = LaneOf(pack, lane);
      double* target = Of(first + lane);
      for (int i = 0; i < rows_; ++i) {
        for (int j = 0; j < cols_; ++j) *target++ = one(i, j);
      }
    }
  }

  // Spare lanes repeat the last trajectory.
  [[nodiscard]] Matrix Get(int first) {
    Matrix pack(rows_, cols_);
    for (int lane = 0; lane < kLanes; ++lane) {
      SetLane(pack, lane, Constant::RowMajor(Of(std::min(first + lane, count_ - 1)), rows_, cols_));
    }
    return pack;
  }

 private:
  double* Of(int trajectory) {
    return values_.data() + std::size_t{1} * trajectory * rows_ * cols_;
  }

  int count_;
  int rows_;
  int cols_;
  std::vector<double> values_;
};

// One pack of the batch, on a stream of its own.
struct Member {
  Member(const Pack& first_pack, int place, std::int64_t steps)
      : offset(place),
        pack{first_pack.model, first_pack.noise, first_pack.first + place, first_pack.supervisor},
        noise(pack, steps) {}

  int offset;
  Pack pack;
  SharedNoise noise;
};

class EpochMember : public Member {
 public:
  EpochMember(const Pack& first_pack, int place, const Pass& pass, Outcome& outcome)
      : Member(first_pack, place, SharedSteps(pass)),
        action{Matrix(pass.policy.first_gain)},
        plant_(pack, pass, outcome) {}

  // The data of the next epoch, unless the last horizon comes first.
  std::optional<EpochData> Advance() {
    while (!plant_.finished() && !pack.supervisor.Stopped()) {
      if (std::optional<EpochData> data = plant_.Advance(action, draws_)) return data;
      draws_ = noise.Take();
    }
    return std::nullopt;
  }

  Action action;

 private:
  Plant plant_;
  SharedNoise::Draws draws_;
};

// The batch as one plant, with its data and its actions in plain arrays.
class EpochBatch {
 public:
  EpochBatch(const Pack& first_pack, int count, const Pass& pass, std::span<Outcome> outcomes)
      : pass_(pass), model_(first_pack.model), count_(count) {
    for (Outcome& outcome : outcomes) {
      members_.emplace_back(first_pack, static_cast<int>(members_.size()) * kLanes, pass, outcome);
    }
  }

  BatchAction BlankAction() {
    return {gain_.FilledWith(kNotANumber), exploration_std_.FilledWith(0),
            estimate_.FilledWith(kNotANumber)};
  }

  // Takes up what the policy wrote into the blank action.
  void Adopt(std::int64_t epoch) {
    for (EpochMember& member : members_) {
      const Matrix K = gain_.Get(member.offset);
      const Mask kept = !(Dot(K, 0 * K) == 0);
      const Lanes sigma = exploration_std_.Get(member.offset)(0, 0);
      member.action = {.K = Select(kept, member.action.K, K),
                       .estimate = estimate_.Get(member.offset),
                       .E = Any(0 < sigma) ? sigma * Matrix::Identity(m_) : Matrix(),
                       .until = {pass_.policy.schedule.Length(epoch)}};
    }
  }

  std::optional<BatchData> Advance(std::int64_t epoch) {
    const bool warms_up = epoch == kWarmupEpoch;
    bool ended = true;
    for (EpochMember& member : members_) {
      const std::optional<EpochData> data =
          warms_up ? WarmUp(member.pack, pass_, member.action) : member.Advance();
      ended = ended && data;
      if (!ended) continue;
      const auto [zz, xz] = data->OfStatesAndInputs({&kZero, m_, n_, 0, 0});
      zz_.Set(member.offset, zz);
      xz_.Set(member.offset, xz);
      xx_.Set(member.offset, data->NextGram());
      x_.Set(member.offset, warms_up ? StartState() : data->EndState());
    }
    if (!ended) return std::nullopt;
    return BatchData{
        epoch, members_.front().action.until.steps, zz_.span(), xz_.span(), xx_.span(), x_.span()};
  }

 private:
  static constexpr double kZero = 0;

  [[nodiscard]] Matrix StartState() const {
    return pass_.truth.coordinates.from * Matrix(pass_.truth.x0);
  }

  const Pass& pass_;
  const Model& model_;
  int count_;
  int n_ = model_.states();
  int m_ = model_.inputs();
  std::deque<EpochMember> members_;
  BatchArray zz_{count_, n_ + m_, n_ + m_}, xz_{count_, n_, n_ + m_}, xx_{count_, n_, n_};
  BatchArray x_{count_, n_, 1};
  BatchArray gain_{count_, m_, n_}, exploration_std_{count_, 1, 1};
  BatchArray estimate_{count_, model_.basis.dimension, 1};
};

// The input enters as v = u + K_θ x, so that the loss is formed without cancellation.
class StepMember : public Member {
 public:
  StepMember(const Pack& first_pack, int place, const Pass& pass, Outcome& outcome)
      : Member(first_pack, place, pass.horizons.back()),
        pass_(pass),
        recorder_(pack, pass, outcome),
        loop_(pass.truth, Matrix(pass.truth.K), Matrix::Identity(pass.truth.K.rows)),
        rollout_(pass.truth, loop_, Matrix(pass.truth.x0)) {
    recorder_.BeginSteps();
  }

  [[nodiscard]] Matrix State() const { return pass_.truth.coordinates.from * rollout_.x(); }

  void Step(std::int64_t t, const Matrix& u) {
    const Mask all = !NoLane();
    const Matrix& x = rollout_.x();
    Matrix s(loop_.H.cols, 1);
    s.Place(0, 0, x);
    s.Place(x.rows, 0, u + pass_.truth.K * State());
    if (pass_.tracer != nullptr) {
      ShowToTracer(pack, pass_, all, s, loop_, kNotANumber * pass_.truth.K,
                   kNotANumber * pass_.truth.theta);
    }
    const SharedNoise::Draws draws = noise.Take(1);
    if (const auto* drawn = std::get_if<Chunk<float>>(&draws)) {
      rollout_.StepWhere(all, s, *drawn);
    } else {
      rollout_.StepWhere(all, s, std::get<Chunk<double>>(draws));
    }
    if (!All(recorder_.next_horizon() == static_cast<double>(t + 1))) return;
    rollout_.Flush();
    recorder_.CountStep(t);
    recorder_.Read(all, loop_.CostsOf(pass_.truth, rollout_.Gram()), Dot(x, pass_.truth.P * x));
  }

 private:
  const Pass& pass_;
  Recorder recorder_;
  ClosedLoop loop_;
  Rollout rollout_;
};

}  // namespace custom

inline bool SimulateEpochs(const Pack& first, int count, const Pass& pass, EpochPolicy& policy,
                           std::span<Outcome> outcomes) {
  custom::EpochBatch plant(first, count, pass, outcomes);
  policy.Start(plant.BlankAction());
  plant.Adopt(0);
  std::int64_t time = 0;
  for (std::int64_t epoch = pass.policy.warmup.steps > 0 ? kWarmupEpoch : 0;; ++epoch) {
    const std::optional<BatchData> data = plant.Advance(epoch);
    if (!data) return !first.supervisor.Stopped();
    policy.Update(*data, plant.BlankAction());
    plant.Adopt(epoch + 1);
    time += epoch == kWarmupEpoch ? 0 : data->steps;
    first.supervisor.Reached(static_cast<double>(time) / static_cast<double>(pass.horizons.back()));
  }
}

inline bool SimulateSteps(const Pack& first, int count, const Pass& pass, StepPolicy& policy,
                          std::span<Outcome> outcomes) {
  std::deque<custom::StepMember> members;
  for (Outcome& outcome : outcomes) {
    members.emplace_back(first, static_cast<int>(members.size()) * kLanes, pass, outcome);
  }
  custom::BatchArray x(count, first.model.states(), 1);
  custom::BatchArray u(count, first.model.inputs(), 1);
  const std::int64_t horizon = pass.horizons.back();
  for (std::int64_t t = 0; t < horizon && !first.supervisor.Stopped(); ++t) {
    for (const custom::StepMember& member : members) x.Set(member.offset, member.State());
    policy.Act(t, x.span(), u.FilledWith(0));
    for (custom::StepMember& member : members) member.Step(t, u.Get(member.offset));
    first.supervisor.Reached(static_cast<double>(t + 1) / static_cast<double>(horizon));
  }
  return !first.supervisor.Stopped();
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
