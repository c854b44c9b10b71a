"""Results as pandas data frames."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from logic2neuron.core.arrays import Bits, Floats
from logic2neuron.core.errors import ToolError

if TYPE_CHECKING:
    from pandas import DataFrame


def data_frame(
    values: Bits | Floats, names: Sequence[str], times: Floats | None = None
) -> DataFrame:
    try:
        import pandas
    except ImportError:
        raise ToolError("a data frame needs pandas: pip install pandas") from None
    index = None if times is None else pandas.Index(times, name="time")
    return pandas.DataFrame(values, index, list(names))
