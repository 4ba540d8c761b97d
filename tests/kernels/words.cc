#include "tests/kernels/words.h"

#include "kernels/noise/lane_stream-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {
namespace {

std::array<std::uint32_t, 4> PhiloxOf(const std::array<std::uint32_t, 4>& counter,
                                      std::uint64_t key) {
  philox::Counter x;
  for (int i = 0; i < 4; ++i) x[i] = hn::Set(philox::Wide(), counter[i]);
  GeneratorStates words;
  philox::Encrypt(x, key, words, 0);
  return {words[0][0], words[1][0], words[2][0], words[3][0]};
}

WordFunctions::Input NextWords(GeneratorStates& states) {
  WordFunctions::Input words;
  for (int lane = 0; lane < kLanes; lane += kWordWidth) {
    Generator generator(states, lane);
    hn::Store(generator.Next(), Unsigneds(), &words[lane]);
    generator.Save(states, lane);
  }
  return words;
}

Floats RadiusOf(Words word) { return SignedRadius(word); }
Floats CosineOf(Words word) { return Cosine(HighSixteen(word)); }
Floats SineOf(Words word) { return Sine(LowSixteen(word)); }

template <Floats (*Transform)(Words)>
PerLane<float> InEachLane(const WordFunctions::Input& words) {
  PerLane<float> values;
  for (int lane = 0; lane < kLanes; lane += kWordWidth) {
    hn::Store(Transform(hn::Load(Unsigneds(), &words[lane])), Singles(), &values[lane]);
  }
  return values;
}

std::vector<PerLane<float>> PeekAfter(Distribution distribution, const StreamName& name, int width,
                                      std::span<const PerLane<double>> advances, int steps) {
  LaneStream stream(distribution, name, width);
  for (const PerLane<double>& advance : advances) {
    stream.Mark();
    stream.Take(steps, steps);
    stream.Rewind(!NoLane());
    // A part is taken, and the rest is skipped.
    const Lanes taken = Min(Floor(0.5 * Load(advance)), steps);
    stream.Take(steps, taken);
    stream.Skip(Load(advance) - taken);
  }
  const Chunk<float> chunk = stream.Take(steps, 0);
  return {chunk.z, chunk.z + chunk.steps * width};
}

}  // namespace

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();

namespace regretta::kernels::REGRETTA_SIMD {

// This runs at start-up on any machine, so it stands outside the instruction set.
const auto listed_words = CompiledWordFunctions()[REGRETTA_TARGET_NAME] = {
    PhiloxOf, NextWords, InEachLane<RadiusOf>, InEachLane<CosineOf>, InEachLane<SineOf>, PeekAfter};

}  // namespace regretta::kernels::REGRETTA_SIMD
