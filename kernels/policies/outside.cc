// A user's policy, which works on plain arrays, behind the interface of the built-in ones.
#include <algorithm>
#include <limits>
#include <set>
#include <vector>

#include "kernels/algebra/stack-inl.h"
#include "kernels/policies/policy-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace {

constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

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

  void Set(std::size_t turn, const Matrix& lanes) {
    GroupOf(turn).Scatter(lanes, stack::Strided(values_.data(), rows_ * cols_));
  }

  [[nodiscard]] Matrix Get(std::size_t turn) const {
    return GroupOf(turn).Gather(rows_, cols_, stack::Strided(values_.data(), rows_ * cols_));
  }

 private:
  [[nodiscard]] stack::Group GroupOf(std::size_t turn) const {
    return {static_cast<std::ptrdiff_t>(turn) * kActiveLanes, count_};
  }

  int count_;
  int rows_;
  int cols_;
  std::vector<double> values_;
};

class Outside : public Policy {
 public:
  Outside(const Model& model, const Pass& pass, int count)
      : pass_(pass),
        count_(count),
        n_(model.states()),
        m_(model.inputs()),
        d_(model.basis.dimension) {}

 protected:
  // Moves what the policy has recorded into the actions.
  void PassOnRecords(std::span<Turn> turns) {
    for (const auto& [name, values] : record_) {
      BatchArray array(count_, 1, 1);
      std::ranges::copy(values, array.span().begin());
      const std::string_view kept = *names_.insert(name).first;
      for (std::size_t k = 0; k < turns.size(); ++k) {
        turns[k].action.recorded.emplace_back(kept, array.Get(k)(0, 0));
      }
    }
    record_.clear();
  }

  const Pass& pass_;
  int count_, n_, m_, d_;
  BatchArray x_{count_, n_, 1};
  Recorded record_;

 private:
  std::set<std::string> names_;
};

class EachEpoch final : public Outside {
 public:
  using Outside::Outside;

  void Start(std::span<Turn> turns) override {
    policy_.Start(BlankAction());
    Adopt(turns);
  }

  void Update(std::span<Turn> turns) override {
    policy_.Update(DataOf(turns), BlankAction());
    Adopt(turns);
  }

 private:
  BatchAction BlankAction() {
    return {gain_.FilledWith(kNone), exploration_std_.FilledWith(0), estimate_.FilledWith(kNone),
            exploration_.FilledWith(0), record_};
  }

  // An epoch that has met the last horizon is left out, whatever its neighbours in the pack do.
  BatchData DataOf(std::span<const Turn> turns) {
    static constexpr double kZero = 0;
    BatchData batch{0,         0,       zz_.FilledWith(0), xz_.FilledWith(0), xx_.FilledWith(0),
                    x_.span(), lengths_};
    BatchArray steps(count_, 1, 1);
    for (std::size_t k = 0; k < turns.size(); ++k) {
      const std::optional<EpochData>& data = turns[k].data;
      if (!data) continue;
      const Mask goes_on = data->end_time() < static_cast<double>(pass_.horizons.back());
      const auto [zz, xz] = data->OfStatesAndInputs({&kZero, m_, n_, 0, 0});
      const auto or_zero = [&](const Matrix& sum) HWY_ATTR {
        return Select(goes_on, sum, Matrix::Zero(sum.rows, sum.cols));
      };
      zz_.Set(k, or_zero(zz));
      xz_.Set(k, or_zero(xz));
      xx_.Set(k, or_zero(data->NextGram()));
      x_.Set(k, All(goes_on) ? data->EndState() : Select(goes_on, data->EndState(), x_.Get(k)));
      steps.Set(k, or_zero(Matrix::Zero(1, 1).PlusDiagonal(data->steps())));
      batch.epoch = data->epoch();
    }
    std::ranges::copy(steps.span(), lengths_.begin());
    batch.steps = std::ranges::max(lengths_);
    return batch;
  }

  void Adopt(std::span<Turn> turns) {
    for (std::size_t k = 0; k < turns.size(); ++k) {
      const Matrix K = gain_.Get(k);
      const Matrix E = exploration_.Get(k).PlusDiagonal(exploration_std_.Get(k)(0, 0));
      const Mask finite_noise = IsFinite(E);
      const Mask failed = !(IsFinite(K) & finite_noise);
      const Mask explores = finite_noise & (0 < SquaredNorm(E));
      turns[k].action = {.K = Select(failed, turns[k].action.K, K),
                         .estimate = estimate_.Get(k),
                         .riccati_failed = failed,
                         .E = Any(explores) ? Select(explores, E, Matrix::Zero(m_, m_)) : Matrix()};
    }
    PassOnRecords(turns);
  }

  EpochPolicy& policy_ = *pass_.policy.each_epoch;
  BatchArray zz_{count_, n_ + m_, n_ + m_}, xz_{count_, n_, n_ + m_}, xx_{count_, n_, n_};
  std::vector<std::int64_t> lengths_ = std::vector<std::int64_t>(count_);
  BatchArray gain_{count_, m_, n_}, estimate_{count_, d_, 1};
  BatchArray exploration_std_{count_, 1, 1}, exploration_{count_, m_, m_};
};

class EachStep final : public Outside {
 public:
  using Outside::Outside;

  // It waits to be shown the first state.
  void Start(std::span<Turn> /*turns*/) override {}

  void Update(std::span<Turn> turns) override {
    if (turns.front().data->path().rows > 0) ShowWarmUp(turns);
    for (std::size_t k = 0; k < turns.size(); ++k) x_.Set(k, turns[k].data->EndState());
    policy_.Act(t_++, x_.span(), u_.FilledWith(0));
    for (std::size_t k = 0; k < turns.size(); ++k) {
      turns[k].action.u = u_.Get(k);
      turns[k].action.recorded.clear();
    }
    if (pass_.tracer == nullptr && !std::ranges::binary_search(pass_.horizons, t_)) return;
    policy_.Record(t_, record_);
    PassOnRecords(turns);
  }

 private:
  void ShowWarmUp(std::span<const Turn> turns) {
    const int steps = turns.front().data->path().rows - 1;
    BatchArray x(count_, steps + 1, n_);
    BatchArray u(count_, steps, m_);
    for (std::size_t k = 0; k < turns.size(); ++k) {
      x.Set(k, Matrix(turns[k].data->path().Cols(0, n_)));
      u.Set(k, Matrix(turns[k].data->path().Block(0, n_, steps, m_)));
    }
    policy_.WarmUp(steps, x.span(), u.span());
  }

  StepPolicy& policy_ = *pass_.policy.each_step;
  BatchArray u_{count_, m_, 1};
  std::int64_t t_ = 0;
};

}  // namespace

std::unique_ptr<Policy> MakeOutside(const Model& model, const Pass& pass, int count) {
  if (pass.policy.each_step != nullptr) return std::make_unique<EachStep>(model, pass, count);
  return std::make_unique<EachEpoch>(model, pass, count);
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
