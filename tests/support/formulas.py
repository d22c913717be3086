"""Seeded random formulas, their values by NumPy, and plans on the device under test."""

import os

import numpy as np
import scipy.special

import weft

DEVICE = os.environ.get("WEFT_TEST_DEVICE", "cpu")
# Each takes a value of about size 1 to another. `a` and `b` may be complex, `x` and `y` are real.
COMPLEX = ["{a} + {b}", "{a} - {b}", "{a} * {b}", "-{a}", "{a} / (2 + abs({b}))", "conj({a})"]
COMPLEX += ["{a} / (3j + tanh({x}) + cos({y}))", "exp(1j * {x})", "{a} ** 2", "({a} / 2) ** 3"]
COMPLEX += ["where({t}, {a}, {b})", "sqrt(abs({x}) + 1j * {y})", "log(1 + abs({x}) + 1j * {y})"]
COMPLEX += ["(2 + 1j * {x}) ** -2", "(1 + 1j * {x}) ** (sin({y}) + 0.5j)", "{t} * {a}"]
COMPLEX += [f"{f}(sin({{x}}) + 1j * cos({{y}}))" for f in ("sin", "cos", "tan", "sinh", "cosh")]
COMPLEX += [f"{f}(sin({{x}}) + 1j * cos({{y}}))" for f in ("tanh", "exp")]
REAL = ["{x} + {y}", "{x} * {y}", "{x} / (1 + {y} ** 2)", "real({a})", "imag({a})", "abs({a})"]
REAL += ["abs({a}) ** 2", "angle(1 + 1j * {x})", "exp(-{x} ** 2)", "sqrt(1 + abs({x}))"]
REAL += [f"{f}({{x}})" for f in ("sin", "cos", "tanh", "arctan", "erf", "erfc", "sinc")]
REAL += [f"{f}(sin({{x}}) / 2)" for f in ("arcsin", "arccos", "tan", "sinh", "cosh", "expm1")]
REAL += [f"{f}(1 + abs({{x}}))" for f in ("log", "log2", "log10", "log1p")]
REAL += [f"{f}({{x}}, {{y}})" for f in ("minimum", "maximum", "hypot")]
REAL += ["arctan2({x}, 1 + abs({y}))", "(1 + abs({x})) ** sin({y})", "2 ** -cos({x})"]
REAL += [f"{f}({{n}} / 4)" for f in ("floor", "ceil", "round", "sign")]
REAL += ["{n} % 3", "{n} % -3", "{n} // 4"]
# Only whole numbers are compared, so that no rounding decides.
TRUTH = [f"({{n}} {symbol} {{m}})" for symbol in ("<", "<=", ">", ">=", "==", "!=")]
TRUTH += ["({t} & {u})", "({t} | {u})", "(~{t})"]


def random_formula(rng, whole, real, values, depth=4, kind="a"):
    """From names of whole numbers, of real values and of complex ones."""

    class Parts(dict):
        def __missing__(self, key):
            return random_formula(rng, whole, real, values, depth - 1, key)

    if kind in "nm":
        return f"({rng.choice(whole)} - {rng.integers(4)})"
    if kind in "tu":
        return rng.choice(TRUTH if depth > 0 else TRUTH[:6]).format_map(Parts())
    is_real = kind in "xy" or rng.random() < 0.2
    if depth <= 0:
        return rng.choice(
            [*real, "0.75", "pi", f"({rng.choice(whole)} / 8)"] if is_real else [*values, ".5e0j"]
        )
    return "(" + rng.choice(REAL if is_real else COMPLEX).format_map(Parts()) + ")"


def by_numpy(text, **names):
    special = {"erf": scipy.special.erf, "erfc": scipy.special.erfc}
    return eval(text, vars(np) | special, names)


def open_grid(letter, per_axis):
    return {f"{letter}{axis}": part for axis, part in enumerate(np.ix_(*per_axis))}


def on_device(array):
    if DEVICE == "cpu":
        return array
    import cupy

    return cupy.asarray(array)


def on_host(array):
    return array if DEVICE == "cpu" else array.get()


def plan_of(kind, comm, *arguments, **options):
    return kind(comm, *arguments, device=DEVICE, require_device=True, **options)


def own_part(plan, whole):
    local, layout = plan.make_input(), plan.input_layout
    part = whole[..., *layout.box.slices]
    if layout.batched:
        part = part[layout.first_batch :][: layout.batch]
    local[...] = on_device(np.ascontiguousarray(part))
    return local


def run_on_part(plan, whole):
    run = plan.forward if isinstance(plan, weft.Plan) else plan.execute
    result = run(own_part(plan, whole))
    return result if isinstance(plan, weft.PowerSpectrum) else on_host(result)
