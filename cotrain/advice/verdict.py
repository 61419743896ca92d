"""Figures put into plain words that say what to do."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cotrain.advice.folds import GUESS, LEARNER

if TYPE_CHECKING:
    from cotrain.advice.assessment import Assessment

NEGLIGIBLE = 2  # points; a smaller difference is not worth more labels
_VAGUE = 25  # points; a wider interval calls for random labels before anything else
_RANDOM = "cotrain suggest --random -n {}"


def _about(rate: pd.Series) -> str:
    if rate["high"] - rate["low"] > 2 * _VAGUE:  # one number would mislead
        return "between {low:.0f} and {high:.0f}%".format(**rate)
    return "about {mean:.0f}% (between {low:.0f} and {high:.0f})".format(**rate)


def in_short(result: "Assessment") -> list[str]:
    """How good the answers are, what that leaves out, and the one thing to do next."""
    problem, score = result.problem, result.summary.loc[result.method]
    noun, n_odd = problem.noun, problem.unfamiliar.sum()
    if result.withheld:
        lines = [f"How good the predictions are cannot be said yet: {result.withheld}."]
    else:
        which = f"{problem.pile.sum():,} {'unlabeled' if problem.new is None else 'new'} {noun}"
        lines = [f"Of the predictions for {which}, {_about(score)} are right."]
        if result.scoring != "accuracy":
            lines = [f"Among {which}, {_about(score)} of the average class are found."]
        if (half := result.surest.loc[50])["mean"] > score["mean"] + 1:
            lines[0] += f" Of the surest half, {_about(half)} are right."
    if result.method != LEARNER:
        lines.append(f'The answers are those of "{result.method}", which beats the learner here.')
    if n_odd:
        lines.append(
            f"{n_odd:,} {'further ' * (not result.withheld)}"
            f"{f'{noun} resemble' if n_odd > 1 else f'{noun[:-1]} resembles'} "
            "nothing that has a label, and may belong to a class that is missing. No accuracy is "
            "promised there."
        )
    if (rest := 100 - result.shares["mean"].sum(skipna=False)) >= 1:
        lines[-1] += f" They are the {rest:.0f}% that the classes' shares leave over."
    return [*lines, f"Next: {next_step(result)}"]


def next_step(result: "Assessment") -> str:
    """The most pressing of the things that could be done."""
    problem, score = result.problem, result.summary.loc[result.method]
    noun, n = problem.noun, min(50, problem.wanted.sum())
    join = "" if problem.new is None else f"add the new {noun} to the labeled file, and "
    draw = f"{join}label {n} {noun} drawn at random ({_RANDOM.format(n)})"
    if result.withheld:
        return f"{draw}."
    if problem.unfamiliar.sum() >= max(5, problem.wanted.sum() / 50):
        return f'{join}label a few of the {noun} that the output marks as "unfamiliar".'
    found = _found(result)
    if score["high"] - score["low"] > _VAGUE and found.min() > 25:
        return f"{draw}, to narrow these figures. They teach the learner too."
    if found.min() < 50:
        return f'most {noun} of "{found.idxmin()}" seem to be missed. Label more of them.'
    if GUESS not in result.methods:
        return f"read the least certain {noun}. cotrain compare says whether more labels would pay."
    if result.summary.loc[GUESS, "mean"] >= score["mean"] - NEGLIGIBLE:
        return "do not rely on the predictions: always giving the commonest class does as well."
    curve = result.curve["mean"]
    if score["mean"] < 95 and curve.iloc[-1] > curve.iloc[0] + NEGLIGIBLE:
        return f"label more {noun} (cotrain suggest). So far, more labels have raised the score."
    return f"use the predictions, and have someone read the least certain {noun}."


def _found(result: "Assessment") -> pd.Series:
    """Each class's recall, or less if it is predicted too seldom for that, which needs no label."""
    pile = result.problem.pile
    given = np.bincount(result.probabilities[pile].argmax(1), None, len(result.problem.classes))
    most = given / (result.evidence.shares[0][:, 0] * pile.sum() + 1)
    return np.fmin(result.by_class["recall", "mean"], 100 * most)


def on_accepting(result: "Assessment", goal: float) -> str:
    """How many examples reach an accuracy unread or, if none, how many labels that would take."""
    problem, surest, noun = result.problem, result.surest, result.problem.noun
    if n := result.accepted(goal).sum():
        rate = _about(surest[surest["low"] >= goal].iloc[-1])
        return f'{n:,} {noun} are marked "accept": {rate} of them are right.'
    text = f"No {noun} can be accepted at {goal:g}% yet."
    if result.withheld:
        return text
    # A part's error rate, with half an imaginary mistake; and the labels with which it would
    # show to be below the goal's four times in five.
    parts, allowed = surest.index.to_numpy() / 100, 1 - goal / 100
    counts = parts * len(result.answers)
    errors = ((1 - surest["mean"] / 100) * counts + 0.5) / (counts + 1)
    needed = (8 * allowed * (1 - allowed) / (allowed - errors) ** 2 / parts)[errors < allowed]
    if not (needed < problem.pile.sum() * needed.index / 100).any():
        return f"{text} Showing it would take more labels than it could save."
    more = int(float(f"{max(needed.min() - len(result.answers), 20):.2g}"))
    return f"{text} It would take roughly {more:,} more random labels: {_RANDOM.format(more)}."


def on_baselines(leads: pd.DataFrame) -> str:
    """Whether the learner is ahead of what the labels alone give."""
    rival = leads["mean"].drop(GUESS).idxmin()
    lead, best = leads.loc[rival], f'the best method that uses the labels alone, "{rival}"'
    side = f"{abs(lead['mean']):.1f} points {'behind' if lead['mean'] < 0 else 'ahead of'}"
    if lead["high"] < 0:
        return f"The learner does harm here: it is {side} {best}."
    if leads.loc[GUESS, "low"] <= 0:
        return "The predictions are not surely better than always answering the commonest class."
    if (leads["low"] > 0).all():
        return f"The gain is real: the learner is {side} {best}."
    if lead["low"] > -NEGLIGIBLE and lead["high"] < NEGLIGIBLE:
        return f"The learner is as good as {best}."
    return f"The learner is {side} {best}, which could be chance."


def in_detail(result: "Assessment") -> list[str]:
    """What the figures rest on, and what they say of the baselines."""
    if result.withheld:
        return []
    problem, evidence = result.problem, result.evidence
    if not evidence.is_sample:
        basis = "They are no random sample, so they were weighed by class and by confidence."
    elif len(evidence.samples) > 1:
        basis = "Not all are known to be random, so the intervals allow for picking by class."
    else:
        basis = "They were drawn at random."
    n_scored, n_labels = len(evidence.scored), problem.known.sum()
    lines = [
        f"{n_scored:,} of the {n_labels:,} labels were hidden in turn and predicted from the "
        f"others. {basis} Brackets are 95% intervals."
    ]
    if result.by_class["recall", "mean"].isna().any():
        lines[0] += " A class needs five independent labels for a recall and a precision."
    found, is_rare = _found(result), result.shares["mean"] < 50 / len(problem.classes)
    if result.scoring == "accuracy" and (missed := found[is_rare & (found < 50)]).size:
        lines.append(
            f'"{missed.idxmin()}" is rare, and mostly missed. --balanced finds more of it.'
        )
    return lines + ([on_baselines(result.leads)] if len(result.leads) else [])
