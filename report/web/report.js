// Draws the blocks of report/blocks.py. Strings go in as text nodes only.
const memaid = (() => {
  const main = document.querySelector("main");
  const isStandalone = document.documentElement.classList.contains("standalone");
  const sections = new Map(); // key -> { body, blocks, charts, slow }
  const UNIX_EPOCH_ORDINAL = 719163;
  const DASHES = { dashed: [8, 5], dotted: [2, 4] };
  const MARKERS = ["circle", "triangle", "rectRot", "rect"];

  function add(parent, tag, text = "", className = "") {
    const element = Object.assign(document.createElement(tag), { textContent: text, className });
    return parent.appendChild(element);
  }

  // A canvas needs plain colours, so let the browser resolve the theme's.
  function colour(name) {
    const probe = add(main, "span");
    probe.style.color = `var(--${name})`;
    const resolved = getComputedStyle(probe).color;
    probe.remove();
    return resolved;
  }

  function formatter(scale, span) {
    if (scale === "percent") return (value) => `${+(value * 100).toFixed(1)}%`;
    if (scale !== "date") return (value) => (+value.toFixed(1)).toLocaleString("en");
    const parts = span > 400 ? { month: "short", year: "numeric" } : { day: "numeric", month: "short" };
    const format = new Intl.DateTimeFormat("en-GB", { ...parts, timeZone: "UTC" });
    return (value) => format.format((value - UNIX_EPOCH_ORDINAL) * 86400000);
  }

  function axis(block, name) {
    const { label, scale } = block[name];
    const values = block.series.flatMap((series) => series.points.map((point) => point[name]));
    const span = Math.max(...values) - Math.min(...values);
    const format = formatter(scale, span);
    const options = {
      type: scale === "log" ? "logarithmic" : "linear",
      title: { display: Boolean(label), text: label },
      grid: { color: colour("rule"), offset: false },
      ticks: { callback: format, maxTicksLimit: 9, maxRotation: 0 },
      beginAtZero: name === "y" && scale === "linear",
    };
    if (scale === "date") {
      options.bounds = "data";
      options.afterBuildTicks = (built) => {
        const step = Math.ceil(Math.max(span, 1) / 7);
        const count = Math.floor((built.max - built.min) / step) + 1;
        built.ticks = Array.from({ length: count }, (_, k) => ({ value: Math.ceil(built.min) + k * step }));
      };
    }
    if (scale === "percent" && Math.max(...values) > 0.95) options.max = 1;
    if (scale === "log") {
      options.afterBuildTicks = (built) => {
        const round = [1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000];
        built.ticks = round.filter((v) => v >= built.min && v <= built.max).map((value) => ({ value }));
      };
    }
    return { options, format };
  }

  function drawChart(parent, block) {
    const canvas = add(add(parent, "div", "", "chart"), "canvas");
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", block.title);
    let marked = 0;
    const datasets = block.series.map(({ label, style, points, slot }, position) => {
      const hasMarkers = style === "points" || style === "joined";
      const ink = colour(`series-${slot}`);
      return {
        type: style === "bars" ? "bar" : "line",
        label,
        data: points,
        borderColor: ink,
        backgroundColor: ink,
        borderWidth: style === "bars" ? 0 : 2,
        borderDash: DASHES[style] ?? [],
        showLine: style !== "points",
        pointStyle: hasMarkers ? MARKERS[marked++ % MARKERS.length] : style === "bars" ? "rect" : "line",
        pointRadius: hasMarkers ? (style === "points" ? 5 : 3) : 0,
        pointHitRadius: 6,
        grouped: false, // later bars stand behind earlier ones
        order: style === "bars" ? 2 + position : hasMarkers ? 0 : 1,
        clip: false,
      };
    });
    const [x, y] = [axis(block, "x"), axis(block, "y")];
    Chart.defaults.color = colour("ink");
    const legend = Chart.defaults.plugins.legend.labels.generateLabels;
    const labels = {
      usePointStyle: true,
      boxHeight: 8,
      padding: 14,
      sort: (a, b) => a.datasetIndex - b.datasetIndex,
      // The legend repeats each line's dashes, so that colour is never the only key.
      generateLabels: (chart) =>
        legend(chart).map((item) => ({ ...item, lineDash: datasets[item.datasetIndex].borderDash.map((n) => n / 2) })),
    };
    const callbacks = {
      title: ([item]) => (block.x.scale === "date" ? formatter("date", 0) : x.format)(item.parsed.x),
      label: (item) => `${item.dataset.label}: ${y.format(item.parsed.y)}`,
    };
    return new Chart(canvas, {
      data: { datasets },
      options: {
        animation: false,
        maintainAspectRatio: false,
        layout: { padding: { right: 8 } },
        scales: { x: x.options, y: y.options },
        plugins: { title: { display: true, text: block.title }, legend: { labels }, tooltip: { callbacks } },
      },
    });
  }

  function drawTable(parent, { header, rows, cards, buttons }) {
    const table = add(parent, "table", "", cards ? "cards" : "");
    for (const cells of [header, ...rows]) {
      const row = add(table, "tr");
      for (const cell of cells) add(row, cells === header ? "th" : "td", cell);
      if (!buttons || isStandalone) continue;
      const [label, command] = buttons[rows.indexOf(cells)] ?? [];
      const last = add(row, "td");
      if (label) add(last, "button", label).onclick = () => pycmd(command);
    }
  }

  function drawBrowse(parent, { text, search }) {
    if (isStandalone) {
      add(parent, "p", "To see them all, paste this into the search box of Anki's Browser:", "note");
      add(parent, "code", search, "search");
    } else add(parent, "button", text).onclick = () => pycmd(`browse:${search}`);
  }

  function drawWarning(parent, { text, button, command }) {
    const row = add(parent, "div", "", "warning");
    add(row, "span", text);
    if (button && !isStandalone) add(row, "button", button).onclick = () => pycmd(command);
  }

  function drawFold(parent, block, charts) {
    const details = Object.assign(add(parent, "details"), { open: Boolean(block.open) });
    details.ontoggle = () => (block.open = details.open); // so that a change of theme leaves it open
    add(details, "summary", block.text);
    draw(details, block.blocks, charts);
  }

  function draw(parent, blocks, charts) {
    for (const block of blocks) {
      if (block.type === "chart") charts.push(drawChart(parent, block));
      else if (block.type === "table") drawTable(parent, block);
      else if (block.type === "browse") drawBrowse(parent, block);
      else if (block.type === "warning") drawWarning(parent, block);
      else if (block.type === "fold") drawFold(parent, block, charts);
      else add(parent, "p", block.text, block.type);
    }
  }

  function fill(key, blocks) {
    const section = sections.get(key);
    section.charts.splice(0).forEach((chart) => chart.destroy());
    section.body.replaceChildren();
    section.blocks = blocks;
    draw(section.body, blocks ?? [], section.charts);
  }

  function wait(key) {
    fill(key, null);
    const { body, slow } = sections.get(key);
    const waiting = add(body, "div", "", "waiting");
    add(waiting, "progress");
    add(waiting, "span", "Working…");
    if (slow) add(waiting, "button", "Cancel").onclick = () => pycmd(`cancel:${key}`);
  }

  function begin(title, list) {
    sections.forEach((section) => section.charts.forEach((chart) => chart.destroy()));
    sections.clear();
    main.replaceChildren();
    if (title) add(main, "h1", title);
    for (const { key, heading, slow } of list) {
      if (heading) add(main, "h2", heading);
      const body = Object.assign(add(main, "section"), { id: key });
      sections.set(key, { body, charts: [], slow });
      wait(key);
    }
  }

  function progress(key, share) {
    const bar = sections.get(key).body.querySelector("progress");
    if (bar) bar.value = share;
  }

  const redraw = () => sections.forEach(({ blocks }, key) => blocks && fill(key, blocks));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  new MutationObserver(redraw).observe(document.documentElement, { attributeFilter: ["class"] });

  return { begin, fill, progress, wait };
})();
