// MemAid's scheduler for Anki's custom scheduling. It repeats scheduler/networks and
// scheduler/intervals for one card, and a test holds the two together. It must run on Chrome 85.
/* exported memaidScheduler */
function memaidScheduler(file) {
  "use strict";
  const { ceil, exp, floor, hypot, log, log1p, max, min, round, tanh } = Math;
  const C = file.constants;
  const [AGAIN, HARD, GOOD, EASY] = [0, 1, 2, 3];
  const clip = (x, low, high) => min(max(x, low), high);
  const dot = (row, values) => row.reduce((sum, weight, k) => sum + weight * values[k], 0);
  const squash = (x) => (1 + tanh(x)) / 2;
  const mod = (x, n) => ((x % n) + n) % n;
  const decks = new Map(file.decks);
  const daysOff = new Set(file.daysOff);

  // A card's state as text: see phones/state_text.py.

  const BASE = C.DIGITS.length;
  const digitsOf = (n, width) => (width ? digitsOf(floor(n / BASE), width - 1) + C.DIGITS[n % BASE] : "");
  const numberOf = (text) => [...text].reduce((n, digit) => n * BASE + C.DIGITS.indexOf(digit), 0);

  function encode(card) {
    const flags = card.first + 2 * card.inReview + 4 * file.kin;
    const counts = [card.reviews, card.lapses, card.failures];
    const values = [flags, card.day % BASE ** 2, ...counts, card.slowness, card.interval, ...card.memory];
    return file.fields
      .map(([width, low, high, isLog], k) => {
        const share = ((isLog ? log(values[k]) : values[k]) - low) / (high - low);
        return digitsOf(round(clip(share, 0, 1) * (BASE ** width - 1)), width);
      })
      .join("");
  }

  function decode(text, today) {
    let at = 0;
    const [flags, day, reviews, lapses, failures, slowness, interval, ...memory] = file.fields.map(
      ([width, low, high, isLog]) => {
        const value = low + (numberOf(text.slice(at, (at += width))) * (high - low)) / (BASE ** width - 1);
        return isLog ? exp(value) : value;
      },
    );
    if (at !== text.length || floor(flags / 4) !== file.kin) return null;
    const last = today + 1 - mod(today + 1 - day, BASE ** 2); // another time zone can be a day ahead
    const first = flags % 2;
    return { first, inReview: (flags >> 1) % 2, day: last, reviews, lapses, failures, slowness, interval, memory };
  }

  function fromTable(seed, today) {
    const key = digitsOf(Number(seed % BigInt(BASE ** C.KEY_WIDTH)), C.KEY_WIDTH);
    let [low, high] = [0, file.table.length / file.rowWidth];
    while (low < high) {
      const middle = (low + high) >> 1;
      const row = file.table.slice(middle * file.rowWidth, (middle + 1) * file.rowWidth);
      if (row.startsWith(key)) {
        const state = C.KEY_WIDTH + C.PACE_WIDTH;
        return { ...decode(row.slice(state), today), pace: numberOf(row.slice(C.KEY_WIDTH, state)) };
      }
      [low, high] = row < key ? [middle + 1, high] : [low, middle];
    }
    return null;
  }

  function fromCustomData(data, seed, today) {
    const [text, start] = [data[C.KEY], `${seed % BigInt(C.COUNTS)}${C.VERSION}`];
    const card = typeof text === "string" && text.startsWith(start) && decode(text.slice(start.length), today);
    return card && { ...card, pace: data[C.PACES_KEY]?.[1] ?? C.USUAL_PACE };
  }

  // The networks. Each takes an answer, and gives its memory and what it says of the interval.

  function counted(card, grade) {
    const [isReview, failed] = [card.gap > 0, grade < C.LOWEST_PASS];
    const lapses = card.lapses + (isReview && failed);
    return { ...card, first: 0, reviews: card.reviews + isReview, lapses, failures: card.failures + failed };
  }

  function classic(card, grade) {
    const w = file.weights;
    const lapsedToday = !card.first && !card.gap && card.memory[1] > 0 && card.memory[3] < C.LOWEST_PASS;
    const interval = card.inReview ? card.interval : min(card.interval, 1);
    const memory = lapsedToday ? card.memory : [interval, card.gap, card.reviews, grade];
    const inputs = C.RANGES.map((top, k) => (2 * log1p(min(memory[k], top))) / log1p(top) - 1);
    const hidden = w.hidden_bias.map((bias, unit) => tanh(bias + dot(w.hidden.map((row) => row[unit]), inputs)));
    const days = clip(exp(dot(w.output, hidden) + w.output_bias[0]) - 1, 0, C.LONGEST);
    return { memory, days, recall: (later) => (1 + (C.STANDARD_ODDS * later) / max(days, 1)) ** -0.5 };
  }

  function inputsAt(card, grade, trends, deckRecall) {
    const after = counted(card, grade);
    const occasion = card.gap > 0 ? 1 : card.first ? 0 : 2;
    return [
      ...[grade < C.LOWEST_PASS, grade === C.LOWEST_PASS, grade > C.IDEAL_GRADE, occasion === 0, occasion === 1],
      ...[log1p(card.gap) / 2, log1p(after.reviews) - 1, log1p(after.lapses), log1p(after.failures)],
      ...[card.slowness, ...trends.recall, deckRecall, trends.gradeShares[occasion][grade]],
    ].map(Number);
  }

  function member(m, card, inputs) {
    const [w, U] = [file.weights, C.UNITS];
    const before = card.first ? [...Array(U).fill(0), card.interval] : card.memory.slice(m * (U + 1), (m + 1) * (U + 1));
    const scaled = log(before[U] + 0.1) / 3;
    const drive = w.input[m].map((row, k) => dot(row, inputs) + w.bias[m][k][0]);
    const gates = w.recurrent[m].map((row, k) => drive[k] + dot(row, [...before.slice(0, U), scaled]));
    const hidden = gates.slice(0, U).map((gate, k) => squash(gate) * before[k] + (1 - squash(gate)) * tanh(gates[U + k]));
    const [kept, earned, fresh, d1, d2, weight, spread] = w.output[m].map((row, k) =>
      squash(drive[2 * U + k] + dot(row, [...hidden, scaled])),
    );
    const grown = C.MOST_KEPT * kept * before[U] + C.MOST_EARNED * earned * card.gap + C.MOST_FRESH * fresh;
    const strength = min(grown + C.WEAKEST, C.STRONGEST);
    const power = (days, lasting, d) => {
      const decay = C.FLATTEST + (1 - C.FLATTEST) * d;
      return (1 + ((exp(C.LN_ANCHOR / decay) - 1) * days) / lasting) ** -decay;
    };
    const second = strength * exp(C.SPREAD * spread - C.SPREAD_OFFSET);
    const recall = (days) => weight * power(days, strength, d1) + (1 - weight) * power(days, second, d2);
    return { memory: [...hidden, strength], recall };
  }

  function correction(recall, desired) {
    return ((desired ** -2 - 1) / (clip(recall, ...C.RECALL_RANGE) ** -2 - 1)) ** C.STEP;
  }

  function calibrated(card, grade, { deck, limits, period }) {
    const inputs = inputsAt(card, grade, file.trends[period], deck.recall[period]);
    const members = file.weights.bias.map((_, m) => member(m, card, inputs));
    const recall = (days) => members.reduce((sum, one) => sum + one.recall(days), 0) / members.length;
    const grown = limits.base * (1 + C.GROWTH / (1 + limits.base / C.GROWTH_DAYS) ** C.GROWTH_FADE);
    const fresh = card.interval > 0 ? card.interval ** C.RELEARNT_POWER : C.FIRST_DAYS;
    const usual = (grade < C.LOWEST_PASS ? fresh : card.inReview ? grown : max(grown, fresh)) * C.USUAL_BY_GRADE[grade];
    const corrected = usual * correction(recall(usual), deck.retention);
    const flatness = correction(C.USUAL_RETENTION, deck.retention) ** C.FLATNESS;
    const days = file.level * flatness * corrected * (corrected / C.TILT_DAYS) ** -C.TILT;
    return { memory: members.flatMap((one) => one.memory), days, recall };
  }

  // From the network's days to four intervals.

  function limitsOf(card, deck) {
    const { gap, inReview, interval } = card;
    const [scale, due] = [deck.pace / C.USUAL_PACE, interval + C.OVERDUE_SOFTENING];
    const survived = min(gap, interval) + due * log1p(max(gap - interval, 0) / due);
    const tightening = min(deck.pace / card.pace, 1);
    const held = inReview * interval * tightening;
    const base = max(held, survived);
    const share = inReview ? min(gap / max(held, 1), 1) : 1;
    const relearning = !inReview && interval > 0;
    const step = deck.steps[inReview ? 2 : Number(relearning)];
    const kept = inReview ? held + (gap >= interval && tightening === 1) : survived * min(scale, 1);
    const goodFloor = max(round(kept), step + (inReview && step > 0), 1);
    const forgotten = interval || C.LONGEST_FIRST;
    const [lapseCap, lapseMost] = [scale * C.LAPSE_SHARE * forgotten, floor(C.LAPSE_MOST * forgotten)];
    const grown = held + share * (scale * max(C.MOST_GROWTH * base, C.LONGEST_FIRST) - held);
    const goodCap = max(floor(relearning ? min(lapseCap, C.HARD_RANGE[1] * lapseMost) : grown), goodFloor);
    let easyCap = inReview && !gap ? held : Infinity;
    if (relearning && survived < forgotten) easyCap = max(lapseMost, survived / C.LAPSE_MOST);
    if (step) easyCap = max(easyCap, goodFloor + 1);
    const spacing = min(share / C.FULLY_APART, 1);
    return { held, base, share, spacing, goodFloor, goodCap, lapseCap, lapseMost, easyCap, step: step * inReview };
  }

  function softlyWithin(days, least, most) {
    const [below, above] = [log(days / least), log(days / most)];
    return least * exp((hypot(below, C.SOFTNESS) - hypot(above, C.SOFTNESS) + below - above) / 2);
  }

  function spaced([again, hard, good, easy], limits, deck) {
    const [stretch, factors] = [correction(C.USUAL_RETENTION, deck.retention), file.factors];
    const least = limits.base * min(stretch ** C.BOUNDS_SHIFT, stretch ** C.LEAST_SHIFT);
    const kept = (1 - limits.share) * limits.held;
    const most = max((limits.goodCap - kept) / max(limits.share * factors[GOOD], C.TINY), C.LEAST_DAYS);
    const earned = limits.share * softlyWithin(good, clip(least, C.LEAST_DAYS, most), most);
    const plain = kept + earned;
    const keeps = min(limits.held, C.HARD_RANGE[1] ** limits.spacing * plain);
    const passingHard = max(plain * clip(hard / good, ...C.HARD_SPACING), keeps);
    return [
      again * factors[AGAIN],
      (file.grades[HARD] < C.LOWEST_PASS ? hard : passingHard) * factors[HARD],
      kept + earned * factors[GOOD],
      plain * (clip(easy / good, ...C.EASY_SPACING) * factors[EASY]) ** limits.share,
    ];
  }

  function withinLimits(wanted, limits, maximum) {
    const buttons = [];
    const room = file.factors.map((factor) => factor / file.factors[GOOD]);
    const lapseCap = (button) => min(limits.lapseCap * room[button], limits.lapseMost);
    function bound(button, from, to) {
      const longest = max(min(floor(to), maximum), 1);
      const shortest = clip(ceil(from), 1, longest);
      buttons[button] = { days: clip(round(wanted[button]), shortest, longest), shortest, longest };
      return buttons[button].days;
    }
    const good = bound(GOOD, limits.goodFloor, limits.goodCap);
    const apart = max(ceil(C.EASY_RANGE[0] ** limits.spacing * good), good + 1);
    const easiest = max(C.EASY_RANGE[1] * max(room[EASY], 1) * good, apart + 1);
    bound(EASY, apart, max(min(easiest, round(limits.easyCap)), good));
    const most = max(C.HARD_RANGE[1] ** limits.spacing * good, limits.step);
    const half = (C.HARD_RANGE[0] * min(room[HARD], 1)) ** limits.spacing * good;
    const least = max(half, min(file.factors[HARD], 1) * (1 - limits.share) * limits.held, limits.step);
    const fails = file.grades[HARD] < C.LOWEST_PASS;
    const hard = fails ? bound(HARD, 1, min(most, lapseCap(HARD))) : bound(HARD, least, most);
    bound(AGAIN, 1, min(C.HARD_RANGE[1] * hard, lapseCap(AGAIN)));
    return buttons;
  }

  function beforeExam(buttons, answers, { remaining, wanted, seed }) {
    if (remaining <= C.FINAL_DAYS || buttons.some((button) => button.uncut)) return buttons;
    const short = answers.map((answer) => answer.recall(remaining) < wanted);
    const beyond = buttons.map((button) => button.days >= remaining);
    const fails = beyond.map((isBeyond, b) => isBeyond && short[b] && file.grades[b] >= C.LOWEST_PASS);
    const cut = beyond.map((isBeyond, b) => isBeyond && fails.slice(b).includes(true));
    const window = max(C.FINAL_DAYS, ...C.WINDOWS.filter((days) => answers[GOOD].recall(days) >= wanted));
    const first = max(remaining - window, 1, buttons[cut.indexOf(true) - 1]?.days ?? 0);
    return buttons.map((button, b) => {
      if (cut[b]) return { days: first + (seed % (remaining - first)), shortest: first, longest: remaining - 1, uncut: button.days };
      return short[b] && !beyond[b] ? { ...button, longest: min(button.longest, remaining - 1) } : button;
    });
  }

  // The choice of day. It knows no siblings, and the load only as it was at the export.

  function chooseDays(buttons, { deck, spacing, today, seed }) {
    const capacity = (days) => deck.easyDays[mod(today + days - 1, 7)] || C.LEAST_CAPACITY;
    function noise(day) {
      const mixed = (seed * C.NOISE[0] + day * C.NOISE[1]) % C.NOISE[2];
      return ((((mixed * mixed) % C.NOISE[2]) * C.NOISE[0]) % C.NOISE[2]) / C.NOISE[2];
    }

    function free({ days: interval, uncut }, soft, hard) {
      const inBands = C.FUZZ_BANDS.reduce((sum, [a, b, part]) => sum + part * max(min(interval, b) - a, 0), 1);
      const spread = interval < C.FUZZ_BANDS[0][0] ? 0 : inBands;
      const span = uncut ? soft : [round(interval - spread), round(interval + spread)];
      const [low, high] = span.map((n) => clip(clip(n, ...soft), ...hard));
      function scan(from, to, by, off = daysOff) {
        const found = [];
        for (let n = from; (to - n) * by >= 0 && found.length <= high - low; n += by) {
          if (!off.has(today + n)) found.push(n);
        }
        return found;
      }
      const within = scan(low, high, 1);
      if (within.length) return within;
      for (const bounds of [soft, hard]) {
        const [shortest, longest] = bounds.map((n) => clip(n, ...hard));
        const [earlier, later] = [scan(low - 1, shortest, -1), scan(high + 1, longest, 1)];
        if (!earlier.length && !later.length) continue;
        if (!earlier.length || !later.length) return earlier.concat(later);
        return interval / earlier[0] <= (later[0] / interval) ** C.LATENESS_PENALTY ? earlier : later;
      }
      return scan(low, high, 1, new Set());
    }

    const windows = [];
    for (const button of [GOOD, EASY, HARD, AGAIN]) {
      let { shortest, longest } = buttons[button];
      const [isCut, neighbour] = [buttons[button].uncut, button < GOOD ? button + 1 : button - 1];
      if (isCut && button !== GOOD && buttons[neighbour].uncut) {
        windows[button] = windows[neighbour];
        continue;
      }
      const apart = isCut ? 1 : C.APART ** spacing;
      let inOrder = [1, isCut ? longest : deck.maximum];
      if (button > GOOD) {
        const left = max(...windows[neighbour]);
        [shortest, inOrder] = [max(shortest, ceil(left * apart)), [left, max(inOrder[1], left)]];
      } else if (button < GOOD) {
        const right = min(...windows[neighbour]);
        [longest, inOrder] = [clip(floor(right / apart), 1, longest), [1, min(inOrder[1], right)]];
      }
      const days = free(buttons[button], [min(shortest, longest), longest], inOrder);
      const usable = days.filter((n) => capacity(n) > C.LEAST_CAPACITY);
      windows[button] = usable.length ? usable : days;
    }
    return windows.map((days, button) => {
      const start = floor(noise(0) * (max(days.length - C.MOST_CANDIDATES, 0) + 1));
      const load = (n) => (file.loads[deck.load][today + n - file.day] ?? 0) * (n / buttons[button].days) ** C.LOAD_TILT;
      const busy = (n) => (load(n) + C.EMPTY_DAY + noise(today + n)) / capacity(n);
      return days.slice(start, start + C.MOST_CANDIDATES).reduce((best, n) => (busy(n) < busy(best) ? n : best));
    });
  }

  // Anki's side.

  const normalOf = (state) => state.normal ?? state.filtered?.rescheduling?.originalState;

  function studyDay() {
    const now = new Date(Date.now());
    const hour = now.getHours() - file.rolloverHour;
    return floor(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate(), hour) / C.DAY_MS) + file.epochDay;
  }

  function cardOf(current, data, seed, today) {
    const unseen = { first: 1, inReview: 0, interval: 0, reviews: 0, lapses: 0, failures: 0, slowness: 0 };
    if (current.new) return { ...unseen, gap: 0, pace: C.USUAL_PACE };
    const card = [fromTable(seed, today), fromCustomData(data, seed, today)].reduce((listed, carried) =>
      !listed || carried?.day > listed.day ? carried : listed, // after a Reset, a count can recur
    );
    if (!card) return null;
    const inReview = Number(card.inReview && Boolean(current.review));
    const isTooLongToHold = inReview && card.interval === BASE ** 2 - 1;
    const interval = isTooLongToHold ? max(current.review.scheduledDays, card.interval) : card.interval;
    const gap = max(today - card.day, 0);
    return { ...card, inReview, interval, gap: card.first ? inReview * min(gap, interval) : gap };
  }

  const fits = (data) => new TextEncoder().encode(JSON.stringify(data)).length <= C.MOST_BYTES;
  const withoutState = (data) =>
    Object.fromEntries(Object.entries(data).filter(([key]) => !C.OWN_KEYS.includes(key)));

  /** Changes no interval unless all went well. Returns the intervals before the choice of day. */
  return function schedule(states, customData, ctx) {
    const stored = customData.good;
    // Anki refuses an answer with too much data, so the old state makes way for other code's.
    for (const name of C.BUTTONS) if (!fits(customData[name])) customData[name] = withoutState(customData[name]);
    const [today, deck, current] = [studyDay(), decks.get(ctx.deckName), normalOf(states.current)];
    const isInDate = today >= file.day - 1 && today <= file.expires;
    const card = isInDate && deck && current && cardOf(current, stored, ctx.seed, today);
    if (!card) return null;

    const limits = limitsOf(card, deck);
    const network = { calibrated, classic }[file.network];
    const answers = file.grades.map((grade) => network(card, grade, { deck, limits, period: Number(today > file.day) }));
    const networkDays = answers.map((answer) => answer.days);
    const wanted = network === classic ? networkDays : spaced(networkDays, limits, deck);
    const seed = Number((ctx.seed / BigInt(C.COUNTS)) % BigInt(C.NOISE[2])) + today;
    const buttons = deck.exams.reduce(
      (sofar, [day, recall]) => beforeExam(sofar, answers, { remaining: day - today, wanted: recall, seed }),
      withinLimits(wanted, limits, deck.maximum),
    );
    const days = chooseDays(buttons, { deck, spacing: limits.spacing, today, seed });

    const wasCut = card.inReview && stored[C.UNCUT_KEY]?.[1] === card.interval;
    const wasBroughtForward = card.first && card.inReview && card.interval > current.review.scheduledDays;
    const earlierUncut = wasCut || wasBroughtForward ? card.interval : 0;
    const outcomes = C.BUTTONS.map((name, button) => {
      const next = normalOf(states[name]);
      const [inReview, memory] = [Number(Boolean(next.review)), answers[button].memory];
      const uncut = buttons[button].uncut ?? 0;
      const interval = inReview ? max(days[button], uncut) : card.interval;
      const after = { ...counted(card, file.grades[button]), day: today, inReview, interval, memory };
      const data = withoutState(customData[name]);
      data[C.KEY] = `${(ctx.seed + 1n) % BigInt(C.COUNTS)}${C.VERSION}${encode(after)}`;
      function note(key, values, usual) {
        if (values.some((value) => value !== usual) && fits({ ...data, [key]: values })) data[key] = values;
      }
      note(C.PACES_KEY, [card.pace, deck.pace], C.USUAL_PACE);
      note(C.UNCUT_KEY, [earlierUncut, uncut], 0);
      return { name, review: next.review ?? next.relearning?.review, data };
    });
    if (!days.every(Number.isInteger) || !outcomes.every(({ data }) => fits(data))) return null;
    outcomes.forEach(({ name, review, data }, button) => {
      if (review) review.scheduledDays = days[button];
      customData[name] = data;
    });
    return buttons.map((button) => button.days);
  };
}
