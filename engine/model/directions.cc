#include "engine/model/directions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>

namespace regretta {
namespace {

// A centred sum of twelve uniform integers and a half: close to normal, and never zero. The
// standard fixes the output of its engines, but not that of its distributions.
double Bell(std::mt19937_64& engine) {
  double sum = 0.5;
  for (int draw = 0; draw < 3; ++draw) {
    const std::uint64_t bits = engine();
    for (int shift = 0; shift < 64; shift += 16) {
      sum += static_cast<double>((bits >> shift) & 0xFFFFU) - 32767.5;
    }
  }
  return sum;
}

Vector NextDirection(Eigen::Index dimension, std::mt19937_64& engine) {
  Vector v(dimension);
  double squares = 0;
  for (double& entry : v) {
    entry = Bell(engine);
    squares += entry * entry;
  }
  return v / std::sqrt(squares);
}

// The point k/count of the way round the circle, exact on the axes.
Vector OnCircle(std::int64_t k, std::int64_t count) {
  const double angle =
      std::numbers::pi / 2 * static_cast<double>(4 * k % count) / static_cast<double>(count);
  const std::array<double, 4> turns{std::cos(angle), 0 - std::sin(angle), -std::cos(angle),
                                    std::sin(angle)};
  const std::int64_t quadrant = 4 * k / count;
  Vector point(2);
  point << turns[quadrant], turns[(quadrant + 3) % 4];
  return point;
}

// Point k of Fibonacci's spiral from one pole to the other.
Vector OnSpiral(int k, int count) {
  const double height = 1 - 2.0 * k / std::max(count - 1, 1);
  const double width = std::sqrt(1 - height * height);
  const double angle = 2 * std::numbers::pi * k / std::numbers::phi;
  Vector point(3);
  point << height, width * std::cos(angle), width * std::sin(angle);
  return point;
}

// Of several candidates, the one farthest from all the directions so far.
Vector FarthestCandidate(const std::vector<Vector>& chosen, int candidates,
                         std::mt19937_64& engine) {
  if (candidates == 1) return NextDirection(chosen.front().size(), engine);
  Vector best;
  double best_cosine = 2;
  for (int k = 0; k < candidates; ++k) {
    Vector candidate = NextDirection(chosen.front().size(), engine);
    double cosine = -1;
    for (const Vector& direction : chosen) cosine = std::max(cosine, direction.dot(candidate));
    if (cosine < best_cosine) {
      best_cosine = cosine;
      best = std::move(candidate);
    }
  }
  return best;
}

}  // namespace

std::vector<Vector> SpreadDirections(int dimension, int count) {
  if (dimension <= 0 || count <= 0) return {};
  constexpr double kWork = 1e8;  // multiply-adds spent on comparing candidates
  const auto candidates = static_cast<int>(std::clamp(kWork / count / count / dimension, 1., 64.));
  std::mt19937_64 engine;
  std::vector<Vector> directions{Vector::Unit(dimension, 0)};
  if (dimension == 1 && count > 1) directions.emplace_back(-directions.front());
  for (int k = 1; dimension > 1 && k < count; ++k) {
    if (dimension == 2) {
      directions.push_back(OnCircle(k, count));
    } else if (dimension == 3) {
      directions.push_back(OnSpiral(k, count));
    } else {
      directions.push_back(FarthestCandidate(directions, candidates, engine));
    }
  }
  return directions;
}

std::vector<Vector> DefaultDirections(int dimension) {
  std::vector<Vector> directions;
  const auto add_both_signs = [&](const Vector& v) {
    directions.push_back(v);
    directions.emplace_back(0 - v.array());  // unlike −v, this leaves no negative zeros
  };
  constexpr int kMaxAxes = 1024;
  constexpr int kSampledAxes = 16;
  const int axes = dimension <= kMaxAxes ? dimension : kSampledAxes;
  for (int k = 0; k < axes; ++k) {
    add_both_signs(Vector::Unit(dimension, k * (dimension - 1) / std::max(axes - 1, 1)));
  }
  if (dimension < 2) return directions;
  Vector mixture = Vector::Constant(dimension, 1 / std::sqrt(dimension));
  add_both_signs(mixture);
  for (int i = 1; i < dimension; i += 2) mixture[i] = -mixture[i];
  add_both_signs(mixture);
  return directions;
}

std::vector<Vector> ScatteredDirections(int dimension, int count) {
  if (dimension <= 0 || count <= 0) return {};
  std::mt19937_64 engine;
  std::vector<Vector> directions(count);
  for (Vector& direction : directions) direction = NextDirection(dimension, engine);
  return directions;
}

}  // namespace regretta
