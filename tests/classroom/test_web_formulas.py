"""TeX becomes MathML that is spaced as TeX would space it, or is refused."""

from importlib import import_module
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from mathml import malformed
from nbconvert.filters.markdown_mistune import MarkdownWithMath

from svmlab.classroom.web.cells import _Markdown
from svmlab.classroom.web.formulas import MEDIUM, THICK, THIN, FormulaError, typeset
from svmlab.exercises import hint, solution

ROOT = Path(__file__).parents[2]


def parsed(tex, display=False):
    return BeautifulSoup(typeset(tex, display), "html.parser")


def spaces(tex, symbol):
    return [(found["lspace"], found["rspace"]) for found in parsed(tex).find_all("mo", string=symbol)]


def test_every_formula_of_the_course_converts():
    notebooks = (nbformat.read(path, 4) for path in ROOT.glob("notebooks/*.ipynb"))
    texts = [cell.source for notebook in notebooks for cell in notebook.cells if cell.cell_type == "markdown"]
    for path in ROOT.glob("svmlab/exercises/lesson*.py"):
        for exercise in import_module(f"svmlab.exercises.{path.stem}").EXERCISES:
            texts += [hint(exercise).markdown, solution(exercise).markdown]
    warnings = []
    html = "".join(map(MarkdownWithMath(renderer=_Markdown({}, warnings.append)).render, texts))
    assert warnings == [] and html.count('class="formula') > 2000
    assert malformed(html) == []


def test_a_sign_is_not_spaced_as_a_subtraction():
    assert spaces("-a = (-1, -2) - |b| - c", "−") == [("0", "0")] * 3 + [(MEDIUM, MEDIUM)] * 2
    assert spaces(r"a = \sum_{i=1} b", "=") == [(THICK, THICK), ("0", "0")]
    assert spaces(r"2 \ln x + \ln(x)", "ln") == [(THIN, THIN), ("0", "0")]
    assert spaces("(1, 10{,}000)", ",") == [("0", THIN), ("0", "0")]


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"\mathbb R \mathbb{E}", "ℝ𝔼"),
        (r"\Big\lVert w \Big\rVert", "‖w‖"),
        (r"\arg\max_k f", "argmaxkf"),
        (r"\text{<b>&c}", "<b>&c"),
        (r"a'_j", "a′j"),
    ],
)
def test_the_symbols(tex, text):
    assert parsed(tex).get_text() == text


def test_aligned_lines_are_the_rows_of_a_table():
    rows = parsed(r"\begin{aligned} a &= b \\[3pt] &\le c \end{aligned}", display=True).select("mtr")
    assert [[cell.get_text() for cell in row.select("mtd")] for row in rows] == [["a", "=b"], ["", "≤c"]]


def test_only_a_long_formula_can_break_and_it_loses_nothing():
    assert len(parsed("C = 1").select("math")) == 1
    pieces = parsed(r"f(x, y, z) = (a + b + c + d + e + f + g) + hijklm + n, \qquad x > 0", display=True).select("math")
    assert [piece.get_text() for piece in pieces] == ["f(x,y,z)", "=(a+b+c+d+e+f+g)", "+hijklm+n,", "x>0"]


@pytest.mark.parametrize("tex", [r"\nosuch x", r"\frac{a}{b", r"\left( a", "a^b^c", r"\begin{odd} a & b \end{odd}"])
def test_bad_tex_is_refused(tex):
    with pytest.raises(FormulaError):
        typeset(tex, display=False)


@pytest.mark.parametrize(
    ("tex", "primed"), [("f_i''x", "f″"), ("f_{ij}''' x", "f‴"), (r"f_\nu''x", "f″"), ("f_i'", "f′")]
)
def test_primes_after_a_subscript_stay_together(tex, primed):
    assert parsed(tex).select_one("msub > mrow").get_text() == primed
