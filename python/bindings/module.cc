#include "engine/store/version.h"
#include "python/bindings/bindings.h"

namespace regretta::python {
namespace {

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature
void Translate(std::exception_ptr exception) {
  try {
    if (exception) std::rethrow_exception(exception);
  } catch (const InputError& error) {
    std::vector<std::string> keys;
    if (const auto* in_study = dynamic_cast<const StudyError*>(&error)) {
      for (const Diagnostic& diagnostic : in_study->diagnostics()) keys.push_back(diagnostic.key);
    }
    const py::object type = py::module_::import("regretta.errors").attr("InputError");
    // A message may quote a path that is not UTF-8.
    const py::object message = py::bytes(error.what()).attr("decode")("utf-8", "replace");
    PyErr_SetObject(type.ptr(), type(message, keys).ptr());
  }
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  // The first array looks NumPy up under a lock, and lets go of the GIL meanwhile. Two threads that
  // did so at once would wait for each other for ever.
  NewArray({0});
  module.attr("__version__") = Version();
  module.attr("FORMAT_VERSION") = kFormatVersion;
  py::register_local_exception_translator(Translate);
  BindStudies(module);
  BindResults(module);
  BindLqr(module);
}

}  // namespace regretta::python
