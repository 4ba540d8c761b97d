#include "engine/schedule/rounds.h"

#include <fmt/format.h>

#include "engine/describe/identity.h"

namespace regretta {
namespace {

// All members must agree on this. A message holds doubles, which have 53 bits.
double DigestOf(const Plan& plan) { return static_cast<double>(Digest(SettingsJson(plan)) >> 11); }

// The numbers of a range, in the order of a message.
auto NumbersOf(BlockRange& range) {
  auto& [policy, blocks, shard, count, first, end, stride] = range;
  return std::array{&blocks.lead, &blocks.size, &blocks.doublings,
                    &shard.index, &shard.count, &count,
                    &first,       &end,         &stride};
}

Team::Message MessageFor(std::span<const BlockRange> round, double digest) {
  Team::Message assignment{digest};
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

// It is empty once the run is over.
Team::Message NextAssignment(Team& team) {
  Team::Message assignment = team.Receive(Parent(team));
  PassDown(team, assignment);
  return assignment;
}

// This member's part of a round. Nothing if it was stopped.
std::optional<BlockTallies> RunPart(const Team& team, const RunContext& context,
                                    std::vector<BlockRange> round) {
  for (BlockRange& range : round) {
    range.first += team.member() * range.stride;
    range.stride *= team.size();
  }
  return SumOfBlocks(context, round);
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

void Coordinate(Team& team, const RunContext& context, Checkpointer& checkpointer) {
  // Long enough to hide the wait for the slowest member, and short enough that a stop loses little.
  constexpr Seconds kRoundTime{2};
  const double digest = DigestOf(context.plan);
  for (std::int64_t blocks = std::int64_t{team.size()} * context.threads;;) {
    const Clock::time_point start = Clock::now();
    const std::vector<BlockRange> round = checkpointer.NextRound(blocks);
    if (round.empty()) return;
    PassDown(team, MessageFor(round, digest));
    std::optional<BlockTallies> sum = Gather(team, RunPart(team, context, round));
    if (!sum) return;
    const bool was_full = std::ranges::max(round, {}, &BlockRange::size).size() == blocks;
    if (was_full && Clock::now() - start < kRoundTime / 2) blocks *= 2;
    checkpointer.Add(round, [&](BlockTallies& tallies) { tallies.Merge(*std::move(sum)); });
  }
}

void Dismiss(Team* team) { PassDown(*team, {}); }

void Assist(Team& team, const std::function<std::optional<RunContext>()>& prepare) {
  Team::Message assignment = NextAssignment(team);
  if (assignment.empty()) return;
  const std::optional<RunContext> context = prepare();
  if (context && assignment.front() != DigestOf(context->plan)) {
    throw std::runtime_error(
        fmt::format("Process {} of the job and process 0 read different studies.", team.member()));
  }
  for (; !assignment.empty(); assignment = NextAssignment(team)) {
    const std::optional<BlockTallies> tallies =
        Gather(team, context ? RunPart(team, *context, RoundOf(assignment)) : std::nullopt);
    team.Send(Parent(team), tallies ? Flatten(tallies->whole) : Team::Message());
    team.Send(Parent(team), tallies ? Flatten(tallies->tail) : Team::Message());
  }
}

}  // namespace regretta
