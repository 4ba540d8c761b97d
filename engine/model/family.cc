#include "engine/model/family.h"

namespace regretta {

Plant Family::Change(const Vector& v) const {
  Plant change{Matrix::Zero(states(), states()), Matrix::Zero(states(), inputs())};
  for (int i = 0; i < dimension(); ++i) {
    if (v[i] == 0) continue;
    change.A += v[i] * parameters[i].A;
    change.B += v[i] * parameters[i].B;
  }
  return change;
}

Plant Family::At(const Vector& theta) const {
  Plant plant = Change(theta);
  plant.A += nominal.A;
  plant.B += nominal.B;
  return plant;
}

}  // namespace regretta
