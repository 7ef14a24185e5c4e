// What every part of the page shares. Text enters the page only as text nodes, never as HTML.

const atlas = JSON.parse(document.getElementById("data").textContent);
const LEVELS = Object.keys(atlas.levels);
const ITEMS = {
  diet: ["person", "people"],
  meal: ["meal", "meals"],
  food: ["food", "foods"],
};

LEVELS.forEach((name) => {
  const level = atlas.levels[name];
  level.byId = new Map(level.words.map((word) => [word.word, word]));
  level.total = level.words.reduce((sum, word) => sum + word.size, 0);
  for (const word of level.words) {
    Object.assign(word, { level: name, colour: level.legend[word.kind], usedIn: [] });
  }
});
LEVELS.slice(0, -1).forEach((name, depth) => {
  const below = atlas.levels[LEVELS[depth + 1]];
  for (const word of atlas.levels[name].words) {
    word.madeOf = word.parts.map((id, i) => ({ word: below.byId.get(id), share: word.shares[i] }));
    for (const part of word.madeOf) part.word.usedIn.push({ word, share: part.share });
  }
});

const $ = (selector) => document.querySelector(selector);
const addressOf = (word) => `#${word.level}/${word.word}`;
const counted = (count, [one, many]) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const figure = (value) =>
  value === null ? "–" : value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 1 : 0 });

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const dot = (colour) => element("i", { class: "dot", style: `background:${colour}` });

function saveSvg(svg, name) {
  const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  element("a", { href, download: `${name}.svg` }).click();
}

function saveButton(toSvg, name) {
  const button = element("button", { class: "save", "aria-label": "Save this chart as SVG" }, "SVG");
  button.onclick = async () => saveSvg(await toSvg(), name);
  return button;
}

// Draws a Vega-Lite chart as wide as its holder, with a button to save it.
async function drawChart(holder, spec, name) {
  const canvas = element("div", { class: "chart" });
  holder.replaceChildren(canvas);
  const sized = { width: canvas.clientWidth, ...spec };
  const { view } = await vegaEmbed(canvas, sized, { actions: false, renderer: "svg" });
  holder.append(saveButton(() => view.toSVG(), name));
  return view;
}
