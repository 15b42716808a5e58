"""What the notes of the pattern tutorials, and the answers in the manual, claim."""

from tests.tutorials.running import tutorial


def rules_of(table, measure="Confidence"):
    return dict(zip(map(tuple, table.metas), table.get_column(measure), strict=True))


def test_apriori():
    with tutorial("apriori") as workflow:
        widget = workflow.widget("Frequent Itemsets")
        levels = widget.apriori.lesson.levels
        assert [(level.n_counted, level.n_frequent) for level in levels] == [(5, 4), (6, 5), (2, 1)]
        assert (levels[2].candidates[1], levels[2].blame[1]) == ((0, 1, 4), (1, 4))
        assert rules_of(workflow.outputs("Association Rules")["Rules"])["butter", "bread"] == 5 / 6
        widget.controls.min_count.setValue(2)
        assert workflow.run(100)
        level = widget.apriori.lesson.levels[2]
        assert level.counts[level.candidates.index((0, 1, 4))] == 1


def test_grocery_rules():
    with tutorial("grocery-rules") as workflow:
        first = workflow.outputs("Frequent Itemsets")["Itemsets"][0]
        assert (first["Itemset"], first["Count"]) == ("whole milk", 2513)
        rules = workflow.outputs("Association Rules")["Rules"]
        assert (rules.get_column("Consequent") == "whole milk").mean() > 0.5
        workflow.widget("Association Rules").controls.confidence.setValue(20)
        assert workflow.run(100)
        lifts = rules_of(workflow.outputs("Association Rules")["Rules"], "Lift")
        assert "whole milk" not in [then for _, then in sorted(lifts, key=lifts.get)[-20:]]
        assert max(lift for (_, then), lift in lifts.items() if then == "whole milk") < 4


def test_sequences():
    with tutorial("sequences") as workflow:
        rules = rules_of(workflow.outputs("Sequential Patterns")["Rules"])
        assert 0.75 < rules["printer", "ink"] < 0.85 and ("ink", "printer") not in rules
        workflow.widget("Sequential Patterns").controls.max_gap.setValue(30)
        assert workflow.run(100)
        rules = rules_of(workflow.outputs("Sequential Patterns")["Rules"])
        assert rules["printer", "paper"] > 0.75 and rules.get(("printer", "ink"), 0) < 0.2
