// The kernel's doubling algorithms on plain doubles, for callers outside the lanes.
//
// Every matrix is row-major, and n×n unless its name says otherwise. Small problems are solved
// kLanes at a time. Each result depends on its own problem alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace regretta::kernels {

// The solution of X = F X F' + W, for a symmetric W that need not be definite.
struct LyapunovProblem {
  const double* F;
  const double* W;
  double* X;
  bool solved = false;  // false unless F is stable; X is then arbitrary
};
void SolveLyapunov(int n, std::span<LyapunovProblem> problems);

// Matrix k of a stack starts at data + k · stride. With a stride of 0, all problems share one.
struct MatrixStack {
  const double* data = nullptr;
  std::ptrdiff_t stride = 0;
};

// The gains u = −Kx that minimize the mean of x'Qx + u'Ru for the plants (A, B), and the
// stabilizing solutions P. Q and R are symmetric, Q is semidefinite and R definite. K and P receive
// one matrix after another. K is all NaN unless it is known to be accurate. P is then only a start
// for a better method, or is NaN too if the doubling broke down.
struct LqrProblems {
  std::ptrdiff_t count = 0;
  int states = 0;
  int inputs = 0;
  MatrixStack A, B, Q, R;
  double* K = nullptr;
  double* P = nullptr;
  bool few = false;  // the caller seldom has enough problems to fill a pack
};
void SolveLqr(const LqrProblems& problems);

// T·J − V*_T = Σ_{h<T} tr((P − P_h) W) − x0'P_T x0, where P_h solves the problem with h steps left
// (40) and P_0 = 0. K and P solve the plants, and the horizons increase. Many cost little more than
// the last alone.
struct OffsetProblems {
  std::ptrdiff_t count = 0;
  int states = 0;
  int inputs = 0;
  MatrixStack A, B, Q, R, W, x0, P, K;
  std::span<const std::int64_t> horizons;
  double* offsets = nullptr;  // by plant and horizon
  bool few = false;           // as in LqrProblems
};
void SolveOffsets(const OffsetProblems& problems);

}  // namespace regretta::kernels
