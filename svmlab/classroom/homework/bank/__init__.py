"""The questions that come with svmlab, in the order of the lessons. docs/question-bank.md describes them."""

from svmlab.classroom.homework.bank import (
    capacity,
    hard_margins,
    kernels,
    losses,
    model_selection,
    multiclass,
    nu_machines,
    optimality,
    paths,
    practical,
    regression,
    smo,
    soft_margins,
    subgradients,
)
from svmlab.classroom.homework.bank._kit import BankQuestion

__all__ = ["DEFAULT", "QUESTIONS"]

QUESTIONS = {
    found.name: found
    for topic in (
        *(hard_margins, soft_margins, kernels, optimality, smo, multiclass, model_selection, practical),
        *(losses, regression, paths, nu_machines, capacity, subgradients),
    )
    for found in vars(topic).values()
    if isinstance(found, BankQuestion)
}

DEFAULT = ("hard_margin", "slack", "kernel_score", "counterexample", "staircase", "smo_step", "votes", "practical")
