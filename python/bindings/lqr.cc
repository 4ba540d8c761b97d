#include "engine/model/assumptions.h"
#include "engine/model/stacks.h"
#include "python/bindings/bindings.h"

// regretta.control has checked the shapes of every argument here.
namespace regretta::python {
namespace {

// The leading axis has the length of the stack, or 1 for a matrix that all plants share.
kernels::MatrixStack StackOf(const Array<double>& M) {
  return {M.data(), M.shape(0) == 1 ? 0 : M.shape(1) * M.shape(2)};
}

py::tuple Regulators(py::ssize_t count, const Array<double>& A, const Array<double>& B,
                     const Array<double>& Q, const Array<double>& R) {
  const py::ssize_t nx = B.shape(1);
  const py::ssize_t nu = B.shape(2);
  Array<double> K = NewArray({count, nu, nx});
  Array<double> P = NewArray({count, nx, nx});
  const kernels::LqrProblems problems{.count = count,
                                      .states = static_cast<int>(nx),
                                      .inputs = static_cast<int>(nu),
                                      .A = StackOf(A),
                                      .B = StackOf(B),
                                      .Q = StackOf(Q),
                                      .R = StackOf(R),
                                      .K = K.mutable_data(),
                                      .P = P.mutable_data()};
  WithoutGil([&] { SolveLqrStack(problems); });
  return py::make_tuple(K, P);
}

Array<double> Costs(py::ssize_t count, const Array<double>& A, const Array<double>& B,
                    const Array<double>& K, const Array<double>& Q, const Array<double>& R,
                    const Array<double>& W) {
  Array<double> costs = NewArray({count});
  const CostProblems problems{.count = count,
                              .states = static_cast<int>(B.shape(1)),
                              .inputs = static_cast<int>(B.shape(2)),
                              .A = StackOf(A),
                              .B = StackOf(B),
                              .K = StackOf(K),
                              .Q = StackOf(Q),
                              .R = StackOf(R),
                              .W = StackOf(W)};
  double* const out = costs.mutable_data();
  WithoutGil([&] { AverageCosts(problems, out); });
  return costs;
}

Array<double> Covariances(py::ssize_t count, const Array<double>& F, const Array<double>& W) {
  const py::ssize_t nx = F.shape(1);
  Array<double> X = NewArray({count, nx, nx});
  double* const out = X.mutable_data();
  WithoutGil([&] { SolveLyapunovStack(count, static_cast<int>(nx), StackOf(F), StackOf(W), out); });
  return X;
}

// A stack of symmetric matrices, each without its negative round-off, or NaN if it has more.
Array<double> Semidefinite(const Array<double>& stack) {
  const py::ssize_t n = stack.shape(1);
  Array<double> mended = NewArray({stack.shape(0), n, n});
  for (py::ssize_t k = 0; k < stack.shape(0); ++k) {
    Matrix X = Matrix::Map(stack.data(k), n, n);
    if (!MakeSemidefinite(X)) X.setConstant(NAN);
    Matrix::Map(mended.mutable_data(k), n, n) = X;
  }
  return mended;
}

}  // namespace

void BindLqr(py::module_& module) {
  module.def("lqr", Regulators);
  module.def("semidefinite", Semidefinite);
  module.def("cost", Costs);
  module.def("lyapunov", Covariances);
}

}  // namespace regretta::python
