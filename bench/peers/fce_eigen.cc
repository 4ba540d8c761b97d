// FCE as a C++ user would write it: fixed-size Eigen, one trajectory at a time, and <random>. NX
// and NU are the sizes. It answers each line "TRAJECTORIES STUDY.toml" as problem.py describes.
#include <toml++/toml.h>

#include <Eigen/Dense>
#include <chrono>
#include <iostream>
#include <random>
#include <vector>

namespace {

using State = Eigen::Matrix<double, NX, 1>;
using Square = Eigen::Matrix<double, NX, NX>;
using Input = Eigen::Matrix<double, NX, NU>;
using Gain = Eigen::Matrix<double, NU, NX>;
using Weight = Eigen::Matrix<double, NU, NU>;
using Design = Eigen::Matrix<double, NX * NX, Eigen::Dynamic>;

struct Plant {
  Square a;
  Input b;
};

template <class Matrix>
Matrix Read(toml::node_view<toml::node> rows) {
  return Matrix::NullaryExpr(
      [&](Eigen::Index i, Eigen::Index j) { return rows[i][j].value_or(0.0); });
}

Plant Combine(Plant sum, const std::vector<Plant>& terms, const Eigen::VectorXd& weights) {
  for (int i = 0; i < weights.size(); ++i) {
    sum.a += weights[i] * terms[i].a;
    sum.b += weights[i] * terms[i].b;
  }
  return sum;
}

Design DesignOf(const std::vector<Plant>& terms, const Gain& k) {
  Design z(NX * NX, terms.size());
  for (int i = 0; i < z.cols(); ++i) z.col(i) = Square(terms[i].a - terms[i].b * k).reshaped();
  return z;
}

// Optimal gain and its S matrix, by structure-preserving doubling.
std::pair<Gain, Weight> Lqr(const Plant& plant, const Square& q, const Weight& r) {
  Square e = plant.a, g = plant.b * r.inverse() * plant.b.transpose(), h = q;
  for (int i = 0; i < 50; ++i) {
    const Square w = (Square::Identity() + g * h).inverse();
    const Square step = e.transpose() * h * w * e;
    g += (e * w * g * e.transpose()).eval();
    e = (e * w * e).eval();
    h += step;
    if (step.norm() <= 1e-13 * h.norm()) break;
  }
  const Weight s = r + plant.b.transpose() * h * plant.b;
  return {s.inverse() * plant.b.transpose() * h * plant.a, s};
}

Eigen::VectorXd Shrunk(const Eigen::VectorXd& v, double radius) {
  return v * std::min(1.0, radius / v.norm());
}

class Fce {
 public:
  explicit Fce(toml::table& spec)
      : nominal_{Read<Square>(spec["system"]["A"]), Read<Input>(spec["system"]["B"])},
        q_(Read<Square>(spec["system"]["Q"])),
        r_(Read<Weight>(spec["system"]["R"])),
        root_(Read<Square>(spec["noise"]["W"]).llt().matrixL()),
        k0_(Lqr(nominal_, q_, r_).first),
        first_epoch_(spec["policy"][0]["first_epoch"].value_or(0L)),
        c_rho_(spec["policy"][0]["c_rho"].value_or(0.0)),
        rho_max_(spec["policy"][0]["rho_max"].value_or(0.0)),
        matrix_radius_(spec["policy"][0]["matrix_radius"].value_or(0.0)) {
    const auto tables = spec["system"]["parameter"];
    for (std::size_t i = 0; tables[i]; ++i) {
      parameters_.push_back({Read<Square>(tables[i]["A"]), Read<Input>(tables[i]["B"])});
    }
    Eigen::JacobiSVD<Eigen::MatrixXd> svd(DesignOf(parameters_, k0_), Eigen::ComputeFullV);
    svd.setThreshold(1e-9);
    for (int i = 0; i < svd.rank(); ++i) {
      visible_.push_back(
          Combine({Square::Zero(), Input::Zero()}, parameters_, svd.matrixV().col(i)));
    }
  }

  // The Bellman loss of each trajectory.
  Eigen::ArrayXd Losses(const Eigen::VectorXd& theta, long horizon, long trajectories) {
    const Plant plant = Combine(nominal_, parameters_, theta);
    const auto [k_true, s_true] = Lqr(plant, q_, r_);
    Eigen::ArrayXd losses = Eigen::ArrayXd::Zero(trajectories);
    for (double& loss : losses) {
      State x = State::Zero();
      Gain k = k0_;
      for (long left = horizon, length = first_epoch_; left > 0; length *= 2) {
        const Square closed = plant.a - plant.b * k;
        const Square first = x * x.transpose();
        Square gram = Square::Zero();
        Square cross = Square::Zero();
        x = Step(closed, x);
        for (long t = 1; t < std::min(left, length); ++t) {
          const State next = Step(closed, x);
          gram += x.lazyProduct(x.transpose());
          cross += next.lazyProduct(x.transpose());
          x = next;
        }
        loss += (s_true * (k - k_true) * (first + gram) * (k - k_true).transpose()).trace();
        left -= length;
        if (left > 0) k = Update(k, gram, cross, length);
      }
    }
    return losses;
  }

 private:
  State Step(const Square& closed, const State& x) {
    State z;
    for (double& value : z) value = normal_(bits_);
    return closed.lazyProduct(x) + root_.lazyProduct(z);
  }

  [[nodiscard]] Gain Update(const Gain& k, const Square& gram, const Square& cross,
                            long length) const {
    const Square centre = nominal_.a - nominal_.b * k0_;
    Square offset = cross * gram.inverse() - centre;
    offset *= std::min(1.0, matrix_radius_ / offset.norm());
    const Design z = DesignOf(visible_, k);
    const Square shift = centre + offset - nominal_.a + nominal_.b * k;
    const Eigen::VectorXd mu = (z.transpose() * z).llt().solve(z.transpose() * shift.reshaped());
    const double radius = std::min(rho_max_, c_rho_ * std::pow(length, -0.25));
    return Lqr(Combine(nominal_, visible_, Shrunk(mu, radius)), q_, r_).first;
  }

  Plant nominal_;
  Square q_;
  Weight r_;
  Square root_;
  Gain k0_;
  long first_epoch_;
  double c_rho_, rho_max_, matrix_radius_;
  std::vector<Plant> parameters_, visible_;
  std::mt19937_64 bits_{1};
  std::normal_distribution<double> normal_;
};

void Answer(const std::string& path, long trajectories) {
  toml::table spec = toml::parse_file(path);
  Fce fce(spec);
  const auto truth = spec["truth"];
  const auto direction =
      Eigen::VectorXd::NullaryExpr(
          static_cast<Eigen::Index>(truth["directions"][0].as_array()->size()),
          [&](Eigen::Index i) { return truth["directions"][0][i].value_or(0.0); })
          .normalized()
          .eval();

  double steps = 0;
  Eigen::ArrayXd losses;
  const auto start = std::chrono::steady_clock::now();
  for (const auto& entry : *spec["study"]["horizons"].as_array()) {
    const long horizon = entry.value_or(0L);
    const double radius =
        truth["radius"].value_or(0.0) * std::pow(horizon, -truth["decay"].value_or(0.0));
    losses = fce.Losses(radius * direction, horizon, trajectories);
    steps += static_cast<double>(horizon * trajectories);
  }
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  std::cout << steps / seconds.count() << ' ' << losses.mean() << '\n';
}

}  // namespace

int main() {
  long trajectories = 0;
  for (std::string path; std::getline(std::cin >> trajectories >> std::ws, path);)
    Answer(path, trajectories);
}
