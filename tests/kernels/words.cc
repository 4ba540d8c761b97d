#include "tests/kernels/words.h"

#include "kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tests/kernels/words.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/noise/transforms-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {
namespace {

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

}  // namespace

WordFunctions Exposed() {
  return {NextWords, InEachLane<RadiusOf>, InEachLane<CosineOf>, InEachLane<SineOf>};
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace regretta::kernels {

WordFunctions WordFunctionsOf(std::string_view target) {
  return REGRETTA_COMPILED_FOR(target, Exposed)();
}

}  // namespace regretta::kernels
#endif
