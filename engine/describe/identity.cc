#include "engine/describe/identity.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "engine/describe/policy_settings.h"
#include "kernels/noise/seed.h"

// The structured bindings in this file name every field of a table, so a new key does not compile
// until it has been given its place here.
namespace regretta {
namespace {

// An ordered object copies all of its values whenever it outgrows its room.
Json ObjectWithRoom() {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(16);
  return object;
}

// [row, column, value] for each entry that is not zero.
Json Entries(const Matrix& X) {
  Json entries = Json::array();
  for (Eigen::Index i = 0; i < X.rows(); ++i) {
    for (Eigen::Index j = 0; j < X.cols(); ++j) {
      if (X(i, j) != 0) entries.push_back(Json::array({i, j, X(i, j)}));
    }
  }
  return entries;
}

std::uint64_t DigestOf(const Stacked& stack) {
  const std::span<const double> entries = stack.entries();
  return Digest({reinterpret_cast<const char*>(entries.data()), entries.size_bytes()}) +
         stack.count();
}

Json SystemJson(const Plan& plan) {
  const auto& [family, parameter_names, x0, rank_tolerance, gain, has_model, deviations] =
      plan.study.system;
  const auto& [nominal, parameters, Q, R, unknown] = family;
  Json json = ObjectWithRoom();
  json["A"] = JsonRows(nominal.A);
  json["B"] = JsonRows(nominal.B);
  json["Q"] = JsonRows(Q);
  json["R"] = JsonRows(R);
  json["x0"] = JsonList(x0);
  json["rank_tolerance"] = plan.nominal.structure.tolerance;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    Json& parameter = json["parameter"].emplace_back(ObjectWithRoom());
    parameter["name"] = parameter_names[i];
    parameter["A"] = Entries(parameters[i].A);
    parameter["B"] = Entries(parameters[i].B);
  }
  if (unknown != Unknown::kListed) {
    json["unknown"] = unknown == Unknown::kAB ? "AB" : unknown == Unknown::kA ? "A" : "B";
  }
  if (gain) json["gain"] = JsonRows(*gain);
  if (!has_model) json["has_model"] = false;
  if (deviations.size() > 0) json["uncertainty"] = JsonList(deviations);
  return json;
}

Json NoiseJson(const Plan& plan) {
  const auto& [law, W, degrees, samples, recordings] = plan.study.noise;
  Json json{{"law", kernels::NameOf(law)}, {"W", JsonRows(W)}};
  if (law == Law::kStudentT) json["degrees"] = degrees;
  if (law == Law::kRecorded) json["samples_digest"] = DigestOf(plan.recordings);
  return json;
}

Json TruthJson(const Plan& plan) {
  const auto& [directions, radii, decay, plant, A_stack, B_stack, theta_stack, drawn, changes] =
      plan.study.truth;
  Json json = ObjectWithRoom();
  if (plant) {
    json["A"] = JsonRows(plant->A);
    json["B"] = JsonRows(plant->B);
  } else {
    json["decay"] = JsonNumber(decay);
    for (const Vector& direction : plan.grid.directions)
      json["directions"].push_back(JsonList(direction));
    for (const double radius : radii) json["radius"].push_back(JsonNumber(radius));
  }
  if (plan.study.truth.stacked() > 0) {
    json["stack_digests"] = {DigestOf(A_stack), DigestOf(B_stack), DigestOf(theta_stack)};
  }
  if (drawn) json["draw"] = "prior";
  for (const auto& [at, ramp, changed, theta] : changes) {
    json["change"].push_back({{"at", at},
                              {"ramp", ramp},
                              {"A", JsonRows(changed.A)},
                              {"B", JsonRows(changed.B)},
                              {"theta", JsonList(theta)}});
  }
  return json;
}

// The count and the precision are left out, as a run may be extended to others. So are the floor
// and the quantiles, which change no trajectory.
Json SamplingJson(const Sampling& sampling) {
  const auto& [horizons, trajectories, seed, relative_stderr, estimator, leap_after, keeps, floor,
               quantiles] = sampling;
  return {{"horizons", horizons},
          {"seed", seed},
          {"estimator", NameOf(estimator)},
          {"leap_after", leap_after ? Json(*leap_after) : Json()},
          {"keep_trajectories", keeps}};
}

Json PoliciesJson(const Plan& plan) {
  Json policies = Json::array();
  for (std::size_t p = 0; const Policy& policy : plan.study.policies) {
    Json by_radius = Json::array();
    for (std::size_t r = 0; r < plan.grid.radii.size(); ++r)
      by_radius.push_back(PolicyKeys(plan, p, r));
    policies.push_back({{"name", policy.name}, {"kind", policy.kind}, {"by_radius", by_radius}});
    const auto& [digest, unreadable] = policy.fingerprint;
    if (!digest.empty()) policies.back()["fingerprint"] = digest;
    if (!unreadable.empty()) policies.back()["unreadable"] = unreadable;
    ++p;
  }
  return policies;
}

// The order of an object's keys does not matter.
std::optional<std::string> Difference(const Json& a, const Json& b, const std::string& path) {
  if (a.is_array() && b.is_array() && a.size() == b.size()) {
    for (std::size_t i = 0; i < a.size(); ++i) {
      if (a[i] == b[i]) continue;
      if (auto found = Difference(a[i], b[i], fmt::format("{}[{}]", path, i))) return found;
    }
    return std::nullopt;
  }
  if (a.is_object() && b.is_object()) {
    Json either = b;
    either.update(a);
    for (const auto& item : either.items()) {
      const std::string& key = item.key();
      const std::string inner = path.empty() ? key : fmt::format("{}.{}", path, key);
      if (auto found = Difference(a.value(key, Json()), b.value(key, Json()), inner)) return found;
    }
    return std::nullopt;
  }
  if (a == b) return std::nullopt;
  if (a.is_primitive() && b.is_primitive()) {
    return fmt::format("{} ({} against {})", path, a.dump(), b.dump());
  }
  return path.empty() ? "its settings" : path;
}

}  // namespace

