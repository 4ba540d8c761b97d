#include "engine/api/rounds.h"

#include <fmt/format.h>

#include "engine/describe/identity.h"

namespace regretta {
namespace {

// Long enough to hide the wait for the slowest member, and short enough that a stop loses little.
constexpr Seconds kRoundTime{2};

double Fingerprint(const Plan& plan) {
  return static_cast<double>(Digest(SettingsJson(plan)) >> 11);
}

Team::Message MessageFor(const BlockRange& round, double fingerprint) {
  Team::Message assignment{fingerprint};
  for (const std::int64_t number : {round.blocks.lead, round.blocks.size, round.blocks.doublings,
                                    round.first, round.end, round.stride, round.count}) {
    assignment.push_back(static_cast<double>(number));
  }
  return assignment;
}

BlockRange RoundOf(const Team::Message& assignment) {
  const auto number = [&](int i) { return static_cast<std::int64_t>(assignment.at(i)); };
  return {{number(1), number(2), number(3)}, number(4), number(5), number(6), number(7)};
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
std::optional<BlockTallies> RunRound(const Team& team, const WorkerContext& context,
                                     BlockRange round) {
  round.first += team.member() * round.stride;
  round.stride *= team.size();
  BlockTallies tallies;
  std::int64_t done = 0;
  RunBlocks(context.plan, context.kernel, round, context.threads, context.monitor,
            [&](std::int64_t block, Tallies& of_block) {
              tallies.Add(of_block, round.blocks.First(block + 1) > round.count);
              ++done;
              return true;
            });
  if (done < round.size() || context.monitor.stopped()) return std::nullopt;
  return tallies;
}

// Adds the tallies of all members below this one. Nothing if any of them was stopped.
std::optional<BlockTallies> Gather(Team& team, std::optional<BlockTallies> tallies) {
  for (const int child : Children(team)) {
    const Team::Message whole = team.Receive(child);
    const Team::Message tail = team.Receive(child);
    if (whole.empty()) tallies.reset();
    if (tallies) tallies->Merge({Unflatten(whole), Unflatten(tail)});
  }
  return tallies;
}

}  // namespace

Coordinator::~Coordinator() { PassDown(team_, {}); }

void Coordinator::Coordinate(const WorkerContext& context, Checkpointer& checkpointer) {
  const double fingerprint = Fingerprint(context.plan);
  for (std::int64_t blocks = std::int64_t{team_.size()} * context.threads;
       !checkpointer.finished();) {
    const Clock::time_point start = Clock::now();
    const BlockRange round = checkpointer.NextRound(blocks);
    PassDown(team_, MessageFor(round, fingerprint));
    std::optional<BlockTallies> tallies = Gather(team_, RunRound(team_, context, round));
    if (!tallies) return;
    if (round.size() == blocks && Clock::now() - start < kRoundTime / 2) blocks *= 2;
    checkpointer.Add(*std::move(tallies), round);
  }
}

Worker::Worker(Team& team) : team_(team), assignment_(team.Receive(Parent(team))) {
  PassDown(team_, assignment_);
}

void Worker::Work(const WorkerContext& context) {
  if (assignment_.front() != Fingerprint(context.plan)) {
    throw std::runtime_error(
        fmt::format("Process {} of the job and process 0 read different studies.", team_.member()));
  }
  while (needed()) Answer(RunRound(team_, context, RoundOf(assignment_)));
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
