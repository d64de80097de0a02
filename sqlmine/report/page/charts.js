// The two charts. They share one colour scale for lift, which filters do not change.

const MOST_DOTS = 5000;
const MOST_NODES = 36;
const MOST_LINKS = 70;
// Two items with this many links get none between them, so that one group cannot fill the graph.
const WELL_LINKED = 4;
const LETTER_WIDTH = 7;
// How much stronger an item must make a rule in order to get a link from it.
const LEAST_GAIN = 1.15;
const CONFIG = { displayModeBar: false, responsive: true, showTips: false };
const RAMP = [[240, 205, 110], [110, 190, 160], [40, 135, 180], [45, 40, 125]];

// Lifts span orders of magnitude, so colour follows their logarithm.
const [leastLift, mostLift] = rows.reduce(
  ([least, most], row) => [Math.min(least, row.lift), Math.max(most, row.lift)],
  [Infinity, 0],
);
const liftShare = (lift) => Math.log(lift / leastLift) / Math.log(mostLift / leastLift) || 0;
const liftColours = {
  colorscale: RAMP.map((colour, step) => [step / (RAMP.length - 1), `rgb(${colour})`]),
  cmin: 0,
  cmax: 1,
};

function liftColour(lift) {
  const place = liftShare(lift) * (RAMP.length - 1);
  const step = Math.min(Math.floor(place), RAMP.length - 2);
  const mixed = RAMP[step].map((from, i) => from + (RAMP[step + 1][i] - from) * (place - step));
  return `rgb(${mixed.map(Math.round)})`;
}

// Plotly reads tags and entities in its texts.
const chartText = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function shortened(text, length) {
  const letters = [...text];
  return chartText(letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : text);
}

function ruleHover(rule) {
  const [antecedent, consequent] = rule.sides.map((side) => shortened(sideText(side), 70));
  return [
    ...(data.segments.length ? [shortened(data.segments[rule.segment], 70)] : []),
    `If <b>${antecedent}</b>`,
    `Then <b>${consequent}</b>`,
    `${whole(rule.basket_count)} baskets, confidence ${percent(rule.confidence)},` +
      ` lift ${decimal(rule.lift)}`,
  ].join("<br>");
}

async function draw(id, traces, layout, onClick) {
  const chart = await Plotly.react(id, traces, {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#5d6b7a" },
    hoverlabel: { bgcolor: "white", bordercolor: "#c5ced7", font: { color: "#1c2733" }, align: "left" },
    hovermode: "closest",
    showlegend: false,
    ...layout,
  }, CONFIG);
  chart.removeAllListeners("plotly_click");
  chart.on("plotly_click", ({ points }) => onClick(points[0]));
}

function showScatter(shown) {
  const rules = shown.slice(0, MOST_DOTS).reverse(); // the strongest are drawn last, on top
  const ticks = mostLift > leastLift ? [0, 0.25, 0.5, 0.75, 1] : [0];
  const supports = rules.map((rule) => rule.support);
  const spread = Math.max(...supports) / Math.min(...supports);
  const dots = {
    type: "scatter",
    mode: "markers",
    x: supports,
    y: rules.map((rule) => rule.confidence),
    hovertext: rules.map(ruleHover),
    hoverinfo: "text",
    cliponaxis: false,
    marker: {
      ...liftColours,
      color: rules.map((rule) => liftShare(rule.lift)),
      size: rules.length > 300 ? 6 : 10,
      opacity: 0.85,
      colorbar: {
        title: { text: "Lift", side: "right" },
        thickness: 10,
        outlinewidth: 0,
        tickvals: ticks,
        ticktext: ticks.map((share) => roughly(leastLift * (mostLift / leastLift) ** share)),
      },
    },
  };
  const axis = (text) => ({
    title: { text }, tickformat: ".3~p", gridcolor: "#edf0f3", zeroline: false, automargin: true,
  });
  const cut = shown.length > MOST_DOTS ? ` of the ${whole(MOST_DOTS)} strongest rules` : "";
  const layout = {
    margin: { t: 14, r: 0, b: 44, l: 56 },
    xaxis: { ...axis(`Support${cut}`), ...(spread > 20 ? { type: "log", dtick: spread > 300 ? 1 : "D2" } : {}) },
    yaxis: { ...axis("Confidence"), range: [0, 1.02] },
  };
  return draw("scatter", [dots], layout, (dot) => chooseItems(rules[dot.pointIndex].items));
}

// An item that only rides along in a rule would get a link that it has not earned.
function withoutPassengers(rules) {
  const key = (rule, without) =>
    [rule.segment, ...rule.sides.map((side) => side.filter((item) => item !== without))].join("|");
  const strengths = new Map(rules.map((rule) => [key(rule), rule[strength]]));
  const ridesAlong = (rule, item) => strengths.get(key(rule, item)) * LEAST_GAIN > rule[strength];
  return rules.filter((rule) => !rule.items.some((item) => ridesAlong(rule, item)));
}

