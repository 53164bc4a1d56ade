"""Functions whose values are not fractions, to 20 significant digits.

They use `decimal`, whose results are specified, because those of `math` vary with the platform.
"""

from collections.abc import Callable
from decimal import Context, Decimal, localcontext
from fractions import Fraction

from rollseal.dice.tree import Number

# The spare digits make exact answers come out exact: 8 ** (1/3) is 2.
_WORKING = Context(prec=50, rounding="ROUND_HALF_EVEN", Emin=-60, Emax=60)
_ANSWER = Context(prec=20, rounding="ROUND_HALF_EVEN", Emin=-60, Emax=60)
_TWO_PI = Decimal("6.283185307179586476925286766559005768394338798750212")
_SERIES_TERMS = 32
_EXACT_POWER_BITS = 512


def _rounded(function: Callable[..., Decimal]) -> Callable[..., Number]:
    def on_numbers(*numbers: Number) -> Number:
        with localcontext(_WORKING):
            value = function(*(Decimal(each.numerator) / each.denominator for each in numbers))
        if not value.is_finite():
            raise ArithmeticError
        with localcontext(_ANSWER):
            return Fraction(+value)

    return on_numbers


def _series(angle: Decimal, first_power: int) -> Decimal:
    """Taylor's series: of the cosine from power 0, of the sine from power 1."""
    angle = angle.remainder_near(_TWO_PI)
    total = term = angle if first_power else Decimal(1)
    for exponent in range(first_power + 2, 2 * _SERIES_TERMS, 2):
        term *= -angle * angle / (exponent * (exponent - 1))
        total += term
    return total


sqrt = _rounded(Decimal.sqrt)
cbrt = _rounded(lambda x: (abs(x) ** (Decimal(1) / 3)).copy_sign(x))
exp = _rounded(Decimal.exp)
log = _rounded(Decimal.ln)
log2 = _rounded(lambda x: x.ln() / Decimal(2).ln())
log10 = _rounded(Decimal.log10)
sin = _rounded(lambda x: _series(x, 1))
cos = _rounded(lambda x: _series(x, 0))
tan = _rounded(lambda x: _series(x, 1) / _series(x, 0))
_rounded_power = _rounded(pow)


def power(base: Number, exponent: Number) -> Number:
    """Exact for a whole exponent, unless the fraction would run to hundreds of digits."""
    bits = max(base.numerator.bit_length(), base.denominator.bit_length())
    if exponent.denominator == 1 and bits * abs(exponent.numerator) <= _EXACT_POWER_BITS:
        return Fraction(base) ** exponent.numerator
    if base == 0 and exponent < 0:
        raise ZeroDivisionError
    return _rounded_power(base, exponent)
