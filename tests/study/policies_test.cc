// The keys of policies, their sweeps, and policies with code of their own.
#include <fmt/format.h>

#include "engine/study/keys.h"
#include "tests/study/sample.h"

namespace regretta {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;

std::string WithAllUnknown(std::string_view policy) {
  return fmt::format(
      "[system]\nA = 0.5\nB = 1\nQ = 1\nR = 1\nunknown = 'AB'\n[truth]\ntheta = "
      "0\n[study]\nhorizons = 8\n{}",
      policy);
}

TEST(Policies, EachKeyThatAKindDeclaresIsReadAndChecked) {
  for (const kernels::LearnerKind& kind : kernels::LearnerKinds()) {
    for (const kernels::Key& key : kind.options) {
      const auto text = [&](std::string_view value) {
        return WithAllUnknown(
            fmt::format("[policy]\nkind = '{}'\n{} = {}", kind.name, key.name, value));
      };
      const auto read = [&](std::string_view value) {
        return StatedOption(Check(ParseStudy(text(value), "")).study.policies[0], key.name);
      };
      const bool flag = key.type == kernels::Key::Type::kFlag;
      EXPECT_EQ(read(flag ? "false" : "0.25"), flag ? OptionValue(false) : OptionValue(0.25))
          << key.name;
      for (const std::string_view word : study::Split(key.word)) {
        EXPECT_EQ(read(study::Quoted(word)), OptionValue(std::string(word))) << key.name;
      }
      ExpectOnly(text("nan"), fmt::format("policy[0].{} is nan, but must be", key.name));
    }
  }
}

TEST(Policies, AKindThatEstimatesEveryEntryNeedsThemAllUnknown) {
  for (const kernels::LearnerKind& kind : kernels::LearnerKinds()) {
    const std::string line = fmt::format("kind = '{}'", kind.name);
    if (kind.needs == kernels::LearnerKind::Needs::kAllEntriesUnknown) {
      ExpectOneEach({{"kind", line, "It needs system.unknown = \"AB\"."}});
    } else {
      EXPECT_THAT(ErrorsIn(Sample({{"kind", line}})), IsEmpty());
    }
  }
}

TEST(Policies, AStudyWithoutAnyRunsTheDefaultOnes) {
  const std::vector<Policy> policies = ParseStudy(WithAllUnknown(""), "").policies;
  EXPECT_THAT(study::NamesOf(policies), ElementsAre("dual", "nominal"));
}

TEST(Policies, TheTriggerAndTheSafeguardReachTheirFields) {
  const Policy policy =
      Read("kind",
           "kind = 'ce'\ngrowth = 'determinant'\nmin_epoch = 10\nmax_epoch = 500\n"
           "safeguard = { state_norm = 2.5, steps = 7 }")
          .policies[0];
  EXPECT_TRUE(std::holds_alternative<Policy::Determinant>(policy.growth.value()));
  EXPECT_EQ(policy.min_epoch, 10);
  EXPECT_EQ(policy.max_epoch, 500);
  EXPECT_EQ(policy.safeguard.value().state_norm, 2.5);
  EXPECT_EQ(policy.safeguard.value().steps, 7);
}

TEST(Policies, KeysThatDoNotFitTheEpochsAreRefused) {
  const std::string trigger = "kind = 'ce'\ngrowth = 'determinant'\n";
  ExpectOneEach({
      {"kind", "kind = 'fce'\ngrowth = 'determinant'", "needs epochs of known lengths"},
      {"kind", "kind = 'custom'\nridge = 1", "It belongs to the trigger"},
      {"kind", trigger + "first_epoch = 4", "Set min_epoch instead"},
      {"kind", trigger + "min_epoch = 4\nmax_epoch = 3", "with a larger min_epoch"},
      {"kind", "kind = 'ce'\ngrowth = 2\nmax_epoch = 4", "It needs growth = \"determinant\""},
      {"kind", "kind = 'ce'\ngrowth = 'determinat'\nmin_epoch = 4",
       "Did you mean \"determinant\"?"},
      {"kind", "kind = 'ce'\nsafeguard.steps = 4", "safeguard.state_norm is missing."},
      {"kind", "kind = 'nominal'\nsafeguard = {}", "is not a key of kind \"nominal\""},
      {"kind", "kind = 'ce'\noptions.tau = 1", "It belongs to \"custom\"."},
  });
}

TEST(Policies, AKeyIsSaidToBelongOnlyToKindsThatTakeIt) {
  for (const std::string line : {"forgetting = 0.9", "min_epoch = 4", "max_epoch = 4"}) {
    for (const std::string kind : {"kind = 'nominal'\n", "kind = 'fce'\n"}) {
      ExpectOneEach({{"kind", kind + line, R"(It belongs to "pooled_fce", "ce")"}});
    }
  }
  ExpectOneEach({{"kind", "kind = 'ce'\ngrowth = 2\npool = false\nforgetting = 0.9",
                  "uses its last epoch alone"}});
}

TEST(Sweeps, ListsGiveTheirProductInTheOrderOfTheFile) {
  const Study study = Read("kind",
                           "kind = 'ce'\nridge = [0.5, 1e-5]\nwarmup.steps = [8, 32]\nfirst_epoch "
                           "= 4\n[[policy]]\nkind = 'fce'");
  EXPECT_THAT(
      study::NamesOf(study.policies),
      ElementsAre("ce (ridge=0.5, warmup_steps=8)", "ce (ridge=0.5, warmup_steps=32)",
                  "ce (ridge=1e-05, warmup_steps=8)", "ce (ridge=1e-05, warmup_steps=32)", "fce"));
  const Policy& policy = study.policies[2];
  EXPECT_THAT(policy.swept, ElementsAre(Pair("ridge", 1e-5), Pair("warmup_steps", 8)));
  EXPECT_EQ(policy.ridge, 1e-5);
  EXPECT_EQ(policy.warmup.value().steps, 8);
  EXPECT_EQ(policy.first_epoch, 4);
  EXPECT_EQ(policy.base_name, "ce");
  EXPECT_EQ(study.policies.at(4).table, 1U);
  const Study again = Check(study).study;
  EXPECT_EQ(study::NamesOf(again.policies), study::NamesOf(study.policies));
  EXPECT_EQ(again.policies[2].base_name, "ce");
}

TEST(Sweeps, AGainIsNotOne) {
  EXPECT_EQ(Read("kind", "kind = 'ce'\nwarmup.gain = [0.1, 0.2]").policies.size(), 1);
}

TEST(Sweeps, ABadListIsOneError) {
  const std::string ten = " = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]\n";
  const std::string full =
      "kind = 'ce'\nridge" + ten + "growth" + ten + "rho_max" + ten + "first_epoch" + ten;
  EXPECT_EQ(Read("kind", full).policies.size(), 10000);
  ExpectOneEach({
      {"kind", full + "exploration_std = [1, 2]", "policy[0] makes 20000 policies"},
      {"kind", "kind = 'ce'\nridge = [1, -1, -2]\ngrowth = [2, 3]",
       "s.toml:24:1: policy[0].ridge is -1"},
      {"kind", "kind = 'ce'\nridge = []", "ridge is empty."},
      {"kind", "kind = 'ce'\ngrowth = [2, 'linear']", "must hold only numbers"},
      {"kind", "kind = 'ce'\nfirst_epoch = [1, 1.5]", "is 1.5, but must be a whole number"},
      {"kind", "kind = 'ce'\nridge = [1, 1.0]", "policy[0].ridge repeats the value 1."},
      {"kind", "kind = 'ce'\npool = [true, false]", "must be true or false"},
      {"kind", "kind = 'ce'\nscale = [1, 2]", "is not a key of kind"},
  });
}

TEST(CustomPolicies, AFileNamesThemAndAProgramSuppliesTheirCode) {
  const std::string text =
      Sample({{"kind", "kind = 'custom'\noptions = { tau = [1, 2], b = -3 }"}});
  const Study study = ParseStudy(text, "s.toml");
  ASSERT_EQ(study.policies.size(), 2);
  EXPECT_THAT(study.policies[1].options,
              ElementsAre(Pair("b", OptionValue(-3.0)), Pair("tau", OptionValue(2.0))));
  EXPECT_THAT(RefusalOf([&] { Check(study); }),
              ElementsAre(HasSubstr("policy[0].custom must hold the policy's code")));

  Study supplied;
  supplied.policies.emplace_back().step_policy = [](const Batch& /*batch*/) { return nullptr; };
  const auto parse = [&](const std::string& toml) {
    return ParseCheckedStudy(toml, "", Needs::kEverything, supplied);
  };
  EXPECT_TRUE(parse(text).study.policies[1].step_policy);
  for (const char* line : {"first_epoch = 4", "growth = 2", "min_epoch = 2"}) {
    EXPECT_THAT(RefusalOf([&] { parse(text + line); }), ElementsAre(HasSubstr("has no epochs")));
  }
  supplied.policies[0].epoch_policy = [](const Batch& /*batch*/) { return nullptr; };
  EXPECT_THAT(RefusalOf([&] { parse(text); }), ElementsAre(HasSubstr("set just one of")));
  ExpectOneEach({{"kind", "kind = 'custom'\noptions.a = 'x'", "options.a is the text \"x\""},
                 {"kind", "kind = 'custom'\noptions = 1", "must be a table"}});
}

}  // namespace
}  // namespace regretta