// Links from an antecedent's item to a consequent's, each with the strongest rule that has it.
function strongestLinks(rules) {
  const links = new Map();
  const degrees = new Map();
  const hasRoom = (ends) =>
    links.size < MOST_LINKS &&
    degrees.size + ends.filter((item) => !degrees.has(item)).length <= MOST_NODES &&
    !ends.every((item) => degrees.get(item) >= WELL_LINKED);
  const clear = rules.filter((rule) => rule[strength] > LEAST_GAIN);
  for (const rule of withoutPassengers(clear.length ? clear : rules)) {
    for (const from of rule.sides[0]) {
      for (const to of rule.sides[1].filter((item) => item !== from)) {
        const reverse = links.get(`${to} ${from}`);
        if (reverse) {
          reverse.isMutual = true;
        } else if (!links.has(`${from} ${to}`) && hasRoom([from, to])) {
          links.set(`${from} ${to}`, { from, to, rule });
          for (const item of [from, to]) degrees.set(item, (degrees.get(item) ?? 0) + 1);
        }
      }
    }
  }
  return [...links.values()];
}

// Items around a ring, linked ones side by side. Even steps in height keep their names apart.
function ringOf(links) {
  const groups = new Map(links.flatMap(({ from, to }) => [[from, [from]], [to, [to]]]));
  for (const { from, to } of links) {
    if (groups.get(from) !== groups.get(to)) {
      const joined = [...groups.get(from), ...groups.get(to)];
      for (const item of joined) groups.set(item, joined);
    }
  }
  const items = [...new Set(groups.values())].flat();
  const perSide = Math.ceil(items.length / 2);
  return new Map(
    items.map((item, place) => {
      const side = place < perSide ? 1 : -1;
      const y = side * (1 - (2 * (place % perSide) + 1) / perSide);
      return [item, { x: side * Math.sqrt(1 - 0.9 * y * y), y }];
    }),
  );
}

// A curve that bends towards the middle of the ring, with an arrowhead where it leads.
function linkTrace({ from, to, rule, isMutual }, ring) {
  const [start, end] = [ring.get(from), ring.get(to)];
  const bend = Math.max(0.05, 0.38 - 0.3 * Math.hypot(start.x - end.x, start.y - end.y));
  const steps = Array.from({ length: 17 }, (_, step) => step / 16);
  const along = (axis) =>
    steps.map((t) => {
      const pull = 2 * t * (1 - t) * bend * (start[axis] + end[axis]);
      return (1 - t) ** 2 * start[axis] + pull + t ** 2 * end[axis];
    });
  const color = liftColour(rule.lift);
  return {
    type: "scatter",
    mode: "lines+markers",
    x: along("x"),
    y: along("y"),
    line: { color, width: 1.5 },
    marker: {
      color,
      symbol: "arrow",
      angleref: "previous",
      opacity: 1,
      line: { width: 0 },
      size: steps.map((t) => (t === 0.75 && !isMutual ? 10 : 0)),
    },
    hoverinfo: "skip",
  };
}

// Unseen points in the middle of the curves answer the mouse. The curves' ends would hide the items.
function linkHandles(links, curves) {
  const middle = (values) => values[(values.length - 1) / 2];
  return {
    type: "scatter",
    mode: "markers",
    x: curves.map((curve) => middle(curve.x)),
    y: curves.map((curve) => middle(curve.y)),
    marker: { opacity: 0 },
    hovertext: links.map((link) => ruleHover(link.rule)),
    hoverinfo: "text",
  };
}

function showGraph(shown) {
  const links = strongestLinks(shown);
  const ring = ringOf(links);
  const items = [...ring.keys()];
  const rulesWith = items.map((item) => shown.filter((rule) => rule.items.includes(item)).length);
  const longest = Math.max(8, ...items.map((item) => itemName(item).length));
  const labelLength = Math.min(longest, Math.floor(byId("graph").clientWidth / 3.3 / LETTER_WIDTH));
  const labelWidth = labelLength * LETTER_WIDTH + 6;
  const nodes = {
    type: "scatter",
    mode: "markers+text",
    x: items.map((item) => ring.get(item).x),
    y: items.map((item) => ring.get(item).y),
    customdata: items,
    text: items.map((item) => shortened(itemName(item), labelLength)),
    textposition: items.map((item) => (ring.get(item).x > 0 ? "middle right" : "middle left")),
    textfont: { color: "#1c2733", size: 11 },
    hovertext: items.map(
      (item, i) => `<b>${shortened(itemName(item), 70)}</b><br>Rules: ${whole(rulesWith[i])}`,
    ),
    hoverinfo: "text",
    cliponaxis: false,
    marker: {
      color: items.map((item) => (chosen.has(item) ? "#d9572b" : "#1c2733")),
      size: rulesWith.map((count) => 8 + 9 * Math.sqrt(count / Math.max(...rulesWith))),
      opacity: 1,
      line: { color: "white", width: 1.5 },
    },
  };
  const axis = () => ({ visible: false, fixedrange: true, range: [-1.06, 1.06] });
  const layout = { margin: { t: 4, r: labelWidth, b: 0, l: labelWidth }, xaxis: axis(), yaxis: axis() };
  const curves = links.reverse().map((link) => linkTrace(link, ring));
  const traces = [...curves, linkHandles(links, curves), nodes];
  return draw("graph", traces, layout, ({ customdata, pointIndex }) =>
    customdata === undefined
      ? chooseItems([links[pointIndex].from, links[pointIndex].to])
      : toggleItem(customdata),
  );
}
