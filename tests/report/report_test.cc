// The summary, the CSV and the LaTeX table.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "engine/report/report.h"
#include "engine/report/table.h"
#include "tests/report/scalar_study.h"

namespace regretta {
namespace {

using examples::ScalarResults;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::ptrdiff_t Lines(const std::string& text) { return std::count(text.begin(), text.end(), '\n'); }

Dataset SweepOf49() {
  return ScalarResults("theta = [0.02]", "horizons = [64], trajectories = 16",
                       "{kind = 'ce', exploration_std = [7, 6, 5, 4, 3, 2, 0.5], "
                       "first_epoch = [4, 5, 6, 7, 8, 9, 10]}, {kind = 'nominal'}");
}

TEST(Numbers, ShowTheDigitsThatTheErrorAllows) {
  EXPECT_EQ(report::WithError({2.23812, 0.00331}), "2.2381 ± 0.0033");
  EXPECT_EQ(report::WithError({1.2345678e20, 9.87e19}), "1.23e+20 ± 9.9e+19");
  EXPECT_EQ(report::WithError({2.23812345, 0}), "2.23812");
  EXPECT_EQ(report::WithError({}), "");
  EXPECT_EQ(report::ThreeDigits(-13912.3), "-13900");
  EXPECT_EQ(report::ThreeDigits(1.5e6), "1.50e+06");
}

TEST(Tables, PutEachQuantityOverItsColumns) {
  report::Table table;
  table.Add({"", "name", {"θ"}, true});
  table.Add({"loss", "mean", {"1 ± 2"}});
  table.Add({"loss", "95%", {""}});
  table.Add({"loss", "median", {"3"}});
  table.Add({"regret", "mean", {"4"}});
  EXPECT_EQ(table.Text(),
            "          ---- loss ----   regret\n"
            "   name    mean   median     mean\n"
            "   θ      1 ± 2        3        4\n");
}

TEST(Summaries, ExplainAShardThatGotNoTrajectories) {
  const Study study = examples::ScalarStudy("theta = [0.02]", "horizons = [64], trajectories = 16",
                                            "{kind = 'ce'}");
  RunOptions options;
  options.shard = {0, 2};
  EXPECT_THAT(Summary(regretta::Run(study, options)), Not(HasSubstr("too few trajectories")));
  options.shard = {1, 2};
  EXPECT_THAT(Summary(regretta::Run(study, options)), HasSubstr("too few trajectories"));
}

TEST(Summaries, KeepApartTheTablesOfOneKind) {
  const std::string text = Summary(ScalarResults(
      "theta = [0.02]", "horizons = [64], trajectories = 16",
      "{kind = 'ce'}, {kind = 'ce', ridge = [1, 2]}, {kind = 'ce', growth = 3, ridge = [3, 4]}"));
  EXPECT_THAT(text, AllOf(HasSubstr("\nce\n"), HasSubstr("ce (policy[1]): a sweep of 2"),
                          HasSubstr("ce (policy[2]): a sweep of 2")));
}

TEST(Summaries, StayShortWithManyHorizons) {
  const std::string text = Summary(ScalarResults(
      "theta = [0.02]", "horizons = {from = 5, to = 1000, step = 5}, trajectories = 16",
      "{kind = 'fce'}"));
  EXPECT_LT(Lines(text), 25);
  EXPECT_THAT(text, AllOf(HasSubstr("of 200 horizons"), HasSubstr("\n       5  "),
                          HasSubstr("\n   1,000  "), HasSubstr("realized regret")));
}

TEST(Summaries, ShowTheBestOfALongSweepFirst) {
  const std::string text = Summary(SweepOf49());
  EXPECT_LT(Lines(text), 30);
  EXPECT_THAT(text, AllOf(HasSubstr("37 more settings"), ContainsRegex("median\n +0.5 ")));
}

TEST(Summaries, SayWhoseRegimeTheyGive) {
  EXPECT_THAT(Summary(ScalarResults("theta = [0.02]", "horizons = [8]", "{kind = 'nominal'}")),
              HasSubstr("logarithmic at the nominal plant, and logarithmic at the true plant."));
  const Dataset given =
      ScalarResults("A = 0.92, B = [0.1]", "horizons = [8]", "{kind = 'nominal'}");
  EXPECT_THAT(Summary(given), AllOf(HasSubstr("theorem: logarithmic at the true plant."),
                                    HasSubstr(given.Get("prior_knowledge")),
                                    Not(HasSubstr("radius")), Not(HasSubstr("direction"))));
}

TEST(Summaries, AdviseLongerHorizonsOnlyIfTheSlopeNearsItsLimit) {
  Dataset results =
      ScalarResults("theta = [0.02]", "horizons = [64, 128, 256, 512]", "{kind = 'nominal'}");
  results.Set("predicted_slope", std::vector{1.0});
  results.Set("local_slope", std::vector{kNaN, 8.0, 4.0, 2.0});
  EXPECT_THAT(Summary(results), HasSubstr("longer horizons"));
  results.Set("local_slope", std::vector{kNaN, 2.0, 4.0, 8.0});
  EXPECT_THAT(Summary(results), Not(HasSubstr("longer horizons")));
}

TEST(CsvTables, HaveAColumnForEachSweptKeyAndQuantile) {
  const std::string text = Csv(SweepOf49());
  EXPECT_EQ(Lines(text), 51);
  EXPECT_THAT(text.substr(0, text.find('\n')),
              AllOf(HasSubstr(",policy_exploration_std,policy_first_epoch,"),
                    HasSubstr(",worst_trajectory,"), HasSubstr(",realized_regret_quantile_0.5,")));
}

TEST(Reports, ShowTheQuantilesThatWereChosen) {
  const Dataset results =
      ScalarResults("theta = [0.02]", "horizons = 64, trajectories = 64, quantiles = [0.999, 0.9]",
                    "{kind = 'ce'}");
  EXPECT_THAT(Summary(results),
              AllOf(HasSubstr("90%"), HasSubstr("99.9%"), Not(HasSubstr("median"))));
  EXPECT_THAT(Latex(results), Not(HasSubstr("Median")));
  EXPECT_THAT(Csv(results),
              AllOf(HasSubstr(",excess_cost_quantile_0.9,excess_cost_quantile_0.999,"),
                    HasSubstr(",bellman_loss_quantile_stderr_0.9,")));
}

TEST(LatexTables, EscapeTextAndSetNumbersAsFormulas) {
  Dataset results = ScalarResults("theta = [0]", "horizons = [1000]",
                                  "{kind = 'fixed', gain = [[1]], name = '[5%] a_b & \\x{θ}'}");
  results.attributes["title"] = std::string("$1 #2");
  results.Set("bellman_loss_mean", std::vector{1.25e-12});
  results.Set("bellman_loss_stderr", std::vector{3e-13});
  results.Set("regret_mean", std::vector{kInfinity});
  EXPECT_THAT(Latex(results),
              AllOf(HasSubstr(R"(\caption{\$1 \#2. )"), HasSubstr(R"(\begin{tabular}{lrrr})"),
                    HasSubstr(R"({[}5\%] a\_b \& \textbackslash{}x\{$\theta$\} & $1{,}000$ & )"
                              R"($1.25{\times}10^{-12} \pm 3{\times}10^{-13}$ & $\infty$ \\)")));
}

}  // namespace
}  // namespace regretta
