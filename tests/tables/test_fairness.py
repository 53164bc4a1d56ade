import pytest

from rollseal.receipts import fairness
from rollseal.receipts.fairness import Tally, chi_square_tail


def judged(sides, throws, seed="fair"):
    tally = Tally()
    tally.count(seed, [sides] * throws)
    [verdict] = tally.fairness()
    assert (verdict.sides, verdict.throws) == (sides, throws)
    return verdict.p_value


@pytest.fixture
def p_value_of(monkeypatch):
    def p_value_of(sides, faces):
        class Loaded:
            def __init__(self, seed):
                self.faces = lambda sides: iter(faces)

        monkeypatch.setattr(fairness, "Stream", Loaded)
        return judged(sides, len(faces))

    return p_value_of


@pytest.mark.parametrize(
    ("freedom", "critical_values"),
    [
        (1, {0.05: 3.841, 0.01: 6.635, 0.001: 10.828}),
        (2, {0.95: 0.1026, 0.05: 5.991, 0.001: 13.816}),
        (3, {0.95: 0.352, 0.05: 7.815, 0.001: 16.266}),
        (5, {0.95: 1.145, 0.05: 11.070, 0.01: 15.086, 0.001: 20.515}),
        (10, {0.95: 3.940, 0.05: 18.307, 0.001: 29.588}),
        (19, {0.95: 10.117, 0.05: 30.144, 0.001: 43.820}),
        (99, {0.95: 77.046, 0.05: 123.225, 0.001: 148.230}),
    ],
)
def test_the_tail_matches_the_printed_tables(freedom, critical_values):
    for chance, statistic in critical_values.items():
        assert chi_square_tail(statistic, freedom) == pytest.approx(chance, rel=1e-3)


def test_the_tail_holds_at_its_ends():
    assert chi_square_tail(0, 5) == 1
    assert chi_square_tail(1e9, 99) == 0


def test_a_worked_d6(p_value_of):
    # Off by -5, -2, -1, -2, 0 and 10 from ten each: the statistic is 13.4.
    faces = [face for face, count in enumerate([5, 8, 9, 8, 10, 20], 1) for _ in range(count)]
    assert p_value_of(6, faces) == pytest.approx(0.0199, abs=1e-4)


@pytest.mark.parametrize("sides", [2, 6, 100, 101, 199, 1000, 1234])
def test_perfectly_even_faces_are_perfectly_fair(p_value_of, sides):
    assert p_value_of(sides, list(range(1, sides + 1)) * 6) == pytest.approx(1)


@pytest.mark.parametrize("sides", [6, 20, 1000, 2**32])
def test_a_die_that_favours_its_top_face_is_caught(p_value_of, sides):
    even = [1 + throw * sides // 3000 for throw in range(3000)]
    assert p_value_of(sides, even + [sides] * 150) < 0.001


@pytest.mark.parametrize(("sides", "least"), [(6, 30), (20, 100), (100, 500), (199, 995)])
def test_a_die_is_judged_once_five_throws_are_expected_everywhere(sides, least):
    assert judged(sides, least - 1) is None
    assert judged(sides, least) is not None


def test_a_die_of_one_side_is_not_judged():
    assert judged(1, 100) is None


@pytest.mark.parametrize("sides", [6, 150])
def test_fair_dice_give_evenly_spread_p_values(sides):
    p_values = sorted(judged(sides, 800, f"seed {number}") for number in range(200))
    # The Kolmogorov-Smirnov bound for 200 values at the 1% level.
    assert max(abs(p - (rank + 0.5) / 200) for rank, p in enumerate(p_values)) < 0.115
