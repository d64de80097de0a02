// The filters, which the table and the charts all follow.

const CHART_DELAY_MS = 120;
const chosen = new Set();
let pendingCharts;

function itemButton(item) {
  const { key, name } = data.items[item];
  const onclick = () => toggleItem(item);
  return element("button", { className: "item", title: key, ariaPressed: chosen.has(item), onclick }, name);
}

function toggleItem(item) {
  if (!chosen.delete(item)) chosen.add(item);
  update();
}

function chooseItems(items) {
  byId("side").value = "";
  for (const item of items) chosen.add(item);
  update();
}

function filteredRows() {
  const words = folded(byId("search").value).split(/\s+/);
  const [side, segment, items] = [byId("side").value, byId("segment").value, [...chosen]];
  return rows.filter(
    (row) =>
      (segment === "" || row.segment === Number(segment)) &&
      items.every((item) => (side === "" ? row.items : row.sides[side]).includes(item)) &&
      words.every((word) => row.words.includes(word)),
  );
}

function update() {
  const shown = filteredRows();
  const scope = data.cut ? " on this page" : "";
  byId("count").value = `${whole(shown.length)} of ${whole(rows.length)} ${data.kind}${scope}`;
  byId("chosen").replaceChildren(...[...chosen].map(itemButton));
  byId("clear").hidden = !(chosen.size || byId("search").value || byId("segment").value);
  showTable(shown);
  if (!hasRules) return;
  byId("reading").replaceChildren(...(shown.length ? ruleInWords(shown[0]) : []));
  // The charts wait for a pause, so that typing stays smooth.
  byId("charts").ariaBusy = true;
  clearTimeout(pendingCharts);
  pendingCharts = setTimeout(async () => {
    await Promise.all([showScatter(shown), showGraph(shown)]);
    byId("charts").ariaBusy = false;
  }, CHART_DELAY_MS);
}

const itemOptions = data.items.map(({ name }, item) => new Option(name, item));
for (const option of itemOptions.sort((a, b) => collator.compare(a.text, b.text))) {
  byId("item").add(option);
}
data.segments.forEach((name, segment) => byId("segment").add(new Option(name, segment)));

byId("search").oninput = byId("side").onchange = byId("segment").onchange = update;
byId("item").onchange = ({ target }) => {
  chosen.add(Number(target.value));
  target.value = "";
  update();
};
byId("clear").onclick = () => {
  chosen.clear();
  for (const id of ["search", "side", "segment"]) byId(id).value = "";
  update();
};
update();
