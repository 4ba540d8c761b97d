// The draws of the trajectories that run at once. Both layouts give a trajectory the same values.
#pragma once

#include <algorithm>
#include <bit>

#include "kernels/noise/laws-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

#ifndef REGRETTA_SINGLE_LAYOUT

class Sampler {
 public:
  Sampler(Distribution distribution, const StreamName& name)
      : states(Seeded(name)), distribution_(distribution) {}

  // The next draws, in whole groups. They are valid until the next call.
  const PerLane<float>* Take(int count) { return Draw(distribution_, states, count, buffer_); }

  // Each lane's draws from its `offset` on, which is less than a group. It moves on by only its own
  // number of groups.
  HWY_NOINLINE const PerLane<float>* Take(int count, const Lanes& offset, const Lanes& groups) {
    const int furthest = static_cast<int>(Largest(offset));
    const Slots z = RoomFor(distribution_.law, count + furthest, buffer_);
    MoveOn(groups, [&](Generator& generator, int lane, auto passed)
                       REGRETTA_INLINE_LAMBDA { Draw(distribution_, generator, z, lane, passed); });
    if (furthest > 0) Shift(Whole(offset), z.data(), count);
    return z.data();
  }

  void Skip(const Lanes& groups) {
    const int most = static_cast<int>(Largest(groups));
    MoveOn(groups, [&](Generator& generator, int /*lane*/, auto passed) REGRETTA_INLINE_LAMBDA {
      for (int group = 0; group < most; ++group) {
        EachWord(distribution_.law, [&](int /*k*/) REGRETTA_INLINE_LAMBDA { generator.Next(); });
        passed();
      }
    });
  }

  GeneratorStates states;

 private:
  static PerLane<std::int32_t> Whole(const Lanes& x) {
    const hn::Rebind<std::int32_t, Doubles> d;
    PerLane<std::int32_t> whole;
    for (int p = 0; p < kParts; ++p) hn::StoreU(hn::DemoteTo(d, x.part[p]), d, &whole[p * kWidth]);
    return whole;
  }

  // Lets `run` take each generator as far ahead as it likes, telling of each group that it has
  // passed. Each lane is then left as it stood after its own number of groups.
  HWY_INLINE void MoveOn(const Lanes& groups, auto run) {
    const PerLane<std::int32_t> wanted = Whole(groups);
    for (int lane = 0; lane < kLanes; lane += kWordWidth) {
      Generator ahead(states, lane);
      Generator kept = ahead;
      auto left = hn::LoadU(Signeds(), &wanted[lane]);
      run(ahead, lane, [&]() REGRETTA_INLINE_LAMBDA {
        kept.Adopt(hn::RebindMask(Unsigneds(), hn::Zero(Signeds()) < left), ahead);
        left = left - hn::Set(Signeds(), 1);
      });
      kept.Save(states, lane);
    }
  }

  // Moves each lane's draws forward by its offset: first by 0 or 1, and then by 0 or 2.
  static void Shift(const PerLane<std::int32_t>& offset, PerLane<float>* z, int count) {
    static_assert(kDrawGroup == 4);
    for (int lane = 0; lane < kLanes; lane += kWordWidth) {
      const auto shift = hn::Load(Signeds(), &offset[lane]);
      const auto one = hn::RebindMask(Singles(), hn::TestBit(shift, hn::Set(Signeds(), 1)));
      const auto two = hn::RebindMask(Singles(), hn::TestBit(shift, hn::Set(Signeds(), 2)));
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

  Distribution distribution_;
  Scratch buffer_;
};

#else

// The same for one trajectory. Its words come one by one, and then each group takes a lane.
class Sampler {
 public:
  Sampler(Distribution distribution, const StreamName& name) : distribution_(distribution) {
    std::ranges::transform(FirstState(name), states.begin(),
                           [](std::uint32_t word) { return std::array{word}; });
  }

  const PerActiveLane<float>* Take(int count) {
    const int groups = WholeGroups(count) / kDrawGroup;
    return Take(count, 0, groups);
  }

  HWY_NOINLINE const PerActiveLane<float>* Take(int count, const Lanes& offset,
                                                const Lanes& groups) {
    const Law law = distribution_.law;
    const int skipped = static_cast<int>(Largest(offset));
    const unsigned drawn = WholeGroups(count + skipped) / kDrawGroup;
    const unsigned rows = (drawn + kLanes - 1) / kLanes;  // of groups side by side
    Scratch memory;
    const Slots z = RoomFor(law, rows * kDrawGroup, memory);
    const auto generate = [&](unsigned begin, unsigned end, auto word) REGRETTA_INLINE_LAMBDA {
      for (unsigned group = begin; group < end; ++group) {
        PerLane<float>* const row = &z[group / kLanes * SlotsPerGroup(law)];
        EachWord(law, [&](int k) REGRETTA_INLINE_LAMBDA {
          row[k][group % kLanes] = std::bit_cast<float>(word());
        });
      }
    };
    States ahead = states;
    const auto next = [&]() REGRETTA_INLINE_LAMBDA { return Next(ahead); };
    const auto passed = static_cast<unsigned>(Largest(groups));
    generate(0, passed, next);
    states = ahead;
    generate(passed, drawn, next);
    generate(drawn, rows * kLanes, [] { return 0U; });

    buffer_.Reserve(sizeof(PerLane<float>) * rows * kDrawGroup);
    for (int lane = 0; lane < kLanes; lane += kWordWidth) {
      ToDraws(distribution_, z, lane);
      for (unsigned i = 0; i < rows * kDrawGroup; i += kDrawGroup) {
        hn::StoreInterleaved4(laws::Get(z[i], lane), laws::Get(z[i + 1], lane),
                              laws::Get(z[i + 2], lane), laws::Get(z[i + 3], lane), Singles(),
                              buffer_.As<float>() + i * kLanes + lane * kDrawGroup);
      }
    }
    return buffer_.As<PerActiveLane<float> >() + skipped;
  }

  void Skip(const Lanes& groups) {
    const int words = static_cast<int>(Largest(groups)) * WordsPerGroup(distribution_.law);
    for (int k = 0; k < words; ++k) Next(states);
  }

  using States = std::array<PerActiveLane<std::uint32_t>, 4>;
  States states;

 private:
  HWY_INLINE static std::uint32_t Next(States& state) {
    return sfc32::Next(state[0][0], state[1][0], state[2][0], state[3][0], 1U);
  }

  Distribution distribution_;
  Scratch buffer_;
};

#endif

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
