"""What a column's name suggests, in the languages of the courses."""

import re
from collections.abc import Sequence

from Orange.data import Variable

_WORD = re.compile(r"[^\W\d_]+|\d+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")


def words_of(name: str) -> list[str]:
    """Return the words of a name in lower case, or one empty word."""
    return _WORD.findall(_CAMEL.sub(" ", name).casefold()) or [""]


def suggests(variable: Variable, stems: Sequence[str]) -> bool:
    """Tell if a word of the name begins with a stem. A stem that ends in "." is a whole word.

    >>> suggests(Variable("InvoiceNo"), ["no."]), suggests(Variable("notes"), ["no."])
    (True, False)
    """
    return any(f"{word}.".startswith(tuple(stems)) for word in words_of(variable.name))


def stems(text: str) -> list[str]:
    """Return the stems written in a text, separated by spaces."""
    return text.split()


IDENTIFIER = stems("id. no. nr. code. number. key. sku номер код broj šifra numer številka")
RECEIPT = stems(
    "receipt invoice order. orderid transaction trans. tid. basket cart. bill. ticket "
    "чек заказ транзакц корзин račun racun košar transakc paragon zamówien koszyk naročil"
)
PERSON = stems(
    "customer client member user session visit patient student person sequence who. "
    "клиент покупател пользовател пациент kupac kupec korisnik uporabnik klient pacijent pacjent"
)
ITEM = stems(
    "item product article goods description stock sku movie film book. title artist page. drug "
    "diagnos symptom event what. товар наименован продукт proizvod artik izdel produkt towar"
)
QUANTITY = stems("quantit qty count. units. pieces. колич кол. količ kolic ilość ilosc liczba")
TIME = stems(
    "time date day. week. month. year. when. position step. дат врем datum vrijeme czas čas. data."
)
