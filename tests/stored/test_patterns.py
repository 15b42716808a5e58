"""A workflow saved by a released version. It is never regenerated."""

from pathlib import Path

from tests.tutorials.running import finished


def test_workflow_with_filters_and_selections():
    with finished(Path(__file__).with_name("patterns-1.ows")) as workflow:
        itemsets, rules = workflow.outputs("Itemsets"), workflow.outputs("Rules")
        assert itemsets["Itemsets"].get_column("Count").tolist() == [8, 5, 5, 3, 3]
        assert rules["Rules"].get_column("Antecedent").tolist() == ["butter", "milk", "tea"]
        for outputs in (itemsets, rules):
            assert set(outputs["Selected Data"].get_column("receipt")) == {101, 102, 103, 106, 107}
        selected = workflow.outputs("Sequences")["Selected Data"]
        assert len(set(selected.get_column("customer"))) == 134
