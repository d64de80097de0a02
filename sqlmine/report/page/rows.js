// The rules or itemsets of the page, and how they read. Users' text enters the page only as
// text nodes, or through chartText.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const hasRules = data.kind === "rules";
const itemName = (item) => data.items[item].name;
const sideText = (side) => side.map(itemName).join(", ");
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

const rows = data.sides[0].map((_, place) => {
  const row = { sides: data.sides.map((side) => side[place]), segment: data.segment[place] };
  for (const [name, values] of data.measures) {
    row[name] = values[place] === null ? null : Number(values[place]);
  }
  row.items = row.sides.flat();
  const words = row.items.flatMap((item) => Object.values(data.items[item]));
  row.words = folded([...words, data.segments[row.segment]].join("\n"));
  return row;
});
const strength = hasRules ? "lift_lower_bound" : "basket_count";
rows.sort((a, b) => b[strength] - a[strength]);

const numberFormat = (options) => new Intl.NumberFormat("en", options).format;
const whole = numberFormat({ maximumFractionDigits: 0 });
const percentTo = (digits) => numberFormat({
  style: "percent", minimumSignificantDigits: digits, maximumSignificantDigits: digits,
});
const roundedPercent = percentTo(3);
// Nearly all must not read as all.
const percent = (share) => (share >= 0.9995 && share < 1
  ? percentTo(Math.ceil(-Math.log10(1 - share)))(share)
  : roundedPercent(share));
const roughly = numberFormat({ maximumSignificantDigits: 3 });
const twoPlaces = numberFormat({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
const decimal = (value) => (value && Math.abs(value) < 0.1 ? value.toPrecision(2) : twoPlaces(value));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function ruleInWords(rule) {
  const [antecedent, consequent] = rule.sides.map((side) =>
    element("b", {}, side.map(itemName).join(" and ")),
  );
  return [
    data.segments.length ? `In ${data.segments[rule.segment]}, of` : "Of",
    ` the ${whole(rule.basket_count / rule.confidence)} baskets with `, antecedent,
    `, ${percent(rule.confidence)} ${data.temporal ? "are followed by" : "also have"} `, consequent,
    `: ${decimal(rule.lift)} times the usual share.`,
  ];
}
