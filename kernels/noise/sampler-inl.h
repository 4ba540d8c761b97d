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

  // The draws from `offset` on, which is less than a group in each lane, without moving on.
  const PerLane<float>* Peek(const PerLane<std::uint32_t>& offset, int count) {
    const bool shifted = std::ranges::any_of(offset, [](std::uint32_t k) { return k > 0; });
    const Draws z = Room(shifted ? count + kDrawGroup - 1 : count);
    groups_ahead_ = count / kDrawGroup;
    ahead_ = states_;
    Draw(distribution_, ahead_, z.first(groups_ahead_ * kDrawGroup));
    GeneratorStates states = ahead_;
    Draw(distribution_, states, z.subspan(groups_ahead_ * kDrawGroup));
    for (int lane = 0; shifted && lane < kLanes; lane += kWordWidth) {
      static_assert(kDrawGroup == 4);
      const Words shift = hn::Load(Unsigneds(), &offset[lane]);
      const auto one = hn::RebindMask(Singles(), hn::TestBit(shift, hn::Set(Unsigneds(), 1)));
      const auto two = hn::RebindMask(Singles(), hn::TestBit(shift, hn::Set(Unsigneds(), 2)));
      for (int i = 0; i < count; ++i) {
        const Floats near = hn::IfThenElse(one, laws::Get(z[i + 1], lane), laws::Get(z[i], lane));
        const Floats far =
            hn::IfThenElse(one, laws::Get(z[i + 3], lane), laws::Get(z[i + 2], lane));
        laws::Put(hn::IfThenElse(two, far, near), z[i], lane);
      }
    }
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

  const PerActiveLane<float>* Take(int count) { return DrawFrom(state_, count); }

  const PerActiveLane<float>* Peek(const PerActiveLane<std::uint32_t>& offset, int count) {
    State state = state_;
    return DrawFrom(state, count + offset[0]) + offset[0];
  }

  void Skip(const PerActiveLane<std::uint32_t>& groups) {
    for (int k = groups[0] * WordsPerGroup(distribution_.law); k > 0; --k) Next(state_);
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

  HWY_NOINLINE const PerActiveLane<float>* DrawFrom(State& saved, int count) {
    const int groups = WholeGroups(count) / kDrawGroup;
    const int rows = (groups + kLanes - 1) / kLanes;  // of groups side by side
    const int each = WordsPerGroup(distribution_.law);
    const Scratch memory(sizeof(PerLane<float>) * rows * (each + kDrawGroup));
    auto* const words = memory.As<PerLane<std::uint32_t>>();
    State state = saved;
    for (int group = 0; group < rows * kLanes; ++group) {
      PerLane<std::uint32_t>* const row = words + group / kLanes * each;
      for (int k = 0; k < each; ++k) row[k][group % kLanes] = group < groups ? Next(state) : 0;
    }
    saved = state;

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
  Distribution distribution_;
  Scratch buffer_;
};

#endif

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
