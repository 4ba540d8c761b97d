// The kernel's doubling algorithms on plain doubles, for callers outside the lanes.
//
// Every matrix is n×n and row-major. Problems are solved kLanes at a time, so a full batch costs no
// more than a single problem. Each result depends on its own problem alone.
#pragma once

#include <span>

namespace regretta::kernels {

// The stabilizing solution of P = Q + A'P(I + GP)⁻¹A, where G = B R⁻¹ B'.
struct RiccatiProblem {
  const double* A;
  const double* G;
  const double* Q;
  double* P;
  bool solved = false;  // false if the doubling broke down or did not settle; P is then arbitrary
};
void SolveRiccati(int n, std::span<RiccatiProblem> problems);

// The solution of X = F X F' + W, for a symmetric W that need not be definite.
struct LyapunovProblem {
  const double* F;
  const double* W;
  double* X;
  bool solved = false;  // false unless F is stable; X is then arbitrary
};
void SolveLyapunov(int n, std::span<LyapunovProblem> problems);

}  // namespace regretta::kernels
