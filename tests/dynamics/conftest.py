import pytest

from logic2neuron.dynamics.integrators import routes


@pytest.fixture
def on_kernels(monkeypatch):
    """on_kernels(function, ...) calls it as if no job were small."""

    def call(function, *arguments, **keywords):
        with monkeypatch.context() as patch:
            patch.setattr(routes, "UNCOMPILED_WORK", -1)
            return function(*arguments, **keywords)

    return call


@pytest.fixture(params=["by size", "kernels"])
def each_route(request, monkeypatch):
    """The networks of tests are small, and would otherwise never reach a kernel."""
    if request.param == "kernels":
        monkeypatch.setattr(routes, "UNCOMPILED_WORK", -1)
