"""Keeping users' text as text in the bar at the bottom of a widget."""

from html import escape

from AnyQt.QtCore import Qt
from orangewidget.utils.messagewidget import Message, MessagesWidget


def keep_summary_plain(bar: MessagesWidget) -> None:
    """Escape the summary of several messages, in which Orange takes the first for markup."""
    summarize = bar.summarize

    def summarize_escaped() -> Message:
        summary = summarize()
        is_markup = summary.textFormat == Qt.RichText
        return summary._replace(text=escape(summary.text, quote=False)) if is_markup else summary

    bar.summarize = summarize_escaped
