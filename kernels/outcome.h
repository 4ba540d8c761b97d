// How the kernel hands over what happened to a pack of trajectories.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <string>

#include "kernels/pack.h"
#include "kernels/readings.h"

namespace regretta::kernels {

// The errors are those of the estimate and the gain in force during the epoch.
struct EpochOutcome {
  PerLane<double> loss;
  PerLane<double> visible_error;
  PerLane<double> parameter_error;
  PerLane<double> gain_error;
  PerLane<double> projected;  // 1 if the estimate had to be pulled back to its ball
};

// What is read at one horizon.
struct Reading : ByReading<PerLane<double>> {
  // One of the values that the policy records. A new one is NaN in every lane.
  PerLane<double>& Recorded(std::string_view name);

  std::map<std::string, PerLane<double>, std::less<>> recorded;
  // A thinned pack may leave off before the horizon. Only its loss so far and its totals then hold.
  bool left_off = false;
};

// The trajectories of a pack that are wanted: its first `lanes`, from the index `first`.
struct UsedLanes {
  std::int64_t first = 0;
  int lanes = kLanes;
};

// Is given each trajectory's reading at each horizon once, nearly always with the rest of its pack.
// Epochs are given only if the pass lists them, and the last horizon cuts the last of them short.
class Collector {
 public:
  virtual ~Collector() = default;
  virtual void AddReading(UsedLanes /*used*/, std::size_t /*horizon*/, const Reading& /*reading*/) {
  }
  virtual void AddEpoch(UsedLanes /*used*/, std::size_t /*index*/, const EpochOutcome& /*epoch*/) {}
};

// A bit for each lane, from the lowest on.
using LaneSet = std::uint32_t;

// Of one pack in one pass. Its lanes may keep different clocks, so a horizon or an epoch waits here
// until all the used ones have passed it. It then goes to the collector, and is forgotten.
class Outcome {
 public:
  Outcome(Collector& collector, UsedLanes used) : collector_(&collector), used_(used) {}

  // Each takes the values in those lanes alone.
  void Add(LaneSet lanes, std::size_t horizon, const Reading& reading);
  void Add(LaneSet lanes, std::size_t index, const EpochOutcome& epoch);

 private:
  template <class Record>
  struct Waiting {
    std::map<std::size_t, std::pair<LaneSet, Record>> records;  // with the lanes that have arrived
    // Once the lanes are too far apart to be waited for, each is handed over alone.
    std::size_t alone_from = std::numeric_limits<std::size_t>::max();
  };

  template <class Record>
  void Gather(LaneSet lanes, std::size_t index, const Record& record, Waiting<Record>& waiting,
              void (Collector::*hand_over)(UsedLanes, std::size_t, const Record&));

  Collector* collector_;
  UsedLanes used_;
  Waiting<Reading> readings_;
  Waiting<EpochOutcome> epochs_;
};

}  // namespace regretta::kernels
