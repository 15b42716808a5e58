"""Ways to search among subsets. A subset is a row of booleans, and a population a matrix of them.

Each method is a generator. It gets the first population with its fitness, yields the next one,
and is sent that population back with its fitness.
"""

from collections.abc import Callable, Generator, Iterator

import numpy as np
from scipy.special import expit, logit

Rated = tuple[np.ndarray, np.ndarray]
Steps = Generator[np.ndarray, Rated, None]
Method = Callable[[np.ndarray, np.ndarray, np.random.Generator], Steps]

_MAX_DRAWN = 50  # larger subsets are slow to fit, and are reached by growing
_SURE = 0.95  # no feature is ever certain to be kept


def draw(size: int, n_features: int, random: np.random.Generator) -> np.ndarray:
    """Return random subsets, of every size equally often."""
    counts = random.integers(1, min(n_features, _MAX_DRAWN), size, endpoint=True)
    return random.permuted(np.arange(n_features) < counts[:, None], axis=1)


def at_random(population: np.ndarray, _: np.ndarray, random: np.random.Generator) -> Steps:
    """Learn nothing: the mark to beat."""
    while True:
        yield draw(len(population), population.shape[1], random)


def genetic(population: np.ndarray, fitness: np.ndarray, random: np.random.Generator) -> Steps:
    """Winners of tournaments cross over, children mutate, and the fittest of all survive."""
    size, n_features = population.shape
    while True:
        rivals = random.integers(size, size=(2, size, 3))
        winners = np.take_along_axis(rivals, fitness[rivals].argmax(axis=2)[..., None], axis=2)
        mothers, fathers = population[winners[..., 0]]
        children = np.where(random.random(population.shape) < 0.5, mothers, fathers)
        # A child loses about as many features as it gains, however few of them it has.
        counts = children.sum(axis=1, keepdims=True)
        rates = 1 / np.maximum(np.where(children, counts, n_features - counts), 2)
        children, scores = yield children ^ (random.random(population.shape) < rates)
        population, fitness = _fittest((population, fitness), (children, scores), size)


def swarm(position: np.ndarray, fitness: np.ndarray, random: np.random.Generator) -> Steps:
    """Each particle speeds towards its own best subset and the swarm's.

    A velocity is the log odds of having a feature, as in Kennedy and Eberhart's binary swarm.
    """
    own_best, own_fitness = position.copy(), fitness.copy()
    limits = logit(_rare(position)), logit(_SURE)
    velocity = np.where(position, 0.0, limits[0])
    while True:
        for goal in (own_best, own_best[own_fitness.argmax()]):
            velocity += 4 * random.random(position.shape) * (goal.astype(int) - position)
        velocity = velocity.clip(*limits)
        position, fitness = yield random.random(position.shape) < expit(velocity)
        better = fitness > own_fitness
        own_best[better], own_fitness[better] = position[better], fitness[better]


def ants(paths: np.ndarray, fitness: np.ndarray, random: np.random.Generator) -> Steps:
    """Ants take each feature by its pheromone, which evaporates and is laid by the best ants.

    Pheromone stays within bounds, as in the max-min ant system, so no feature is ruled out.
    """
    pheromone = np.full(paths.shape[1], paths.mean())
    n_best = max(2, len(paths) // 5)
    best = _fittest((paths[:0], fitness[:0]), (paths, fitness), n_best)
    deposits = np.arange(n_best, 0, -1) / np.arange(n_best + 1).sum()
    while True:
        pheromone = (0.6 * pheromone + 0.4 * deposits @ best[0]).clip(_rare(paths), _SURE)
        best = _fittest(best, (yield random.random(paths.shape) < pheromone), n_best)


def _rare(population: np.ndarray) -> float:
    """Return the least chance of a feature: enough to try about two new ones in a subset."""
    return min(2 / population.shape[1], 0.1)


def _fittest(old: Rated, new: Rated, size: int) -> Rated:
    subsets, fitness = np.vstack([old[0], new[0]]), np.concatenate([old[1], new[1]])
    best = np.argsort(-fitness, kind="stable")[:size]
    return subsets[best], fitness[best]


METHODS: dict[str, Method] = {"genetic": genetic, "swarm": swarm, "ants": ants}


def generations(
    method: Method,
    rate: Callable[[np.ndarray], float],
    first: np.ndarray,
    random: np.random.Generator,
) -> Iterator[Rated]:
    """Yield each population with its fitness, without end.

    A subset that is empty or was tried before is changed a little, so as not to waste the budget.
    """
    tried: set[bytes] = set()

    def rated(population: np.ndarray) -> Rated:
        population = population.copy()
        for subset in population:
            for _ in range(10):
                if subset.any() and np.packbits(subset).tobytes() not in tried:
                    break
                subset[random.integers(len(subset))] ^= True
            subset[random.integers(len(subset))] |= not subset.any()
            tried.add(np.packbits(subset).tobytes())
        return population, np.array([rate(subset) for subset in population])

    latest = rated(first)
    steps = method(*latest, random)
    yield latest
    population = next(steps)
    while True:
        latest = rated(population)
        yield latest
        population = steps.send(latest)
