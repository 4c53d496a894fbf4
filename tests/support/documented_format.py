"""Evaluates a network file from docs/network-file.md alone: no MemAid, and no numpy."""

from collections import namedtuple
from datetime import datetime, timedelta
from math import exp, log, tanh

Answer = namedtuple("Answer", "card deck day grade gap first seconds")
BUTTONS = ("again", "hard", "good", "easy")


def output_of_file(file, review_log, card, deck, interval, today):
    """For each button, on a new card or a review card with a whole log: classic's days, or the
    calibrated network's chance of recall 30 days later."""
    grades = [file["settings"]["button_grades"][button] for button in BUTTONS]
    answers, last = [], {}
    for when, its_card, its_deck, ease, milliseconds in review_log:
        day = (datetime.fromtimestamp(when / 1000) - timedelta(hours=4)).toordinal()
        last[its_card] = following(last.get(its_card), its_card, its_deck, day, grades[ease - 1])
        answers.append(last[its_card]._replace(seconds=milliseconds / 1000))
    past = [answer for answer in answers if answer.card == card]
    nows = [following(last.get(card), card, deck, today, grade) for grade in grades]
    if file["network"] == "classic":
        return [classic(file["weights"], interval, now, past) for now in nows]
    return [calibrated(file, [*past, now], answers, 30) for now in nows]


def following(before, card, deck, day, grade):
    return Answer(card, deck, day, grade, day - before.day if before else 0, not before, 0)


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def classic(weights, interval, now, past):
    raw = [interval, now.gap, sum(answer.gap > 0 for answer in past), now.grade]
    inputs = [
        2 * log(1 + min(x, top)) / log(top + 1) - 1
        for x, top in zip(raw, (2048, 2048, 128, 5), strict=True)
    ]
    columns = zip(*weights["hidden"], strict=True)
    hidden = [
        tanh(dot(inputs, column) + bias)
        for column, bias in zip(columns, weights["hidden_bias"], strict=True)
    ]
    return min(max(exp(dot(hidden, weights["output"]) + weights["output_bias"][0]) - 1, 0), 2048)


def calibrated(file, own, everyone, days):
    inputs = [calibrated_inputs(own[: k + 1], everyone) for k in range(len(own))]
    weights = file["weights"]
    members = zip(
        *(weights[name] for name in ("input", "bias", "recurrent", "output")), strict=True
    )
    curves = [member_curve(*member, inputs, own) for member in members]
    return sum(curve(days) for curve in curves) / len(curves)


def calibrated_inputs(own, everyone):
    def logit(share):
        return log(share / (1 - share))

    def recall(tests, prior):
        return (sum(test.grade >= 3 for test in tests) + 20 * prior) / (len(tests) + 20)

    def occasion(answer):
        return "review" if answer.gap else answer.first

    def durations(answers):
        return [log(min(max(a.seconds, 0.5), 60)) for a in answers if a.seconds > 0]

    now = own[-1]
    earlier = [answer for answer in everyone if answer.day < now.day]
    tests = [answer for answer in earlier if answer.gap]
    timed, usual = durations(own[:-1]), durations(earlier)[-1000:]
    overall = recall(tests[-1000:], 0.87)
    alike = [answer.grade for answer in earlier if occasion(answer) == occasion(now)][-300:]
    return [
        *(now.grade <= 2, now.grade == 3, now.grade == 5, now.first, now.gap > 0),
        log(1 + now.gap) / 2,
        log(1 + sum(a.gap > 0 for a in own)) - 1,
        log(1 + sum(a.gap > 0 and a.grade <= 2 for a in own)),
        log(1 + sum(a.grade <= 2 for a in own)),
        2 * (sum(timed) - len(timed) * (sum(usual) + 2) / (len(usual) + 1)) / (len(timed) + 1),
        logit(overall) - 2,
        logit(recall(tests[-100:], overall)) - logit(overall),
        logit(recall([t for t in tests if t.deck == now.deck][-200:], overall)) - logit(overall),
        log((alike.count(now.grade) + 1) / (len(alike) + 4)) / 2 + 0.5,
    ]


def member_curve(to_drive, bias, recurrent, output, all_inputs, own):
    def squash(x):
        return (1 + tanh(x)) / 2

    def power(days, strength, d):
        decay = 0.03 + 0.97 * d
        return (1 + (0.9 ** (-1 / decay) - 1) * days / strength) ** -decay

    units = len(recurrent) // 2
    hidden, strength = [0] * units, 0
    for inputs, answer in zip(all_inputs, own, strict=True):
        drive = [dot(row, inputs) + b for row, (b,) in zip(to_drive, bias, strict=True)]
        scaled = log(strength + 0.1) / 3
        gates = [drive[k] + dot(row, [*hidden, scaled]) for k, row in enumerate(recurrent)]
        hidden = [
            squash(gates[k]) * h + (1 - squash(gates[k])) * tanh(gates[units + k])
            for k, h in enumerate(hidden)
        ]
        kept, earned, fresh, d1, d2, w, spread = (
            squash(drive[2 * units + k] + dot(row, [*hidden, scaled]))
            for k, row in enumerate(output)
        )
        strength = min(
            2 * kept * strength + 20 * earned * answer.gap + 100 * fresh + 0.001, 100_000
        )
    return lambda t: (
        w * power(t, strength, d1) + (1 - w) * power(t, strength * exp(20 * spread - 9), d2)
    )
