"""Random notations that use every kind of node and modifier, in each dialect."""

from rollseal.dice.notation import parse
from rollseal.errors import InvalidRequestError

# N is a number of dice, and F a face.
_MODIFIERS = {
    "roll20": "khN klN dhN dlN roF ro<F rF r>F ! !>F !! !p >F <F >FfF >Ff<F >[[d3]]",
    "foundry": "khN klN dhN dlN rF rN<F rN>=F rrF x xo xo<F xN>=F minF maxF cs>=F cf<F csF df<F "
    "df sf<F even odd msF adv",
    "avrae": "khN klN phN plN kF k>F p<F roF ro<F rolN rohN rrF eF raF rahN ralN miF maF",
    "rpg-dice-roller": "khN klN dhN dlN ro=F r=F r>F ! !>F !! !p !!p minF maxF u uo u=F uo>F >F "
    ">Ff=F",
}
# T is a throw, M a modifier of a group, and E any of these shapes.
_COMMON = "T|T|T|T|T|T|E+E|E-E|E*E|(E)/T|E+F"
_SHAPES = {
    "roll20": "{E,E}M|{E,E,E}MM|{T+T}M|{T+T+F}MM|{T-T}M|{T*T-T}M|floor(E/2)|abs(E-F)|(E)%T",
    "foundry": "{E,E}M|{E,E,E}MM|max(E,E)|min(E,E,F)|round(E/3)|sqrt(T)|sign(E-F)",
    "avrae": "(E,E)M|(E,E,E)MM|(T)M|(E>E)|(E==F)|(E)//T|(E)%T",
    "rpg-dice-roller": "{E,E}M|{E,E,E}MM|{T+T}M|{T-T}M|max(E,E)|(T)^2|log(T)|ceil(E/2)",
}
_GROUP_MODIFIERS = {
    "roll20": "khN klN dhN dlN >F",
    "foundry": "khN klN dhN dlN cs>=F",
    "avrae": "khN klN phN plN k>F p<F",
    "rpg-dice-roller": "khN klN dhN dlN >F",
}
_SPECIAL_DICE = {"roll20": ["F"], "foundry": ["F", "c"], "avrae": [], "rpg-dice-roller": ["F.1"]}


def generated(chance, dialect, counts, sides, numbers=(1, 1, 2, 3), faces=(1, 2, 3), depth=1):
    """Yields each notation that can be rolled, with its expression, without end."""

    def filled(pattern, depth=0):
        parts = {
            "N": lambda: chance.choice(numbers),
            "F": lambda: chance.choice(faces),
            "M": lambda: one_of(_GROUP_MODIFIERS),
            "T": throw,
            "E": lambda: shape(depth - 1) if depth else throw(),
        }
        return "".join(str(parts[each]()) if each in parts else each for each in pattern)

    def one_of(modifiers):
        return filled(chance.choice(modifiers[dialect].split()))

    def throw():
        count = chance.choice(counts)
        die = chance.choice([*sides, *sides, *_SPECIAL_DICE[dialect]])
        modifiers = [one_of(_MODIFIERS) for _ in range(chance.choice((0, 1, 1, 2, 2, 3, 4)))]
        return f"{count}d{die}{''.join(modifiers)}"

    def shape(depth):
        return filled(chance.choice(f"{_COMMON}|{_SHAPES[dialect]}".split("|")), depth)

    while True:
        notation = shape(depth - 1)
        try:
            yield notation, parse(notation, dialect)
        except InvalidRequestError:
            continue
