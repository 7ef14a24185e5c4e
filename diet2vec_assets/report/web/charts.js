// The atlas's Vega-Lite charts. Each takes the rows that it shows.

const { COLOURS, FONT, GREY, INK, MUTED, RULE } = atlas.style;
const CHART_STYLE = {
  font: FONT,
  background: "white",
  view: { stroke: null },
  axis: {
    labelColor: MUTED, labelFontSize: 12, labelPadding: 6,
    titleColor: MUTED, titleFontSize: 12, titleFontWeight: "normal", titlePadding: 8,
    gridColor: RULE, domain: false, ticks: false,
  },
  legend: { orient: "top", title: null, labelFontSize: 12, labelColor: INK },
  text: { color: INK, fontSize: 12 },
};

const number = (field, title, more) => ({ field, type: "quantitative", title, ...more });
const category = (field, more) => ({ field, type: "nominal", title: null, sort: null, ...more });
const colouredBy = (field, domain, range) => category(field, { scale: { domain, range } });
const ring = (filter, color, size) => ({ transform: [{ filter }], mark: { type: "point", color, size, opacity: 1 } });

function layered(values, height, encoding, ...layer) {
  const autosize = { type: "fit-x", contains: "padding" };
  return { data: { values }, height, encoding, layer, autosize, config: CHART_STYLE };
}

const CHARTS = {
  // Each `nutrient` and its `deviation`, which is null where it is unknown.
  deviations(rows) {
    const x = number("deviation", "median deviations from the median food", {
      scale: { domain: { unionWith: [-2.5, 2.5] }, nice: false },
      axis: { format: "d", values: [-2, -1, 0, 1, 2] },
    });
    const y = category("nutrient", { axis: { labelColor: INK }, scale: { domain: rows.map((row) => row.nutrient) } });
    const color = { condition: { test: "datum.deviation > 0", value: COLOURS[2] }, value: COLOURS[3] };
    const bars = { mark: { type: "bar", cornerRadiusEnd: 3, height: 14, tooltip: true }, encoding: { x, color } };
    const unknown = {
      transform: [{ filter: "!isValid(datum.deviation)" }],
      mark: { type: "text", text: "unknown", align: "left", dx: 6, color: MUTED },
      encoding: { x: { datum: 0, type: "quantitative" } },
    };
    return layered(rows, 184, { y }, bars, unknown);
  },

  // A column of `nutrient_group_curves`.
  byGroups(rows, measure, title) {
    const x = number("k", "number of groups", { axis: { tickMinStep: 1, format: "d", grid: false }, scale: { nice: false } });
    const line = { mark: { type: "line", color: COLOURS[3], point: { color: COLOURS[3] }, tooltip: true } };
    const known = rows.filter((row) => row[measure] !== null);
    return layered(known, 220, { x, y: number(measure, title) }, line, ring("datum.chosen", COLOURS[2], 220));
  },

  // A column of `diet_word_counts`, beside the same for data without clusters.
  byWords(rows, measure) {
    const lines = { "these people": measure, "people without clusters": `reference_${measure}` };
    const points = Object.entries(lines).flatMap(([variable, column]) =>
      rows.map((row) => ({ variable, words: row.words, value: row[column], ringed: row.current && column === measure })),
    );
    const axis = { values: rows.map((row) => row.words), grid: false, labelOverlap: "greedy" };
    const x = number("words", "number of diet words", { scale: { type: "log", nice: false }, axis });
    const color = colouredBy("variable", Object.keys(lines), [COLOURS[3], GREY]);
    const line = { mark: { type: "line", point: true, tooltip: true }, encoding: { color } };
    return layered(points, 200, { x, y: number("value", measure) }, line, ring("datum.ringed", INK, 200));
  },

  halos(foods) {
    const kinds = ["health halo", "less healthy, no halo", "other"];
    const points = foods.map((food) => ({ ...food, kind: kinds[food.halo ? 0 : food.less_healthy ? 1 : 2] }));
    const encoding = {
      x: number("nutrient_score", "nutrient score", { axis: { tickCount: 6 } }),
      y: number("perceived", "perceived healthiness", { scale: { zero: false } }),
      color: colouredBy("kind", kinds, [COLOURS[2], COLOURS[0], GREY]),
      tooltip: ["food", "perceived", "nutrient_score"].map((field) => ({ field })),
    };
    return layered(points, 440, encoding, { mark: { type: "circle", size: 45, opacity: 0.7, aria: false } });
  },
};
