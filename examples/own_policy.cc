// A policy of one's own, run beside FCE: least squares for A, pulled towards the nominal A.
#include <regretta/regretta.h>

#include <Eigen/Cholesky>
#include <iostream>

using regretta::Matrix;

class ShrunkLeastSquares : public regretta::CustomPolicy {
 public:
  explicit ShrunkLeastSquares(const regretta::Family& family)
      : family_(family),
        xx_(kPriorWeight * Matrix::Identity(family.states(), family.states())),
        yx_(kPriorWeight * family.nominal.A) {}

  regretta::Action Start() override { return Act(); }

  // Regresses y = x_{t+1} − B u_t on x_t, over all epochs so far.
  regretta::Action Update(const regretta::Observation& sums) override {
    const int n = family_.states();
    xx_ += sums.zz.topLeftCorner(n, n);
    yx_ += sums.xz.leftCols(n) - family_.nominal.B * sums.zz.bottomLeftCorner(family_.inputs(), n);
    return Act();
  }

 private:
  static constexpr double kPriorWeight = 50;

  regretta::Action Act() {
    const regretta::Plant estimate{xx_.llt().solve(yx_.transpose()).transpose(), family_.nominal.B};
    const auto gain = regretta::OptimalGains({estimate}, family_.Q, family_.R).front();
    action_.gain = gain.value_or(action_.gain);
    return action_;
  }

  const regretta::Family& family_;
  Matrix xx_, yx_;
  regretta::Action action_;
};

int main() {
  regretta::Study study;
  regretta::Family& family = study.system.family;
  family.nominal = {.A = Matrix{{0.6}}, .B = Matrix{{1.0}}};
  family.parameters = {{.A = Matrix{{1.0}}, .B = Matrix{{0.0}}}};
  family.Q = family.R = Matrix{{1.0}};
  study.truth = {.directions = std::vector{regretta::Vector{{1.0}}}, .radii = {0.1}, .decay = 0};
  study.sampling.horizons = {4096};
  study.policies.resize(2);
  study.policies[0].kind = "fce";
  study.policies[1].kind = "custom";
  study.policies[1].custom = [&](auto) { return std::make_unique<ShrunkLeastSquares>(family); };

  const auto results = regretta::Run(study, {.output = "own_policy.h5", .force = true});
  std::cout << "Loss, less FCE's: " << results["difference_mean"].at({1, 0, 0, 0}) << " ± "
            << results["difference_stderr"].at({1, 0, 0, 0}) << '\n';
}
