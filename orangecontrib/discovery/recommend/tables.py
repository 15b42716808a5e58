"""Results as tables, with the users' and items' labels."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table, Variable
from Orange.data.util import get_unique_names

from .catalog import Catalog

if TYPE_CHECKING:
    from .model import Recommender

#: A column's name, or a variable to copy, and its values. Under a name, objects are texts.
Meta = tuple[str | Variable, np.ndarray]
_MAX_COLORS = 20


def table_of(name: str, features: Mapping[str, np.ndarray], metas: Sequence[Meta]) -> Table:
    """Return a table of numeric features and metas, whose names are made unique."""
    taken, variables = list(features), []
    for column, values in metas:
        taken.append(get_unique_names(taken, getattr(column, "name", column)))
        if isinstance(column, str):
            variables.append(
                (StringVariable if values.dtype == object else ContinuousVariable)(taken[-1])
            )
        else:
            variables.append(column.copy(name=taken[-1]))
    domain = Domain([ContinuousVariable(feature) for feature in features], None, variables)
    x = np.column_stack(list(features.values())).astype(float)
    table = Table.from_numpy(domain, x, metas=np.column_stack([v.astype(object) for _, v in metas]))
    table.name = name
    return table


def item_columns(model: "Recommender", items: np.ndarray) -> list[Meta]:
    """Return these items' ids, and their titles if they have any."""
    labels = model.ratings.items.labels
    columns: list[Meta] = [(model.ratings.names[1], np.array(labels, object)[items])]
    if model.titles != labels:
        columns.append(("Title", np.array(model.titles, object)[items]))
    return columns


def catalog_columns(catalog: Catalog) -> list[Meta]:
    """Return the columns of Items, besides the id and the title, with a value for each item."""
    columns: list[Meta] = []
    for variable in catalog.others:
        values = catalog.table.get_column(variable)[catalog.rows].astype(object)
        values[catalog.rows < 0] = variable.Unknown
        columns.append((variable, values))
    return columns


def with_group_as_target(table: Table) -> Table:
    """Make the first meta with a few categories the target, by which Orange colours its maps."""
    metas = table.domain.metas
    groups = [meta for meta in metas if meta.is_discrete and len(meta.values) <= _MAX_COLORS]
    if not groups:
        return table
    others = [meta for meta in metas if meta is not groups[0]]
    return table.transform(Domain(table.domain.attributes, groups[0], others))
