// The draws of the trajectories that run at once. Both layouts give a trajectory the same values.
#pragma once

#include <algorithm>

#include "kernels/noise/laws-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

#ifndef REGRETTA_SINGLE_LAYOUT

class Sampler {
 public:
  Sampler(Distribution distribution, const StreamName& name)
      : states_(Seeded(name)), distribution_(distribution) {}

  // The next draws, in whole groups. They are valid until the next call.
  const PerLane<float>* Take(int count) {
    const Draws z = Room(count);
    Draw(distribution_, states_, z);
    groups_ahead_ = 0;
    return z.data();
  }

  // The draws from `offset` on, which is less than a group in each lane, without moving on. If
  // `further`, they follow those of the last call, which were whole groups.
  const PerLane<float>* Peek(const PerLane<std::uint32_t>& offset, int count, bool further) {
    const bool shifted = std::ranges::any_of(offset, [](std::uint32_t k) { return k > 0; });
    const Draws z = Room(shifted ? count + kDrawGroup - 1 : count);
    if (!further) {
      ahead_ = states_;
      groups_ahead_ = 0;
    }
    const int groups = count / kDrawGroup;
    groups_ahead_ += groups;
    Draw(distribution_, ahead_, z.first(groups * kDrawGroup));
    GeneratorStates states = ahead_;
    Draw(distribution_, states, z.subspan(groups * kDrawGroup));
    if (shifted) Shift(offset, z.data(), count);
    return z.data();
  }

  // Moves each lane on by its own number of groups.
  void Skip(const PerLane<std::uint32_t>& groups) {
    const Unsigneds d;
    for (int lane = 0; lane < kLanes; lane += kWordWidth) {
      const Words wanted = hn::Load(d, &groups[lane]);
      const auto near = hn::Lt(wanted, hn::Set(d, groups_ahead_));
      const Words counts = hn::IfThenElse(near, wanted, wanted - hn::Set(d, groups_ahead_));
      Generator generator(groups_ahead_ > 0 ? ahead_ : states_, lane);
      generator.Adopt(near, Generator(states_, lane));
      const std::uint32_t most = hn::GetLane(hn::MaxOfLanes(d, counts));
      for (std::uint32_t group = 0; group < most; ++group) {
        const auto moving = hn::Lt(hn::Set(d, group), counts);
        Generator further = generator;
        for (int k = WordsPerGroup(distribution_.law); k > 0; --k) further.Next();
        generator.Adopt(moving, further);
      }
      generator.Save(states_, lane);
    }
    groups_ahead_ = 0;
  }

 private:
  // Moves each lane's draws forward by its offset: first by 0 or 1, and then by 0 or 2.
  static void Shift(const PerLane<std::uint32_t>& offset, PerLane<float>* z, int count) {
    static_assert(kDrawGroup == 4);
    for (int lane = 0; lane < kLanes; lane += kWordWidth) {
      const Words shift = hn::Load(Unsigneds(), &offset[lane]);
      const auto one = hn::RebindMask(Singles(), hn::TestBit(shift, hn::Set(Unsigneds(), 1)));
      const auto two = hn::RebindMask(Singles(), hn::TestBit(shift, hn::Set(Unsigneds(), 2)));
      const auto by_one = [&](int i) REGRETTA_INLINE_LAMBDA {
        return hn::IfThenElse(one, laws::Get(z[i + 1], lane), laws::Get(z[i], lane));
      };
      Floats first = by_one(0);
      Floats second = by_one(1);
      HWY_UNROLL(4)
      for (int i = 0; i < count; ++i) {
        const Floats third = by_one(i + 2);
        laws::Put(hn::IfThenElse(two, third, first), z[i], lane);
        first = second;
        second = third;
      }
    }
  }

  Draws Room(int count) {
    buffer_.Reserve(sizeof(PerLane<float>) * WholeGroups(count));
    return Draws(buffer_.As<PerLane<float>>(), WholeGroups(count));
  }