std::string SettingsJson(const Plan& plan) {
  Json settings = ObjectWithRoom();
  settings["system"] = SystemJson(plan);
  settings["noise"] = NoiseJson(plan);
  settings["truth"] = TruthJson(plan);
  settings["study"] = SamplingJson(plan.study.sampling);
  settings["policy"] = PoliciesJson(plan);
  settings["stream_version"] = kernels::kStreamVersion;
  return settings.dump();
}

Identity IdentityOf(const std::string& settings) {
  // In format 1 the text has no checksum, and may be damaged.
  Json json = Json::parse(settings, nullptr, /*allow_exceptions=*/false);
  if (!json.contains("policy")) return {settings, {}};
  Identity identity;
  for (const Json& policy : json["policy"]) {
    if (policy.contains("name")) identity.policies[policy["name"]] = policy.dump();
  }
  json.erase("policy");
  identity.study = json.dump();
  return identity;
}

std::optional<std::string> PolicyChange(const Identity& stored, const Identity& asked,
                                        const std::string& name) {
  const auto entry = [&](const Identity& identity) {
    const auto found = identity.policies.find(name);
    return found != identity.policies.end() ? Json::parse(found->second) : Json::object();
  };
  const Json before = entry(stored);
  const Json now = entry(asked);
  if (const std::string what = now.value("unreadable", before.value("unreadable", ""));
      !what.empty()) {
    return fmt::format("depends on {}, so Regretta cannot tell whether it has changed", what);
  }
  if (before.value("fingerprint", "") != now.value("fingerprint", "")) {
    return "differs in its code, or in a value that the code reads";
  }
  const auto difference = Difference(before, now, "");
  if (!difference) return std::nullopt;
  constexpr std::string_view kFirstRadius = "by_radius[0].";
  return "differs in " +
         difference->substr(difference->starts_with(kFirstRadius) ? kFirstRadius.size() : 0);
}

std::optional<std::string> FirstDifference(const std::string& stored, const std::string& asked) {
  if (stored == asked) return std::nullopt;
  return Difference(Json::parse(stored, nullptr, false), Json::parse(asked, nullptr, false), "");
}

std::uint64_t Digest(std::string_view bytes) {
  std::uint64_t digest = bytes.size();
  const auto add = [&](std::size_t at, std::size_t size) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, size);
    digest = (digest ^ word) * 0x9E3779B97F4A7C15;
    digest ^= digest >> 29;  // or two changes of a word's top bit would cancel
  };
  const std::size_t whole = bytes.size() / 8 * 8;
  for (std::size_t at = 0; at < whole; at += 8) add(at, 8);
  if (whole < bytes.size()) add(whole, bytes.size() - whole);
  return digest;
}

}  // namespace regretta
