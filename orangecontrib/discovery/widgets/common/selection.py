"""The two outputs of a selection: the selected rows, and all rows with a flag."""

import numpy as np
from Orange.data import Table
from Orange.widgets.utils.annotated_data import ANNOTATED_DATA_SIGNAL_NAME, create_annotated_table
from Orange.widgets.widget import Output, OWWidget

Selection = tuple[Table | None, Table | None]


def selected_data_output() -> Output:
    """Return the signal to declare as `Outputs.selected_data`."""
    return Output("Selected Data", Table, default=True)


def annotated_data_output() -> Output:
    """Return the signal to declare as `Outputs.annotated_data`."""
    return Output(ANNOTATED_DATA_SIGNAL_NAME, Table)


def select_rows(data: Table, mask: np.ndarray, extended: Table | None = None) -> Selection:
    """Return both tables; call this in a task. `extended` is `data` with further columns."""
    rows = np.flatnonzero(mask)
    flagged = create_annotated_table(data if extended is None else extended, rows)
    return data[rows] if len(rows) else None, flagged


def send_selection(widget: OWWidget, selection: Selection = (None, None)) -> None:
    """Send both tables, or clear both outputs."""
    widget.Outputs.selected_data.send(selection[0])
    widget.Outputs.annotated_data.send(selection[1])
