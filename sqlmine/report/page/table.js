// The table: sorted by any column, a page at a time.

const PAGE_ROWS = 25;
const MEASURES = {
  rule_id: ["Id", String],
  basket_count: ["Baskets", whole],
  support: ["Support", percent],
  confidence: ["Confidence", percent],
  lift_lower_bound: ["Lift at least", decimal],
};
const collator = new Intl.Collator(undefined, { numeric: true });

function measureColumn(name) {
  const plainTitle = name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
  const [title, format] = MEASURES[name] ?? [plainTitle, decimal];
  return {
    name,
    title,
    className: "number",
    value: (row) => row[name],
    cell: (row) => [row[name] === null ? "" : format(row[name])],
  };
}

function sideColumn(title, side) {
  return {
    title,
    className: "side",
    value: (row) => sideText(row.sides[side]),
    cell: (row) => row.sides[side].map(itemButton),
  };
}

const segmentColumn = {
  title: "Segment",
  className: "segment",
  value: (row) => row.segment,
  cell: (row) => [data.segments[row.segment]],
};
const columns = [
  ...(data.segments.length ? [segmentColumn] : []),
  ...(hasRules ? ["If", "Then"] : ["Items"]).map(sideColumn),
  ...data.measures.map(([name]) => name).filter((name) => name !== "rule_id").map(measureColumn),
  ...(hasRules ? [measureColumn("rule_id")] : []),
];
const table = {
  rows: [],
  first: 0,
  sortedBy: columns.find((column) => column.name === strength),
  descending: true,
};

function showTable(shown) {
  const sign = table.descending ? -1 : 1;
  const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : (a > b) - (a < b));
  table.rows = shown
    .map((row) => [table.sortedBy.value(row), row])
    .sort(([a], [b]) => (a === null) - (b === null) || sign * compare(a, b))
    .map(([, row]) => row);
  byId("table").tHead.rows[0].replaceChildren(...columns.map(heading));
  showPage(0);
}

function heading(column) {
  const isSorted = column === table.sortedBy;
  const onclick = () => {
    table.descending = isSorted ? !table.descending : column.className === "number";
    table.sortedBy = column;
    showTable(table.rows);
    byId("table").querySelector("[aria-sort] button").focus();
  };
  const ariaSort = isSorted ? (table.descending ? "descending" : "ascending") : null;
  const button = element("button", { onclick }, column.title);
  return element("th", { className: column.className, ariaSort }, button);
}

function showPage(first) {
  const page = table.rows.slice(first, first + PAGE_ROWS);
  const cell = (row, column) => element("td", { className: column.className }, ...column.cell(row));
  table.first = first;
  byId("table").tBodies[0].replaceChildren(
    ...page.map((row) => element("tr", {}, ...columns.map((column) => cell(row, column)))),
  );
  byId("range").textContent = page.length
    ? `${whole(first + 1)} to ${whole(first + page.length)} of ${whole(table.rows.length)}`
    : "Nothing matches.";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE_ROWS >= table.rows.length;
}

byId("previous").onclick = () => showPage(table.first - PAGE_ROWS);
byId("next").onclick = () => showPage(table.first + PAGE_ROWS);
