// The standard deviations of the parameters, in each form that a study may state them.
#include <fmt/format.h>

#include "tests/study/sample.h"

namespace regretta {
namespace {

std::string WithSystem(std::string_view lines) {
  return fmt::format(
      "[truth]\nA = 0.5\n[study]\nhorizons = 8\n"
      "[system]\nA = [[0.75, -2], [0, 0.125]]\nB = [0, 4]\nQ = 1\nR = 1\n{}",
      lines);
}

Rows Deviations(std::string_view lines) {
  const Study study = ParseStudy(WithSystem(lines), "s.toml");
  return RowsOf(Check(study).study.system.deviations.transpose());
}

TEST(Uncertainty, AShareScalesEachEntrysSize) {
  EXPECT_EQ(Deviations("unknown = 'AB'\nuncertainty = 0.5"), (Rows{{0.125, 1, 0, 0.0625, 0, 2}}));
  EXPECT_EQ(Deviations("unknown = 'B'\nuncertainty = 0.5"), (Rows{{0, 2}}));
  EXPECT_EQ(Deviations("unknown = 'B'"), Rows(1));
}

TEST(Uncertainty, ATableIsInTheEntriesOwnUnits) {
  EXPECT_EQ(Deviations("unknown = 'AB'\nuncertainty = { A = [[1, 2], [3, 4]], B = [0, 5] }"),
            (Rows{{1, 2, 3, 4, 0, 5}}));
  EXPECT_EQ(Deviations("unknown = 'A'\nuncertainty = { A = 3 }"), (Rows{{3, 3, 3, 3}}));
}

TEST(Uncertainty, NamedParametersTakeStd) {
  EXPECT_EQ(Deviations("parameter = [{ A = 1, std = 0.5 }, { B = [1, 0], std = 0 }]"),
            (Rows{{0.5, 0}}));
}

TEST(Uncertainty, WhatIsAmbiguousIsRefused) {
  for (const auto& [lines, message] : std::map<std::string_view, std::string_view>{
           {"parameter = [{ A = 1, std = 1 }, { A = 2 }]", "parameter[1].std is missing."},
           {"parameter = [{ A = 1, std = -1 }]", "must be at least 0"},
           {"parameter = [{ A = 1 }]\nuncertainty = 0.2", "A named parameter takes std"},
           {"unknown = 'AB'\nuncertainty = { A = 1 }", "uncertainty.B is missing."},
           {"unknown = 'A'\nuncertainty = { A = 1, B = 1 }", "leaves that matrix out"},
           {"unknown = 'B'\nuncertainty = { B = [1, -1] }", "each must be from 0"},
           {"unknown = 'B'\nuncertainty = { B = [1, 1, 1] }", "has 3 rows"},
           {"unknown = 'B'\nuncertainty = '20%'", "must be a share such as 0.2"}}) {
    ExpectOnly(WithSystem(lines), message);
  }
  Study study = ParseStudy(WithSystem("unknown = 'B'"), "s.toml");
  study.system.deviations = Vector::Ones(3);
  EXPECT_THROW(Check(study), InputError);
}

}  // namespace
}  // namespace regretta
