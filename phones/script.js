// MemAid's scheduler for Anki's custom scheduling. It repeats scheduler/networks and the choice of
// day for one card, and a test holds the two together. It must run on Chrome 85.
/* exported memaidScheduler */
/* global memaidRule */
function memaidScheduler(file) {
  "use strict";
  const { ceil, exp, floor, log, log1p, max, min, round, tanh } = Math;
  const { budget, choice, encoding, marker } = file;
  const rule = memaidRule(file.rule, file.grading);
  const BUTTONS = ["again", "hard", "good", "easy"];
  const LOWEST_PASS = 3;
  const IDEAL_GRADE = 4;
  const DAY_MS = 86400000;
  const [AGAIN, HARD, GOOD, EASY] = [0, 1, 2, 3];
  const clip = (x, low, high) => min(max(x, low), high);
  const dot = (row, values) => row.reduce((sum, weight, k) => sum + weight * values[k], 0);
  const squash = (x) => (1 + tanh(x)) / 2;
  const mod = (x, n) => ((x % n) + n) % n;
  const decks = new Map(file.decks);
  const daysOff = new Set(file.daysOff);

  // A card's state as text: see phones/state_text.py.

  const BASE = encoding.digits.length;
  const digitsOf = (n, width) => (width ? digitsOf(floor(n / BASE), width - 1) + encoding.digits[n % BASE] : "");
  const numberOf = (text) => [...text].reduce((n, digit) => n * BASE + encoding.digits.indexOf(digit), 0);

  const widthOf = (fields) => fields.reduce((sum, [width]) => sum + width, 0);

  function textOf(fields, values) {
    return fields
      .map(([width, low, high, isLog], k) => {
        const share = ((isLog ? log(values[k]) : values[k]) - low) / (high - low);
        return digitsOf(round(clip(share, 0, 1) * (BASE ** width - 1)), width);
      })
      .join("");
  }

  function valuesOf(fields, text) {
    let at = 0;
    return fields.map(([width, low, high, isLog]) => {
      const value = low + (numberOf(text.slice(at, (at += width))) * (high - low)) / (BASE ** width - 1);
      return isLog ? exp(value) : value;
    });
  }

  function encode(card) {
    const flags = card.first + 2 * card.inReview + 4 * encoding.kin;
    const counts = [card.reviews, card.lapses, card.failures];
    return textOf(encoding.fields, [flags, card.day % BASE ** 2, ...counts, card.slowness, card.interval, ...card.memory]);
  }

  function decode(text, today) {
    const width = widthOf(encoding.fields);
    const [flags, day, reviews, lapses, failures, slowness, interval, ...memory] = valuesOf(encoding.fields, text);
    const hasPredictor = text.length === width + widthOf(encoding.predictor_fields);
    if ((text.length !== width && !hasPredictor) || floor(flags / 4) !== encoding.kin) return null;
    const [kin, ...carried] = hasPredictor ? valuesOf(encoding.predictor_fields, text.slice(width)) : [];
    const predictorMemory = kin === encoding.predictor_kin ? carried : null;
    const last = today + 1 - mod(today + 1 - day, BASE ** 2); // another time zone can be a day ahead
    const first = flags % 2;
    const inReview = (flags >> 1) % 2;
    return { first, inReview, day: last, reviews, lapses, failures, slowness, interval, memory, predictorMemory };
  }

  /** What follows the key in its row of a sorted table, or null. */
  function lookUp(table, rowWidth, number) {
    const key = digitsOf(Number(number % BigInt(BASE ** encoding.key_width)), encoding.key_width);
    let low = 0;
    let high = table.length / rowWidth;
    while (low < high) {
      const middle = (low + high) >> 1;
      const row = table.slice(middle * rowWidth, (middle + 1) * rowWidth);
      if (row.startsWith(key)) return row.slice(encoding.key_width);
      if (row < key) low = middle + 1;
      else high = middle;
    }
    return null;
  }

  function fromTable(seed, today) {
    const row = lookUp(file.table, encoding.row_width, seed);
    const state = encoding.pace_width;
    return row && { ...decode(row.slice(state), today), pace: numberOf(row.slice(0, state)) };
  }

  /** The day and recall wanted of each that covers the card, the earliest first: see phones/exams.py. */
  function examsOf(cardId, deck) {
    const { table, rowWidth, sets } = file.examCards;
    const row = lookUp(table, rowWidth, cardId);
    const positions = deck.exams.concat(row ? sets[numberOf(row)] : []);
    return positions.sort((a, b) => a - b).map((position) => file.exams[position]);
  }

  function fromCustomData(data, seed, today) {
    const text = data[marker.key];
    const start = `${seed % BigInt(marker.counts)}${encoding.version}`;
    const card = typeof text === "string" && text.startsWith(start) && decode(text.slice(start.length), today);
    return card && { ...card, pace: data[marker.paces_key]?.[1] ?? marker.usual_pace };
  }

  // The networks. Each takes an answer, and gives the memory and the forgetting curve after it.

  function counted(card, grade) {
    const isReview = card.gap > 0;
    const failed = grade < LOWEST_PASS;
    const lapses = card.lapses + (isReview && failed);
    return { ...card, first: 0, reviews: card.reviews + isReview, lapses, failures: card.failures + failed };
  }

  function classic(card, grade) {
    const { layer, weights: w } = file.networks.classic;
    const lapsedToday = !card.first && !card.gap && card.memory[1] > 0 && card.memory[3] < LOWEST_PASS;
    const interval = card.inReview ? card.interval : min(card.interval, 1);
    const memory = lapsedToday ? card.memory : [interval, card.gap, card.reviews, grade];
    const inputs = layer.ranges.map((top, k) => (2 * log1p(min(memory[k], top))) / log1p(top) - 1);
    const hidden = w.hidden_bias.map((bias, unit) => tanh(bias + dot(w.hidden.map((row) => row[unit]), inputs)));
    const days = clip(exp(dot(w.output, hidden) + w.output_bias[0]) - 1, 0, layer.longest);
    return { memory, days, recall: (later) => rule.standardRecall(later, max(days, 1)) };
  }

  function inputsAt(card, grade, trends, deckRecall) {
    const after = counted(card, grade);
    const occasion = card.gap > 0 ? 1 : card.first ? 0 : 2;
    return [
      ...[grade < LOWEST_PASS, grade === LOWEST_PASS, grade > IDEAL_GRADE, occasion === 0, occasion === 1],
      ...[log1p(card.gap) / 2, log1p(after.reviews) - 1, log1p(after.lapses), log1p(after.failures)],
      ...[card.slowness, ...trends.recall, deckRecall, trends.gradeShares[occasion][grade]],
    ].map(Number);
  }

  function member(m, card, inputs) {
    const { layer, weights: w } = file.networks.calibrated;
    const U = layer.units;
    const before = card.first ? [...Array(U).fill(0), card.interval] : card.memory.slice(m * (U + 1), (m + 1) * (U + 1));
    const scaled = log(before[U] + 0.1) / 3;
    const drive = w.input[m].map((row, k) => dot(row, inputs) + w.bias[m][k][0]);
    const gates = w.recurrent[m].map((row, k) => drive[k] + dot(row, [...before.slice(0, U), scaled]));
    const hidden = gates.slice(0, U).map((gate, k) => squash(gate) * before[k] + (1 - squash(gate)) * tanh(gates[U + k]));
    const [kept, earned, fresh, d1, d2, weight, spread] = w.output[m].map((row, k) =>
      squash(drive[2 * U + k] + dot(row, [...hidden, scaled])),
    );
    const grown = layer.most_kept * kept * before[U] + layer.most_earned * earned * card.gap + layer.most_fresh * fresh;
    const strength = min(grown + layer.weakest, layer.strongest);
    const power = (days, lasting, d) => {
      const decay = layer.flattest + (1 - layer.flattest) * d;
      return (1 + ((0.9 ** (-1 / decay) - 1) * days) / lasting) ** -decay;
    };
    const second = strength * exp(layer.spread * spread - layer.spread_offset);
    const recall = (days) => weight * power(days, strength, d1) + (1 - weight) * power(days, second, d2);
    return { memory: [...hidden, strength], recall };
  }

  function calibrated(card, grade, deck, period) {
    const inputs = inputsAt(card, grade, file.trends[period], deck.recall[period]);
    const members = file.networks.calibrated.weights.bias.map((_, m) => member(m, card, inputs));
    const recall = (days) => members.reduce((sum, one) => sum + one.recall(days), 0) / members.length;
    return { memory: members.flatMap((one) => one.memory), recall };
  }

  /** Under classic, the calibrated network's answers, which say whether to skip. Null if its memory is lost. */
  function predictions(card, deck, period) {
    if (!file.networks.calibrated || !(card.first || card.predictorMemory)) return null;
    return file.grading.grades.map((grade) => calibrated({ ...card, memory: card.predictorMemory }, grade, deck, period));
  }

  // The choice of day. It knows no siblings, and the load only as it was at the export.

  function fuzzRange(interval) {
    const inBands = choice.fuzz_bands.reduce((sum, [a, b, part]) => sum + part * max(min(interval, b) - a, 0), 1);
    const spread = interval < choice.fuzz_bands[0][0] ? 0 : inBands;
    return [round(interval - spread), round(interval + spread)];
  }

  /** The first `count` numbers on the way from one to another that `accepts` takes. */
  function scan(from, to, by, count, accepts) {
    const found = [];
    for (let n = from; (to - n) * by >= 0 && found.length < count; n += by) {
      if (accepts(n)) found.push(n);
    }
    return found;
  }

  /** Null if the minutes have no room for an exam's cut. */
  function chooseDays(buttons, { deck, apart, today, seed }) {
    const capacity = (days) => deck.easyDays[mod(today + days - 1, 7)] || choice.least_capacity;
    function noise(day) {
      const mixed = (seed * choice.noise[0] + day * choice.noise[1]) % choice.noise[2];
      return ((((mixed * mixed) % choice.noise[2]) * choice.noise[0]) % choice.noise[2]) / choice.noise[2];
    }

    function free({ days: interval, uncut }, soft, hard) {
      const span = uncut ? soft : fuzzRange(interval);
      const [low, high] = span.map((n) => clip(clip(n, ...soft), ...hard));
      const notOff = (from, to, by) => scan(from, to, by, high - low + 1, (n) => !daysOff.has(today + n));
      const within = notOff(low, high, 1);
      if (within.length) return within;
      for (const bounds of [soft, hard]) {
        const [shortest, longest] = bounds.map((n) => clip(n, ...hard));
        const earlier = notOff(low - 1, shortest, -1);
        const later = notOff(high + 1, longest, 1);
        if (!earlier.length && !later.length) continue;
        if (!earlier.length || !later.length) return earlier.concat(later);
        return interval / earlier[0] <= (later[0] / interval) ** choice.lateness_penalty ? earlier : later;
      }
      return scan(low, high, 1, Infinity, () => true);
    }

    const isOpen = (n) => capacity(n) > choice.least_capacity && !daysOff.has(today + n);
    const dueIn = (loads, n) => loads[today + n - file.day] ?? 0;
    const most = (isCut) => (budget ? budget.reviews * (isCut ? choice.exam_fill : 1) : Infinity);

    function withRoom(days, isCut, soft, hard) {
      const notFull = (some) => some.filter((n) => dueIn(budget.load, n) < most(isCut) * capacity(n));
      const open = (from, to, by, count) => scan(from, to, by, count, isOpen);
      const [low, high] = [min(...days), max(...days)];
      const roomy = notFull(days);
      if (roomy.length) return roomy;
      if (isCut) return notFull(open(low - 1, max(floor(high / 2), hard[0]), -1, Infinity)).slice(0, 1);
      const earlier = open(low - 1, max(soft[0], hard[0]), -1, days.length + 1);
      return notFull([...earlier.reverse(), ...open(high + 1, min(soft[1], hard[1]), 1, days.length + 1)]);
    }

    const windows = [];
    for (const button of [GOOD, EASY, HARD, AGAIN]) {
      let { shortest, longest } = buttons[button];
      const isCut = buttons[button].uncut;
      const neighbour = button < GOOD ? button + 1 : button - 1;
      const isAtMaximum = !isCut && buttons[button].days >= deck.maximum;
      const sharesMaximum = isAtMaximum && button > GOOD && buttons[neighbour].days >= deck.maximum;
      if (sharesMaximum || (isCut && button !== GOOD && buttons[neighbour].uncut)) {
        windows[button] = windows[neighbour];
        continue;
      }
      if (isAtMaximum) shortest = min(shortest, fuzzRange(deck.maximum)[0]);
      const ratio = isCut ? 1 : (1 + file.rule.least_gap) ** apart;
      let inOrder = [1, isCut ? longest : deck.maximum];
      if (button > GOOD) {
        const left = max(...windows[neighbour]);
        shortest = max(shortest, ceil(left * ratio));
        inOrder = [left, max(inOrder[1], left)];
      } else if (button < GOOD) {
        const right = min(...windows[neighbour]);
        longest = clip(floor(right / ratio), 1, longest);
        inOrder = [1, min(inOrder[1], right)];
      }
      const soft = [min(shortest, longest), longest];
      const days = free(buttons[button], soft, inOrder);
      windows[button] = days.some(isOpen) ? days.filter(isOpen) : days;
      const roomy = budget ? withRoom(windows[button], isCut, soft, inOrder) : windows[button];
      if (roomy.length) windows[button] = roomy;
      else if (isCut) return null;
    }

    const loads = budget && min(...deck.easyDays) === 1 ? budget.load : file.loads[deck.load];

    function leastBusy(days, interval) {
      const load = (n) => dueIn(loads, n) * (n / interval) ** choice.load_power;
      const busy = (n) => (load(n) + choice.empty_day + noise(today + n)) / capacity(n);
      return days.reduce((best, n) => (busy(n) < busy(best) ? n : best));
    }

    // A phone cannot count its own answers, so they would all take the same lightest day.
    function drawnByRoom(days, isCut) {
      const busy = days.map((n) => dueIn(loads, n) / capacity(n));
      const level = min(max(...busy) + busy.reduce((a, b) => a + b) / days.length + 1, most(isCut));
      const room = days.map((n, k) => capacity(n) * max(level - busy[k], choice.empty_day));
      let drawn = noise(1) * room.reduce((a, b) => a + b);
      return days.find((_, k) => (drawn -= room[k]) < 0) ?? days[0];
    }

    return windows.map((window, button) => {
      const start = floor(noise(0) * (max(window.length - choice.most_candidates, 0) + 1));
      const days = window.slice(start, start + choice.most_candidates);
      const isCut = buttons[button].uncut;
      return budget || isCut ? drawnByRoom(days, isCut) : leastBusy(days, buttons[button].days);
    });
  }

  const withoutCut = (button) => (button.uncut ? { days: button.uncut, shortest: button.uncut, longest: button.uncut } : button);

  // Anki's side.

  const normalOf = (state) => state.normal ?? state.filtered?.rescheduling?.originalState;

  /** The review that takes the place of Good's step, as in collection/states.py, or null. */
  function graduation(states) {
    const { learning, relearning } = normalOf(states.good);
    const easeFactor = normalOf(states.easy).review?.easeFactor;
    if (relearning) return { ...relearning.review };
    if (!learning || !easeFactor) return null;
    return learning.memoryState ? { easeFactor, memoryState: learning.memoryState } : { easeFactor };
  }

  function studyDay() {
    const now = new Date(Date.now());
    const hour = now.getHours() - file.rolloverHour;
    return floor(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate(), hour) / DAY_MS) + file.epochDay;
  }

  function cardOf(current, data, seed, today) {
    const unseen = { first: 1, inReview: 0, interval: 0, reviews: 0, lapses: 0, failures: 0, slowness: 0 };
    if (current.new) return { ...unseen, gap: 0, pace: marker.usual_pace };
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

  const fits = (data) => new TextEncoder().encode(JSON.stringify(data)).length <= marker.most_bytes;
  const withoutState = (data) =>
    Object.fromEntries(Object.entries(data).filter(([key]) => !marker.own_keys.includes(key)));

  /** Changes no interval unless all went well. Returns the intervals before the choice of day. */
  return function schedule(states, customData, ctx) {
    const stored = customData.good;
    // Anki refuses an answer with too much data, so the old state makes way for other code's.
    for (const name of BUTTONS) if (!fits(customData[name])) customData[name] = withoutState(customData[name]);
    const today = studyDay();
    const deck = decks.get(ctx.deckName);
    const current = normalOf(states.current);
    const isInDate = today >= file.day - 1 && today <= file.expires;
    const card = isInDate && deck && current && cardOf(current, stored, ctx.seed, today);
    if (!card) return null;

    const network = { calibrated, classic }[file.network];
    const period = Number(today > file.day);
    const answers = file.grading.grades.map((grade) => network(card, grade, deck, period));
    const curves = answers.map((answer) => answer.recall);
    const { retention, steps, maximum } = deck;
    const facts = { ...card, retention, steps, maximum, deckPace: deck.pace };
    const whole =
      network === classic
        ? rule.classic(facts, answers.map((answer) => answer.days))
        : rule.calibrated(facts, file.level, curves);
    const cardId = ctx.seed / BigInt(marker.counts);
    const seed = Number(cardId % BigInt(choice.noise[2])) + today;
    const exams = examsOf(cardId, deck).map(([day, wanted]) => ({ remaining: day - today, wanted }));
    const buttons = exams.reduce((sofar, exam) => rule.beforeExam(sofar, curves, { ...exam, seed }), whole.buttons);
    const occasion = { deck, apart: whole.apart, today, seed };
    const forExams = chooseDays(buttons, occasion);
    const given = forExams ? buttons : buttons.map(withoutCut);
    const days = forExams ?? chooseDays(given, occasion);

    const predicted = file.skipSteps && (network === classic ? predictions(card, deck, period) : answers);
    const skips = predicted && !card.inReview && rule.skipsSteps(facts, predicted[GOOD].recall, exams, days[GOOD]);
    const graduated = skips && graduation(states);

    const wasCut = card.inReview && stored[marker.uncut_key]?.[1] === card.interval;
    const wasBroughtForward = card.first && card.inReview && card.interval > current.review.scheduledDays;
    const earlierUncut = wasCut || wasBroughtForward ? card.interval : 0;
    const outcomes = BUTTONS.map((name, button) => {
      const next = graduated && button === GOOD ? { review: graduated } : normalOf(states[name]);
      const inReview = Number(Boolean(next.review));
      const memory = answers[button].memory;
      const uncut = given[button].uncut ?? 0;
      const interval = inReview ? max(days[button], uncut) : card.interval;
      const after = { ...counted(card, file.grading.grades[button]), day: today, inReview, interval, memory };
      const data = withoutState(customData[name]);
      data[marker.key] = `${(ctx.seed + 1n) % BigInt(marker.counts)}${encoding.version}${encode(after)}`;
      function note(key, values, usual) {
        if (values.some((value) => value !== usual) && fits({ ...data, [key]: values })) data[key] = values;
      }
      note(marker.paces_key, [card.pace, deck.pace], marker.usual_pace);
      note(marker.uncut_key, [earlierUncut, uncut], 0);
      if (predicted && network === classic) {
        const longer = data[marker.key] + textOf(encoding.predictor_fields, [encoding.predictor_kin, ...predicted[button].memory]);
        if (fits({ ...data, [marker.key]: longer })) data[marker.key] = longer;
      }
      return { name, review: next.review ?? next.relearning?.review, data };
    });
    if (!days.every(Number.isInteger) || !outcomes.every(({ data }) => fits(data))) return null;
    if (graduated) {
      delete states.good.filtered; // which sends the card back to its home deck
      states.good.normal = { review: graduated };
    }
    outcomes.forEach(({ name, review, data }, button) => {
      if (review) review.scheduledDays = days[button];
      customData[name] = data;
    });
    return buttons.map((button) => button.days);
  };
}
