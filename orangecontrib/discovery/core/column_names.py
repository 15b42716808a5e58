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
    "medic diagnos symptom event activity what. "
    "товар наименован продукт proizvod artik izdel produkt towar"
)
QUANTITY = stems("quantit qty count. units. pieces. колич кол. količ kolic ilość ilosc liczba")
TIME = stems(
    "time date day. week. month. year. when. position step. дат врем datum vrijeme czas čas. data."
)
_IDS = stems(
    "user item customer receipt invoice transaction basket patient subject session tid "
    "userid itemid movieid productid customerid orderid patientid"
)
_ID_ENDINGS = stems("id uid zip postcode isbn sku ean barcode code phone")


def names_an_id(name: str) -> bool:
    """Tell whether a column with this name holds ids.

    >>> [names_an_id(name) for name in ("userId", "Invoice No.", "valid", "No. of kids", "FeNO")]
    [True, True, False, False, False]
    """
    words = words_of(name)
    numbered = len(words) > 1 and words[-1] in ("no", "nr") and "yes" not in words
    numbered &= name.isupper() or not name.endswith("NO")  # nitric oxide
    is_coded = words[-1] in _ID_ENDINGS or words[0] in ("id", "icd")
    return numbered or is_coded or " ".join(words) in _IDS
