#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace regretta::kernels {

// A drawn law gives w = chol(W) z, where z has independent entries of mean 0 and variance 1.
enum class Law : std::uint8_t { kGaussian, kUniform, kLaplace, kRademacher, kStudentT, kRecorded };

struct Distribution {
  Law law = Law::kGaussian;
  double degrees = 0;  // of Student's t
};

struct LawName {
  Law law;
  std::string_view name;
  std::string_view key;  // the further key of [noise] that the law needs, if any
};

inline constexpr std::array<LawName, 6> kLaws{{
    {Law::kGaussian, "gaussian", ""},
    {Law::kUniform, "uniform", ""},
    {Law::kLaplace, "laplace", ""},
    {Law::kRademacher, "rademacher", ""},
    {Law::kStudentT, "student_t", "degrees"},
    {Law::kRecorded, "recorded", "samples"},
}};

constexpr std::string_view NameOf(Law law) { return kLaws.at(static_cast<int>(law)).name; }

}  // namespace regretta::kernels
