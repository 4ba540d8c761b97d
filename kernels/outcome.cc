#include "kernels/outcome.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace regretta::kernels {
namespace {

// At 1.5 kB each, for every pack of a batch.
constexpr std::size_t kMaxWaiting = 1024;

void CopyLane(const Reading& from, int lane, Reading& to, int place) {
  for (std::size_t r = 0; r < kReadings.size(); ++r) to[r][place] = from[r][lane];
  for (const auto& [name, values] : from.recorded) to.Recorded(name)[place] = values[lane];
  to.left_off = from.left_off;
}

void CopyLane(const EpochOutcome& from, int lane, EpochOutcome& to, int place) {
  for (const auto field :
       {&EpochOutcome::loss, &EpochOutcome::visible_error, &EpochOutcome::parameter_error,
        &EpochOutcome::gain_error, &EpochOutcome::projected}) {
    (to.*field)[place] = (from.*field)[lane];
  }
}

void EachLaneOf(LaneSet lanes, auto use) {
  for (; lanes != 0; lanes &= lanes - 1) use(std::countr_zero(lanes));
}

}  // namespace

PerLane<double>& Reading::Recorded(std::string_view name) {
  if (const auto found = recorded.find(name); found != recorded.end()) return found->second;
  PerLane<double>& values = recorded[std::string(name)];
  values.fill(std::numeric_limits<double>::quiet_NaN());
  return values;
}

template <class Record>
void Outcome::Gather(LaneSet lanes, std::size_t index, const Record& record,
                     Waiting<Record>& waiting,
                     void (Collector::*hand_over)(UsedLanes, std::size_t, const Record&)) {
  const LaneSet all = (LaneSet{1} << used_.lanes) - 1;
  lanes &= all;
  if (lanes == 0) return;
  if (lanes == all) return (collector_->*hand_over)(used_, index, record);

  if (waiting.records.size() == kMaxWaiting && !waiting.records.contains(index)) {
    waiting.alone_from = std::min(waiting.alone_from, index);
  }
  if (index >= waiting.alone_from) {
    Record alone{};
    return EachLaneOf(lanes, [&](int lane) {
      CopyLane(record, lane, alone, 0);
      (collector_->*hand_over)({used_.first + lane, 1}, index, alone);
    });
  }

  std::pair<LaneSet, Record>& gathered = waiting.records[index];
  gathered.first |= lanes;
  EachLaneOf(lanes, [&](int lane) { CopyLane(record, lane, gathered.second, lane); });
  if (gathered.first != all) return;
  (collector_->*hand_over)(used_, index, gathered.second);
  waiting.records.erase(index);
}

void Outcome::Add(LaneSet lanes, std::size_t horizon, const Reading& reading) {
  Gather(lanes, horizon, reading, readings_, &Collector::AddReading);
}

void Outcome::Add(LaneSet lanes, std::size_t index, const EpochOutcome& epoch) {
  Gather(lanes, index, epoch, epochs_, &Collector::AddEpoch);
}

}  // namespace regretta::kernels
