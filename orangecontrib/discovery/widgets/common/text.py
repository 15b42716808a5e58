"""Showing users' text as text. Qt takes anything that looks like markup for markup."""

from html import escape

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QLabel
from orangewidget.utils.messages import MessageGroup, _BoundMsg
from orangewidget.utils.messagewidget import Message, MessagesWidget


def as_html(text: str) -> str:
    """Return markup that shows exactly this text, for a tooltip or a plot's label."""
    return f"<span>{escape(text).replace(chr(10), '<br/>')}</span>" if text else ""


def plain_label(text: str = "") -> QLabel:
    """Return a wrapping label that never reads its text as markup."""
    label = QLabel(text, wordWrap=True)
    label.setTextFormat(Qt.PlainText)
    return label


class _PlainMessage(_BoundMsg):
    plain = ""

    def __str__(self) -> str:
        return self.plain


def keep_messages_plain(group: MessageGroup) -> None:
    """Escape a group's messages for the node's tooltip only.

    Orange shows `str(message)` as plain text in the widget, but `message.formatted` as HTML on the
    canvas, and they are normally the same string.
    """
    activate = group.activate_msg

    def activate_escaped(message: _BoundMsg, *args: object) -> None:
        if type(message) in (_BoundMsg, _PlainMessage):
            message.__class__ = _PlainMessage
            message.plain, message.formatted = message.formatted, as_html(message.formatted)
        activate(message, *args)

    group.activate_msg = activate_escaped


def keep_summary_plain(bar: MessagesWidget) -> None:
    """Escape the summary of several messages, in which Orange takes the first for markup."""
    summarize = bar.summarize

    def summarize_escaped() -> Message:
        summary = summarize()
        is_markup = summary.textFormat == Qt.RichText
        return summary._replace(text=escape(summary.text, quote=False)) if is_markup else summary

    bar.summarize = summarize_escaped
