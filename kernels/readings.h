// What is read of each trajectory at each horizon. The kernel's record, the tallies, their lists in
// a results file, the file's variables and their values all follow from this table. So a new result
// takes a row here, and a line in the Recorder that gives its value.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace regretta::kernels {

// The variables of the results that come from a reading.
enum class Statistics : std::uint8_t {
  kNone,       // it only enters other results
  kTotal,      // NAME: the sum over the trajectories, which is a count
  kMean,       // NAME_mean and NAME_stderr
  kQuantiles,  // those two, NAME_quantile and NAME_quantile_stderr
  // Those four, and NAME itself for each trajectory under keep_trajectories. The value is summed
  // along the path, so where expectations stand in for the steps it has no quantiles.
  kPath,
};

struct ReadingSpec {
  std::string_view name;
  Statistics statistics;
  std::string_view meaning;
};

// The gain and the estimate are those of the last step before the horizon.
// clang-format off
inline constexpr auto kReadings = std::to_array<ReadingSpec>({
    {"bellman_loss", Statistics::kPath, "Bellman loss"},
    {"realized_regret", Statistics::kPath, "realized regret, a trajectory's summed stage cost less T J"},
    {"excess_cost", Statistics::kQuantiles, "excess cost J(K) - J of the gain at the horizon"},
    {"updates", Statistics::kMean, "number of the policy's updates"},
    {"final_gain_error", Statistics::kMean, "Frobenius error of the gain at the horizon"},
    {"final_parameter_error", Statistics::kMean, "error of the estimate at the horizon"},
    {"riccati_failures", Statistics::kTotal, "updates whose estimate had no Riccati solution"},
    {"unstable_epochs", Statistics::kTotal, "epochs whose gain did not stabilize the true plant"},
    {"unstable_trajectories", Statistics::kTotal, "trajectories that have played an unstable gain"},
    {"redrawn_plants", Statistics::kTotal, "drawn plants that had no optimal gain, and were drawn again"},
    {"unstabilized_plants", Statistics::kTotal, "trajectories with a plant of their own that the first gain does not stabilize"},
    {"own_offset", Statistics::kNone, "what a plant of the trajectory's own adds to the horizon offset"},
    {"epoch_loss", Statistics::kNone, "part of the Bellman loss that falls in the epoch under way"},
    {"end_value", Statistics::kNone, "unbiased estimate of E x_T'P x_T"},
});
// clang-format on

constexpr bool HasQuantiles(const ReadingSpec& spec) {
  return spec.statistics >= Statistics::kQuantiles;
}

// The readings with quantiles come first, so that a tally needs room for only this many histograms.
inline constexpr std::size_t kReadingsWithQuantiles =
    std::ranges::count_if(kReadings, HasQuantiles);
static_assert(std::ranges::is_partitioned(kReadings, HasQuantiles));

// A reading's place in the table. A name that is not there does not compile.
consteval std::size_t PlaceOf(std::string_view name) {
  std::size_t place = 0;
  while (kReadings.at(place).name != name) ++place;
  return place;
}

// Something for each of the first kCount readings, which is found by place or as in x["updates"].
template <class T, std::size_t kCount = kReadings.size()>
struct ByReading {
  struct Name {
    consteval Name(const char* name) : place(PlaceOf(name)) {}  // NOLINT(*-explicit-constructor)
    std::size_t place;
  };

  T& operator[](Name name) { return entries[name.place]; }
  const T& operator[](Name name) const { return entries[name.place]; }
  T& operator[](std::size_t place) { return entries[place]; }
  const T& operator[](std::size_t place) const { return entries[place]; }

  std::array<T, kCount> entries{};
};

}  // namespace regretta::kernels
