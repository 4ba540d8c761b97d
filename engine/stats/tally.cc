#include "engine/stats/tally.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "engine/stats/parallel.h"

namespace regretta {
namespace {

constexpr std::size_t kMergesInPart = 32;

// Counts add, kept values join, lists merge entry by entry, and records member by member.
template <class T>
void MergeInto(T& into, const T& other) {
  if constexpr (std::is_same_v<T, double>) {
    into += other;
  } else if constexpr (std::is_same_v<T, std::vector<double>>) {
    if (!other.empty()) into.insert(into.end(), other.begin(), other.end());
  } else if constexpr (std::is_same_v<T, RecordedTallies>) {
    for (const auto& [name, by_horizon] : other) MergeInto(into[name], by_horizon);
  } else if constexpr (std::ranges::range<T>) {
    into.resize(std::max(into.size(), other.size()));
    const auto merge = [&](std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i) MergeInto(into[i], other[i]);
    };
    // Blocks are merged one at a time, so on many cores this is what a run would wait for.
    if constexpr (std::is_same_v<T, std::vector<CellTally>>) {
      ForEachPart(other.size(), kMergesInPart, std::ref(merge));
    } else {
      merge(0, other.size());
    }
  } else if constexpr (Record<T>) {
    T::EachField([&](const char* /*name*/, auto member) {
      MergeInto(std::invoke(member, into), std::invoke(member, other));
    });
  } else {
    into.Merge(other);
  }
}

}  // namespace

const kernels::ByReading<StoredNames>& NamesOfTallies() {
  static const kernels::ByReading<StoredNames> kNames = [] {
    kernels::ByReading<StoredNames> names;
    for (std::size_t r = 0; r < kernels::kReadings.size(); ++r) {
      const std::string name(kernels::kReadings[r].name);
      names[r] = {name, name + "_histogram", name + "_kept"};
    }
    names["bellman_loss"] = {"loss", "loss_histogram", "kept_losses"};  // since format 2
    return names;
  }();
  return kNames;
}

Estimate CellTally::Loss() const {
  if (diverged > 0) return {kInfinity, kNaN};
  return thinned() ? Replicates::MeanOf(LossTerms()).Jackknife() : moments["bellman_loss"].Mean();
}

Estimate CellTally::LossLessEnd() const {
  if (diverged > 0) return {kInfinity, kNaN};
  return thinned() ? Replicates::MeanOf(terms).Jackknife() : loss_less_end.Mean();
}

void PassTally::Merge(const PassTally& other) { MergeInto(*this, other); }

void PassTally::Absorb(PassTally& other) {
  cells.empty() && first_losses.empty() ? std::swap(*this, other) : Merge(other);
}

void BlockTallies::Add(Tallies& block, std::span<const int> passes, bool partial) {
  Tallies& into = partial ? tail : whole;
  std::size_t horizons = 1;
  for (const int p : passes) horizons = std::max(horizons, block.at(p).cells.size());
  const auto add = [&](std::size_t first, std::size_t end) {
    for (const int p : passes.subspan(first, end - first)) into[p].Absorb(block[p]);
  };
  ForEachPart(passes.size(), (kMergesInPart + horizons - 1) / horizons, std::ref(add));
}

void BlockTallies::Merge(BlockTallies other) {
  std::vector<int> all(whole.size());
  std::iota(all.begin(), all.end(), 0);
  Add(other.whole, all, /*partial=*/false);
  Add(other.tail, all, /*partial=*/true);
}

void BlockTallies::JoinTail() {
  BlockTallies rest(whole.size());
  rest.whole.swap(tail);
  Merge(std::move(rest));
}

}  // namespace regretta
