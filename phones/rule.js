// The interval rule for one card. It repeats scheduler/intervals function by function, and the
// worked cases hold the two together. `rule` is the Rule of rule.py, and `grading` a Grading.
/* exported memaidRule */
function memaidRule(rule, grading) {
  "use strict";
  const { grades, factors, passing } = grading;
  const { ceil, exp, floor, hypot, log, log1p, max, min, round } = Math;
  const [AGAIN, HARD, GOOD, EASY] = [0, 1, 2, 3];
  const [LEARNING_STEP, RELEARNING_STEP, AGAIN_STEP] = [0, 1, 2];
  const TINY = 1e-9;
  const within = (x, low, high) => min(max(x, low), high);
  const rint = (x) => (x % 1 === 0.5 ? 2 * round(x / 2) : round(x)); // halves go to even, as in numpy
  const delayRatio = (recall, desired) => (desired ** -2 - 1) / (recall ** -2 - 1);

  // limits.py

  function timeSurvived({ gap, interval }) {
    const due = interval + rule.overdue_days;
    return min(gap, interval) + due * log1p(max(gap - interval, 0) / due);
  }

  const mostGrown = (base, scale) => scale * max(rule.most_growth * base, rule.longest_first);
  const aboveStep = (easyMost, goodLeast, step) => (step ? max(easyMost, goodLeast + 1) : easyMost);

  function afterLapse(forgotten, scale) {
    return { lapseMost: scale * rule.lapse_share * forgotten, lapseCeiling: floor(rule.lapse_ceiling * forgotten) };
  }

  function inReview(facts, scale) {
    const tightening = min(facts.deckPace / facts.pace, 1);
    const earned = facts.interval * tightening;
    const base = max(earned, timeSurvived(facts));
    const elapsed = min(facts.gap / max(earned, 1), 1);
    const lengthens = facts.gap >= facts.interval && tightening === 1;
    const step = facts.steps[AGAIN_STEP];
    const goodLeast = max(rint(earned + lengthens), step + 1);
    const goodMost = earned + elapsed * (mostGrown(base, scale) - earned);
    return {
      earned,
      base,
      elapsed,
      apart: min(elapsed / rule.fully_apart, 1),
      goodLeast,
      goodMost: max(floor(goodMost), goodLeast),
      easyMost: aboveStep(facts.gap ? Infinity : earned, goodLeast, step),
      hardLeast: step,
      ...afterLapse(facts.interval, scale),
    };
  }

  function graduating(facts, scale, step) {
    const base = timeSurvived(facts);
    const goodLeast = max(rint(base * min(scale, 1)), step, 1);
    return { earned: 0, base, elapsed: 1, apart: 1, goodLeast, easyMost: Infinity, hardLeast: 0 };
  }

  function learning(facts, scale) {
    const limits = graduating(facts, scale, facts.steps[LEARNING_STEP]);
    const goodMost = max(floor(mostGrown(limits.base, scale)), limits.goodLeast);
    return { ...limits, ...afterLapse(rule.longest_first, scale), goodMost };
  }

  function relearning(facts, scale) {
    const step = facts.steps[RELEARNING_STEP];
    const limits = { ...graduating(facts, scale, step), ...afterLapse(facts.interval, scale) };
    const goodMost = min(limits.lapseMost, (1 - rule.least_gap) * limits.lapseCeiling);
    const easyMost = limits.base >= facts.interval ? Infinity : max(limits.lapseCeiling, limits.base / rule.lapse_ceiling);
    return {
      ...limits,
      goodMost: max(floor(goodMost), limits.goodLeast),
      easyMost: aboveStep(easyMost, limits.goodLeast, step),
    };
  }

  function limitsOf(facts, scale) {
    if (facts.inReview) return inReview(facts, scale);
    return facts.interval ? relearning(facts, scale) : learning(facts, scale);
  }

  // calibrated_rule.py

  function usualInterval(facts, limits, button) {
    const grown = limits.base * (1 + rule.growth / (1 + limits.base / rule.growth_days) ** rule.growth_fade);
    const fresh = facts.interval ? facts.interval ** rule.lapse_power : rule.first_days;
    const passed = facts.inReview ? grown : max(grown, fresh);
    return (passing[button] ? passed : fresh) * [1, 1, 1, rule.usual_hard, 1, rule.usual_easy][grades[button]];
  }

  const correction = (recall) => delayRatio(within(recall, ...rule.recall_range), rule.usual_retention) ** rule.recall_power;
  const tilt = (days) => days * (days / rule.tilt_days) ** -rule.tilt;
  const retentionEffect = (retention, power) => delayRatio(rule.usual_retention, retention) ** power;
  const softPlus = (x) => (x + hypot(x, rule.softness)) / 2;
  const creditElapsed = (good, limits) => (1 - limits.elapsed) * limits.earned + limits.elapsed * good;
  const nearestHard = (good, limits) => (1 - rule.least_gap) ** limits.apart * good;

  function boundSoftly(good, { retention }, limits) {
    const room = limits.goodMost - (1 - limits.elapsed) * limits.earned;
    const most = max(room / max(limits.elapsed * factors[GOOD], TINY), rule.least_bound);
    const shift = min(retentionEffect(retention, rule.bounds_power), retentionEffect(retention, rule.lower_bound_power));
    const least = within(limits.base * shift, rule.least_bound, most);
    return least * exp(softPlus(log(good / least)) - softPlus(log(good / most)));
  }

  function spaceAround(good, aimed, limits) {
    const hard = good * within(aimed[HARD] / aimed[GOOD], ...rule.hard_range);
    const passingHard = max(hard, min(limits.earned, nearestHard(good, limits)));
    const easy = good * within(aimed[EASY] / aimed[GOOD], ...rule.easy_range) ** limits.elapsed;
    return [aimed[AGAIN], passing[HARD] ? passingHard : aimed[HARD], good, easy];
  }

  function applyFactors(spaced, bounded, limits) {
    return [
      spaced[AGAIN] * factors[AGAIN],
      spaced[HARD] * factors[HARD],
      creditElapsed(bounded * factors[GOOD], limits),
      spaced[EASY] * factors[EASY] ** limits.elapsed,
    ];
  }

  function workOut(facts, limits, level, curves) {
    const aimed = curves.map((recallAfter, button) => {
      const usual = usualInterval(facts, limits, button);
      const levelled = level * tilt(usual * correction(recallAfter(usual)));
      return levelled * retentionEffect(facts.retention, rule.retention_power);
    });
    const bounded = boundSoftly(aimed[GOOD], facts, limits);
    return applyFactors(spaceAround(creditElapsed(bounded, limits), aimed, limits), bounded, limits);
  }

  // whole_days.py

  const againstGood = (button) => factors[button] / factors[GOOD];
  const mostOnFailing = (button, limits) => min(limits.lapseMost * againstGood(button), limits.lapseCeiling);

  function easyRange(good, limits) {
    const least = max(ceil((1 + rule.least_gap) ** limits.apart * good), good + 1);
    const most = max(rule.easy_range[1] * max(againstGood(EASY), 1) * good, least + 1);
    return [least, max(min(most, rint(limits.easyMost)), good)];
  }

  function hardRange(good, limits) {
    const most = max(nearestHard(good, limits), limits.hardLeast);
    if (!passing[HARD]) return [1, min(most, mostOnFailing(HARD, limits))];
    const furthest = (rule.hard_range[0] * min(againstGood(HARD), 1)) ** limits.apart * good;
    const stillToWait = min(factors[HARD], 1) * (1 - limits.elapsed) * limits.earned;
    return [max(furthest, stillToWait, limits.hardLeast), most];
  }

  function wholeDays(wanted, limits, maximum) {
    function settle(button, least, most) {
      const longest = max(min(floor(most), maximum), 1);
      const shortest = within(ceil(least), 1, longest);
      return { days: within(rint(wanted[button]), shortest, longest), shortest, longest };
    }
    const good = settle(GOOD, limits.goodLeast, limits.goodMost);
    const easy = settle(EASY, ...easyRange(good.days, limits));
    const hard = settle(HARD, ...hardRange(good.days, limits));
    const again = settle(AGAIN, 1, min((1 - rule.least_gap) * hard.days, mostOnFailing(AGAIN, limits)));
    return { buttons: [again, hard, good, easy], apart: limits.apart };
  }

  // The policies, and exams.py. A curve gives the chance of recall so many days after a button.

  function calibrated(facts, level, curves) {
    const limits = limitsOf(facts, factors[GOOD] * retentionEffect(facts.retention, rule.bounds_power));
    return wholeDays(workOut(facts, limits, level, curves), limits, facts.maximum);
  }

  function classic(facts, networkDays) {
    return wholeDays(networkDays, limitsOf(facts, factors[GOOD]), facts.maximum);
  }

  function beforeExam(buttons, curves, { remaining, wanted, seed }) {
    const finalDays = rule.exam_windows[0];
    if (remaining <= finalDays || buttons.some((button) => button.uncut)) return buttons;
    const short = curves.map((recallAfter) => recallAfter(remaining) < wanted);
    const beyond = buttons.map((button) => button.days >= remaining);
    const fails = beyond.map((isBeyond, b) => isBeyond && short[b] && passing[b]);
    const cut = beyond.map((isBeyond, b) => isBeyond && fails.slice(b).includes(true));
    const window = max(finalDays, ...rule.exam_windows.filter((days) => curves[GOOD](days) >= wanted));
    const first = max(remaining - window, 1, buttons[cut.indexOf(true) - 1]?.days ?? 0);
    return buttons.map((button, b) => {
      if (cut[b]) return { days: first + (seed % (remaining - first)), shortest: first, longest: remaining - 1, uncut: button.days };
      return short[b] && !beyond[b] ? { ...button, longest: min(button.longest, remaining - 1) } : button;
    });
  }

  // steps.py. `recallAfter` is the calibrated network's curve after Good.

  function skipsSteps(facts, recallAfter, exams, goodDays) {
    const days = max(facts.steps[facts.interval ? RELEARNING_STEP : LEARNING_STEP], 1);
    const near = exams.filter(({ remaining }) => remaining > 0 && remaining <= rule.exam_windows[0]);
    const shortForExam = near.some(({ remaining, wanted }) => recallAfter(remaining) < wanted);
    return recallAfter(days) >= facts.retention && !shortForExam && goodDays >= days;
  }

  const standardRecall = (days, interval) => (1 + ((0.9 ** -2 - 1) * days) / interval) ** -0.5;

  return { calibrated, classic, beforeExam, skipsSteps, standardRecall };
}
