// The member of a family that is nearest to a given plant.
#pragma once

#include <span>

#include "engine/model/family.h"

namespace regretta {

struct PlantFit {
  Vector theta;         // of least norm, if parameters are redundant
  double distance = 0;  // ‖[A B] − [A_θ B_θ]‖_F, and exactly 0 if that is only round-off
};

// By least squares on the entries of A and B.
[[nodiscard]] PlantFit FitPlant(const Family& family, const Plant& plant);
[[nodiscard]] std::vector<PlantFit> FitPlants(const Family& family, std::span<const Plant> plants);

}  // namespace regretta
