"""The paper's Figures 1, 2 and 3, as the rows of one image."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from matplotlib.axes import Axes

from ..errors import InputError
from .caption import sampling_of
from .catalog import drawings_of
from .legend import Entries
from .panels import geometry
from .results import Results
from .section import Drawing, Section
from .text import shortened
from .view import View, view_of

_REGIMES = ("logarithmic", "sqrt", "bounded")


def paper_sections(files: Sequence[Results]) -> list[Section]:
    """Tells the three studies apart by their regimes, so they may come in any order."""
    by_regime = {file.attribute("regime"): file for file in files}
    if len(files) != len(_REGIMES) or set(by_regime) != set(_REGIMES):
        raise InputError("--paper needs three files, one of each regime: the results of "
                         "identifiable.toml, harmful.toml and harmless.toml in configs/paper.")
    identifiable, harmful, harmless = (by_regime[regime] for regime in _REGIMES)
    learning = _first_curve(identifiable, 0)
    sampling = sampling_of(identifiable)
    loss = [_titled(view, panel, family) for view, panel, family in (
        (learning, "log", "Identifiable"),
        (_first_curve(harmful, 1), "sqrt", "Harmful"),
        (_first_curve(harmless, 1), "log", "Harmless"))]
    errors = drawings_of(learning, ["visible-error", "parameter-error", "gain-error"])
    invisible = [_with_role(harmless, "harmless"), _with_role(harmful, "harmful")]
    gain = [Drawing(partial(geometry.gain_path, parameters=invisible)),
            *drawings_of(learning, ["interaction"]),
            Drawing(partial(geometry.sensitivity,
                            parameters=[*invisible, _with_role(identifiable, "visible")]))]
    return [
        Section("Figure 1. The optimal gain near the nominal plant",
                "From the Riccati equation, with no simulation.", gain),
        Section("Figure 2. The Bellman loss in the three regimes", sampling, loss),
        Section("Figure 3. Errors in the identifiable family",
                f"{learning.curves[0].label}, in the runs of panel d.", errors),
    ]


def _first_curve(results: Results, slot: int) -> View:
    view = view_of(results, first_slot=slot)
    return replace(view, curves=view.curves[:1])


def _titled(view: View, panel: str, family: str) -> Drawing:
    drawing, = drawings_of(view, [panel])

    def draw(axes: Axes) -> Entries | None:
        entries = drawing.draw(axes)
        axes.set_title(f"{family}: {shortened(view.curves[0].label, 16)}")
        return entries

    return Drawing(draw)


def _with_role(results: Results, role: str) -> geometry.Parameter:
    if results.holds("parameter_role"):
        for parameter in geometry.parameters_of(results):
            if parameter.role == role:
                return parameter
    raise InputError(f"{results.name} describes no {role} parameter, which --paper needs.")
