from random import Random

from episodes import Sentence, Span
from episodes.ontology import Ontology
from episodes.sampling.neighbours import NeighbourSampler, nearest

VERBS = {"Attack": "raid", "Threat": "menace", "Cook": "boil", "Bake": "roast", "Sleep": "doze"}
TYPES = Ontology(
    {"Attack": "harm", "Threat": "coming harm", "Cook": "food", "Bake": "oven food", "Sleep": ""}
)


def corpus(*more):
    return [
        Sentence((verb, str(number), *more[: number % 2]), (Span(0, 1, name),))
        for name, verb in VERBS.items()
        for number in range(40)
    ]


def test_a_rare_feature_counts_for_more_than_a_common_one():
    features = {"a": {"x", "rare"}, "b": {"x"}, "c": {"rare", "y"}, "d": {"x", "y"}, "e": {"z"}}
    found = nearest(features, 1)
    assert (found["a"], found["e"]) == (["c"], [])


def test_a_type_meets_its_neighbour_as_a_negative_most_of_all():
    sampler = NeighbourSampler(corpus(), TYPES, partly=False)
    drawn = (sampler.draw(Random(seed), 1, 0, 10, True) for seed in range(100))
    others = [
        s.words[0] for one in drawn if one.types == ("Attack",) for s in one.query if not s.spans
    ]
    assert others.count("menace") > len(others) / 2


def test_an_unlabelled_trigger_of_a_partly_labelled_corpus_is_never_shown_as_none():
    def shown(partly):
        sampler = NeighbourSampler(corpus("Raid"), TYPES, partly)
        drawn = (sampler.draw(Random(seed), 2, 5, 5, True) for seed in range(30))
        sentences = (
            s for one in drawn if "Attack" in one.types for s in (*one.support, *one.query)
        )
        return sum("Raid" in one.words for one in sentences)

    assert shown(True) == 0 < shown(False)
