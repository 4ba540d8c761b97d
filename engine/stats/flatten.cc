// The order of the fields below is part of the results file's format. It is stated once, and both
// directions walk it. A list is its length, and then its elements.
#include <stdexcept>
#include <type_traits>

#include "engine/stats/tally.h"

namespace regretta {
namespace {

template <class T, class Wanted>
concept Is = std::is_same_v<std::remove_const_t<T>, Wanted>;

void Fields(auto& visit, Is<Moments> auto& x) { visit(x.count, x.mean, x.squares); }
void Fields(auto& visit, Is<Batches> auto& x) {
  for (int b = 0; b < kBatches; ++b) visit(x.count[b], x.sum[b]);
}
void Fields(auto& visit, Is<EpochTally> auto& x) {
  visit(x.loss, x.visible_error, x.parameter_error, x.gain_error, x.projected);
}
void Fields(auto& visit, Is<CellTally> auto& x) {
  visit(x.trajectories, x.diverged, x.riccati_failures, x.unstable_epochs, x.loss, x.loss_less_end,
        x.epochs, x.terms, x.histogram, x.kept);
}

struct Flattener {
  std::vector<double> numbers;

  void operator()(const auto&... fields) { (Put(fields), ...); }
  void Put(double number) { numbers.push_back(number); }
  void Put(const Histogram& histogram) { Put(histogram.Occupied()); }
  template <class T>
  void Put(const std::vector<T>& list) {
    Put(static_cast<double>(list.size()));
    for (const T& element : list) Put(element);
  }
  void Put(const auto& record) { Fields(*this, record); }
};

struct Unflattener {
  std::span<const double> numbers;

  void operator()(auto&... fields) { (Get(fields), ...); }
  void Get(double& number) {
    if (numbers.empty()) throw std::out_of_range("the tallies end early");
    number = numbers.front();
    numbers = numbers.subspan(1);
  }
  void Get(Histogram& histogram) {
    std::vector<double> pairs;
    Get(pairs);
    histogram = Histogram::FromOccupied(pairs);
  }
  template <class T>
  void Get(std::vector<T>& list) {
    double size = 0;
    Get(size);
    while (static_cast<double>(list.size()) < size) Get(list.emplace_back());
  }
  void Get(auto& record) { Fields(*this, record); }
};

}  // namespace

std::vector<double> Flatten(const Tallies& tallies) {
  Flattener flattener;
  flattener(tallies);
  return std::move(flattener.numbers);
}

Tallies Unflatten(std::span<const double> numbers) {
  Unflattener unflattener{numbers};
  Tallies tallies;
  unflattener(tallies);
  if (!unflattener.numbers.empty()) throw std::out_of_range("the tallies run on past their end");
  return tallies;
}

}  // namespace regretta
