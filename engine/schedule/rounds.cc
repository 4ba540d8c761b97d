#include "engine/schedule/rounds.h"

#include <fmt/format.h>

namespace regretta {
namespace {

// A message holds doubles, which have 53 bits.
double Shortened(std::uint64_t digest) { return static_cast<double>(digest >> 11); }

// The numbers of a range, in the order of a message.
auto NumbersOf(BlockRange& range) {
  auto& [policy, blocks, shard, count, first, end, stride] = range;
  return std::array{&blocks.lead, &blocks.size, &blocks.doublings,
                    &shard.index, &shard.count, &count,
                    &first,       &end,         &stride};
}

Team::Message MessageFor(std::span<const BlockRange> round, std::uint64_t digest) {
  Team::Message assignment{Shortened(digest)};
  for (BlockRange range : round) {
    assignment.push_back(range.policy);
    for (const std::int64_t* number : NumbersOf(range))
      assignment.push_back(static_cast<double>(*number));
  }
  return assignment;
}

std::vector<BlockRange> RoundOf(const Team::Message& assignment) {
  std::vector<BlockRange> round;
  for (std::size_t i = 1; i < assignment.size();) {
    round.emplace_back().policy = static_cast<int>(assignment[i++]);
    for (std::int64_t* number : NumbersOf(round.back()))
      *number = static_cast<std::int64_t>(assignment.at(i++));
  }
  return round;
}

// Member m's children in the tree are 2m + 1 and 2m + 2.
std::vector<int> Children(const Team& team) {
  std::vector<int> children;
  for (const int child : {2 * team.member() + 1, 2 * team.member() + 2}) {
    if (child < team.size()) children.push_back(child);
  }
  return children;
}

int Parent(const Team& team) { return (team.member() - 1) / 2; }

void PassDown(Team& team, const Team::Message& assignment) {
  for (const int child : Children(team)) team.Send(child, assignment);
}

// This member's part of a round. Nothing if it was stopped.
std::optional<BlockTallies> RunPart(const Team& team, const WorkerContext& context,
                                    std::vector<BlockRange> round) {
  for (BlockRange& range : round) {
    range.first += team.member() * range.stride;
    range.stride *= team.size();
  }
  return SumOfBlocks(context.plan, context.kernel, round, context.threads, context.monitor);
}

// Adds the tallies of all members below this one. Nothing if any of them was stopped.
std::optional<BlockTallies> Gather(Team& team, std::optional<BlockTallies> tallies) {
  for (const int child : Children(team)) {
    const Team::Message whole = team.Receive(child);
    const Team::Message tail = team.Receive(child);
    if (whole.empty()) tallies.reset();
    if (!tallies) continue;
    BlockTallies below;
    below.whole = Unflatten(whole);
    below.tail = Unflatten(tail);
    tallies->Merge(std::move(below));
  }
  return tallies;
}

}  // namespace

Coordinator::~Coordinator() { PassDown(team_, {}); }

std::optional<BlockTallies> Coordinator::RunRound(const WorkerContext& context,
                                                  std::span<const BlockRange> round) {
  PassDown(team_, MessageFor(round, context.digest));
  return Gather(team_, RunPart(team_, context, {round.begin(), round.end()}));
}

Worker::Worker(Team& team) : team_(team), assignment_(team.Receive(Parent(team))) {
  PassDown(team_, assignment_);
}

void Worker::Work(const WorkerContext& context) {
  if (assignment_.front() != Shortened(context.digest)) {
    throw std::runtime_error(
        fmt::format("Process {} of the job and process 0 read different studies.", team_.member()));
  }
  while (needed()) Answer(RunPart(team_, context, RoundOf(assignment_)));
}

void Worker::Decline() {
  while (needed()) Answer(std::nullopt);
}

void Worker::Answer(std::optional<BlockTallies> own) {
  const std::optional<BlockTallies> tallies = Gather(team_, std::move(own));
  team_.Send(Parent(team_), tallies ? Flatten(tallies->whole) : Team::Message());
  team_.Send(Parent(team_), tallies ? Flatten(tallies->tail) : Team::Message());
  assignment_ = team_.Receive(Parent(team_));
  PassDown(team_, assignment_);
}

}  // namespace regretta
