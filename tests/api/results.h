// Running a study in memory, and reading its results.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <vector>

#include "engine/api/run.h"
#include "engine/stats/moments.h"
#include "tests/plan/examples.h"

namespace regretta::examples {

inline Dataset Results(const Study& study, int threads = 1, std::string_view simd = "") {
  RunOptions options;
  options.threads = threads;
  options.simd = simd;
  return Run(study, options);
}

inline Dataset ReducedResults(Study study) {
  study.sampling.estimator = Estimator::kReduced;
  return Results(study);
}

// An index counts through all of a variable's axes.
inline double ValueOf(const Dataset& results, const std::string& name, std::size_t index = 0) {
  return results[name].all().at(index);
}

inline std::int64_t CountOf(const Dataset& results, const std::string& name,
                            std::size_t index = 0) {
  return results[name].all<std::int64_t>().at(index);
}

inline Estimate EstimateOf(const Dataset& results, const std::string& name, std::size_t index = 0) {
  return {ValueOf(results, results.Has(name + "_mean") ? name + "_mean" : name, index),
          ValueOf(results, name + "_stderr", index)};
}

inline std::string TechniquesOf(const Dataset& results) {
  return results["techniques"].all<std::string>().at(0);
}

// Within four standard errors, which must themselves be below this share of the value.
inline testing::AssertionResult Agree(Estimate a, Estimate b, double precision) {
  const double error = std::hypot(a.error, b.error);
  const bool agree =
      std::abs(a.value - b.value) <= 4 * error && error <= precision * std::abs(b.value);
  return testing::AssertionResult(agree)
         << a.value << " ± " << a.error << " against " << b.value << " ± " << b.error;
}

// The dense family of data/dense_replay.toml under Gaussian noise. It is identifiable.
inline Study DenseIdentifiable() {
  Study study = ReadStudy(REGRETTA_SOURCE_DIR "/tests/api/data/dense_replay.toml");
  study.noise.law = Law::kGaussian;
  study.noise.samples = {};
  return study;
}

}  // namespace regretta::examples