  GeneratorStates states_;
  // Where the last Peek stood after so many groups, which Skip then need not generate again.
  GeneratorStates ahead_ = states_;
  std::uint32_t groups_ahead_ = 0;
  Distribution distribution_;
  Scratch buffer_;
};

#else

// The same for one trajectory. Its words come one by one, and then each group takes a lane.
class Sampler {
 public:
  Sampler(Distribution distribution, const StreamName& name)
      : state_(FirstState(name)), distribution_(distribution) {}

  const PerActiveLane<float>* Take(int count) {
    const PerActiveLane<float>* z = Peek({0}, WholeGroups(count), false);
    Skip({groups_ahead_});
    return z;
  }

  const PerActiveLane<float>* Peek(const PerActiveLane<std::uint32_t>& offset, int count,
                                   bool further) {
    if (!further) {
      ahead_ = state_;
      groups_ahead_ = 0;
    }
    const int groups = count / kDrawGroup;
    groups_ahead_ += groups;
    return DrawAhead(count + static_cast<int>(offset[0]), groups) + offset[0];
  }

  void Skip(const PerActiveLane<std::uint32_t>& groups) {
    const std::uint32_t known = groups[0] < groups_ahead_ ? 0 : groups_ahead_;
    State state = known > 0 ? ahead_ : state_;
    for (int k = (groups[0] - known) * WordsPerGroup(distribution_.law); k > 0; --k) Next(state);
    state_ = state;
    groups_ahead_ = 0;
  }

 private:
  using State = std::array<std::uint32_t, 4>;

  struct StoredWords {
    HWY_INLINE Words Next() { return hn::Load(Unsigneds(), &(*next++)[lane]); }

    const PerLane<std::uint32_t>* next;
    int lane;
  };

  HWY_INLINE static std::uint32_t Next(State& state) {
    return sfc32::Next(state[0], state[1], state[2], state[3], 1U);
  }

  // Draws from ahead_, and moves that on by `passed` of the groups.
  HWY_NOINLINE const PerActiveLane<float>* DrawAhead(int count, int passed) {
    const int groups = WholeGroups(count) / kDrawGroup;
    const int rows = (groups + kLanes - 1) / kLanes;  // of groups side by side
    const int each = WordsPerGroup(distribution_.law);
    const Scratch memory(sizeof(PerLane<float>) * rows * (each + kDrawGroup));
    auto* const words = memory.As<PerLane<std::uint32_t>>();
    State state = ahead_;
    const auto generate = [&](int begin, int end, auto word) REGRETTA_INLINE_LAMBDA {
      for (auto group = static_cast<unsigned>(begin); group < static_cast<unsigned>(end); ++group) {
        PerLane<std::uint32_t>* const row = words + group / kLanes * each;
        for (int k = 0; k < 3; ++k) row[k][group % kLanes] = word();  // no law takes fewer
        for (int k = 3; k < each; ++k) row[k][group % kLanes] = word();
      }
    };
    const auto next = [&]() REGRETTA_INLINE_LAMBDA { return Next(state); };
    generate(0, passed, next);
    ahead_ = state;
    generate(passed, groups, next);
    generate(groups, rows * kLanes, [] { return 0U; });

    const Draws z(memory.As<PerLane<float>>() + rows * each, rows * kDrawGroup);
    buffer_.Reserve(z.size_bytes());
    for (int lane = 0; lane < kLanes; lane += kWordWidth) {
      StoredWords source{words, lane};
      laws::Draw(distribution_, source, z, lane);
      for (int i = 0; i < rows * kDrawGroup; i += kDrawGroup) {
        hn::StoreInterleaved4(laws::Get(z[i], lane), laws::Get(z[i + 1], lane),
                              laws::Get(z[i + 2], lane), laws::Get(z[i + 3], lane), Singles(),
                              buffer_.As<float>() + i * kLanes + lane * kDrawGroup);
      }
    }
    return buffer_.As<PerActiveLane<float>>();
  }

  State state_;
  State ahead_ = state_;
  std::uint32_t groups_ahead_ = 0;
  Distribution distribution_;
  Scratch buffer_;
};

#endif

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
