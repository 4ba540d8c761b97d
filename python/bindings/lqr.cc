#include "kernels/algebra/doubling.h"
#include "python/bindings/bindings.h"

namespace regretta::python {
namespace {

// The leading axis has the length of the stack, or 1 for a matrix that all plants share.
kernels::MatrixStack StackOf(const Array<double>& M) {
  return {M.data(), M.shape(0) == 1 ? 0 : M.shape(1) * M.shape(2)};
}

// regretta.lqr has checked the shapes.
py::tuple SolveStack(py::ssize_t count, const Array<double>& A, const Array<double>& B,
                     const Array<double>& Q, const Array<double>& R) {
  const py::ssize_t nx = B.shape(1);
  const py::ssize_t nu = B.shape(2);
  Array<double> K({count, nu, nx});
  Array<double> P({count, nx, nx});
  const kernels::LqrProblems problems{.count = count,
                                      .states = static_cast<int>(nx),
                                      .inputs = static_cast<int>(nu),
                                      .A = StackOf(A),
                                      .B = StackOf(B),
                                      .Q = StackOf(Q),
                                      .R = StackOf(R),
                                      .K = K.mutable_data(),
                                      .P = P.mutable_data()};
  WithoutGil([&] { kernels::SolveLqr(problems); });
  return py::make_tuple(K, P);
}

}  // namespace

void BindLqr(py::module_& module) { module.def("lqr", SolveStack); }

}  // namespace regretta::python
