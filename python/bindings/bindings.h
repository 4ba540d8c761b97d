// The compiled module regretta._core. Each file binds one part of it, and python/regretta/_core.pyi
// states the types. Only the package itself calls it.
#pragma once

#include <pybind11/functional.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <thread>

#include "engine/stats/dataset.h"
#include "engine/study/read.h"

namespace regretta::python {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

// Use this even for one axis. Under NumPy 2, the constructor that takes a count gives the array a
// stride of 0 before pybind11 2.12.
template <class T = double>
Array<T> NewArray(std::vector<py::ssize_t> shape) {
  return Array<T>(std::move(shape));
}

// While Python exits, it ends a daemon thread that asks for the GIL by unwinding its stack, which
// aborts the process from a destructor. Such a thread sleeps instead, as it does from Python 3.14.
inline void RetakeGil(PyThreadState* thread) {
  try {
    PyEval_RestoreThread(thread);
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

auto WithoutGil(auto work) {
  const std::unique_ptr<PyThreadState, decltype(&RetakeGil)> release(PyEval_SaveThread(),
                                                                     RetakeGil);
  return work();
}

// A study for one run or trace, which one Python thread waits for and another may stop.
struct BoundStudy {
  CheckedStudy checked;
  py::dict factories;  // by the index of their [[policy]] tables
  std::atomic<bool> stopped = false;
  std::vector<unsigned long> policy_threads;  // those inside a policy; the GIL guards the list
};

// Makes `policy` run the drivers of a regretta._drivers.DriverFactory, which the study keeps alive.
void AttachFactory(const py::handle& factory, BoundStudy& study, Policy& policy);

// Returns an xarray.Dataset.
py::object ToXarray(Dataset dataset);

void BindLqr(py::module_& module);
void BindResults(py::module_& module);
void BindStudies(py::module_& module);

}  // namespace regretta::python
