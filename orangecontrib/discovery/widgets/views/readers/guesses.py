"""The controls that show each guess about a file, and let the user replace it."""

from collections.abc import Mapping, Sequence
from typing import Any

from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QColor, QPalette
from AnyQt.QtWidgets import QComboBox, QFormLayout, QGroupBox, QLineEdit, QSpinBox, QWidget

from ....core.basket_reading import LAYOUTS
from ...common.columns import narrow_combo

_ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "gb18030": "Chinese (GB18030)",
    "big5": "Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
    "iso8859-2": "Central European (ISO 8859-2)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "mac-roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "cp852": "Central European (DOS)",
    "cp866": "Cyrillic (DOS)",
}
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Spaces"}
_SEPARATORS |= {"  ": "Two or more spaces", "|": "Bar |", "::": "Two colons ::", ":": "Colon"}
_SEPARATORS |= {"": "None"}

#: For each option: its label, what it means, and its choices if it has a list of them.
_CONTROLS: dict[str, tuple[str, str, Mapping[Any, str] | None]] = {
    "kind": (
        "Kind",
        "A table has a column per attribute, a basket is a set of items, and a text is prose.",
        {"table": "Table", "baskets": "Baskets", "texts": "Texts"},
    ),
    "layout": ("Layout", "How the table holds the baskets.", LAYOUTS),
    "basket": ("Basket column", "Rows with the same value here make one basket.", {}),
    "item": ("Item column", "The column that names the items.", {}),
    "sheet": ("Sheet", "The sheet of the workbook to read.", {}),
    "encoding": ("Encoding", "Change it if letters with accents look wrong.", _ENCODINGS),
    "separator": ("Separator", "What stands between the cells of a row.", _SEPARATORS),
    "header": (
        "Header",
        "Whether the table starts with the columns' names.",
        {1: "Names", 2: "Names, then units", 0: "None"},
    ),
    "skip_top": ("Skip at the top", "The rows above the table, such as a title.", None),
    "skip_bottom": ("Skip at the end", "The filled rows below the table, such as totals.", None),
    "decimal": (
        "Decimal mark",
        "With a point, 1.700 is 1.7. With a comma, it is 1700.",
        {".": "Point: 1,234.5", ",": "Comma: 1.234,5"},
    ),
    "day_first": (
        "Order of dates",
        "Whether 03/04/2020 is in April or in March.",
        {True: "Day first", False: "Month first"},
    ),
    "unknown": (
        "Unknown marks",
        "To replace the usual marks of an unknown value, list yours between spaces, as in: ? -99",
        None,
    ),
}
_SHOWN_IF_USED = ("layout", "basket", "item", "sheet")


def _worded(option: str, value: Any) -> str:
    if option == "unknown":
        return " ".join(value) or "none"
    if option == "header" and value == 3:
        return "Orange's three rows"
    return (_CONTROLS[option][2] or {}).get(value, str(value))


def described(taken: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Return the label and the value, in words, of each option that a reading took."""
    return [(c[0], _worded(name, taken[name])) for name, c in _CONTROLS.items() if name in taken]


class Guesses(QGroupBox):
    """`editors` has a control for each option. Its first entry, or no entry, is the guess."""

    #: The user set an option to a value, or to None to have it guessed.
    chosen = Signal(str, object)

    def __init__(self) -> None:
        super().__init__("Reading")
        form = QFormLayout(self)
        form.setFieldGrowthPolicy(QFormLayout.AllNonFixedFieldsGrow)
        self.editors = {name: self._editor(name) for name in _CONTROLS}
        for name, editor in self.editors.items():
            editor.setToolTip(_CONTROLS[name][1])
            form.addRow(_CONTROLS[name][0], editor)

    def _editor(self, name: str) -> QWidget:
        if name == "unknown":
            line, palette = QLineEdit(), QPalette()
            # Orange's dark palettes leave this colour black.
            palette.setColor(QPalette.PlaceholderText, QColor(140, 140, 140))
            line.setPalette(palette)

            def finished() -> None:
                if line.isModified():
                    line.setModified(False)
                    self.chosen.emit(name, line.text().split() or None)

            line.editingFinished.connect(finished)
            return line
        if _CONTROLS[name][2] is None:
            spin = QSpinBox(minimum=-1, maximum=900, keyboardTracking=False)
            spin.valueChanged.connect(lambda n: self.chosen.emit(name, None if n < 0 else n))
            return spin
        combo = narrow_combo(20)
        combo.view().setMinimumWidth(260)
        combo.activated.connect(lambda index: self.chosen.emit(name, combo.itemData(index)))
        return combo

    def show_reading(
        self,
        chosen: Mapping[str, Any],
        taken: Mapping[str, Any] | None,
        names: Mapping[str, Sequence[str]],
    ) -> None:
        """Show the choices and the guesses. `names` has the sheets or columns to choose from."""
        for name, editor in self.editors.items():
            value = chosen.get(name)
            guess = "Guess"
            if value is None and taken is not None:
                guess = f"{_worded(name, taken[name])} (guessed)" if name in taken else "Not needed"
            enabled = taken is None or name in taken or value is not None
            for part in (editor, self.layout().labelForField(editor)):
                part.setEnabled(enabled)
                if name in _SHOWN_IF_USED and (
                    taken is not None or value is not None or not chosen
                ):
                    part.setVisible(name in (taken or ()) or value is not None)
            editor.blockSignals(True)
            if isinstance(editor, QComboBox):
                choices = {None: guess, **(_CONTROLS[name][2] or {n: n for n in names[name]})}
                choices.setdefault(value, str(value))
                editor.clear()
                for choice, label in choices.items():
                    editor.addItem(label, choice)
                editor.setCurrentIndex(list(choices).index(value))
            elif isinstance(editor, QSpinBox):
                editor.setSpecialValueText(guess)
                editor.setValue(-1 if value is None else value)
            elif not editor.isModified():
                editor.setPlaceholderText(guess)
                editor.setText(" ".join(value or ()))
            editor.blockSignals(False)
