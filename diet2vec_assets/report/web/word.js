// The panel that describes one word.

const MOST_USES = 8;

const section = (title, note, ...content) =>
  element("section", {}, element("h3", {}, title), note && element("p", { class: "note" }, note), ...content);

const wordLink = (word, ...more) =>
  element("a", { href: addressOf(word) }, dot(word.colour), element("span", {}, word.name), ...more);

const chips = (texts) =>
  element("ul", { class: "chips" }, texts.map((text) => element("li", {}, text)));

// Links to words, each with a bar for its share.
function shareList(links, full = Math.max(...links.map((link) => link.share))) {
  const rows = links.map(({ word, share }) => {
    const width = `width:${(100 * share) / full}%;background:${word.colour}`;
    const bar = element("span", { class: "bar" }, element("i", { style: width }));
    return element("li", {}, wordLink(word, bar, element("b", {}, percent(share))));
  });
  return element("ol", { class: "links" }, rows);
}

function nutrientTable(title, word) {
  if (word.nutrients.every((value) => value === null)) return null;
  const cells = atlas.nutrients.map(([label, unit], i) => {
    const value = word.nutrients[i];
    const amount = element("dd", {}, figure(value), value !== null && element("small", {}, unit));
    return element("div", {}, element("dt", {}, label), amount);
  });
  return section(title, "", element("dl", { class: "nutrients" }, cells));
}

function usedIn(word, title, note) {
  const uses = [...word.usedIn].sort((a, b) => b.share - a.share).slice(0, MOST_USES);
  return uses.length > 0 && section(title, note, shareList(uses));
}

const byShare = (links) => [...links].sort((a, b) => b.share - a.share);

// The page's triangle of everyone, with this word's members and its average.
function triangle(word) {
  const svg = $("#triangle").content.firstElementChild.cloneNode(true);
  const members = svg.querySelector(".members");
  members.setAttribute("fill", word.colour);
  for (const [cx, cy] of word.members) {
    const circle = members.appendChild(document.createElementNS(svg.namespaceURI, "circle"));
    for (const pair of Object.entries({ cx, cy, r: 2.3 })) circle.setAttribute(...pair);
  }
  svg.querySelector(".ring").setAttribute("transform", `translate(${word.ring})`);
  const save = saveButton(() => svg.outerHTML, `diet-${word.word}`);
  return element("figure", {}, element("div", { class: "chart" }, svg), save);
}

function dietSections(word) {
  const shares = ["fat", "carbs", "protein", "alcohol"].flatMap((source, i) =>
    word.energy[i] === null ? [] : `${Math.round(word.energy[i])}% ${source}`,
  );
  const drawn = word.members.length < word.size ? ` ${word.members.length} members are drawn.` : "";
  return [
    word.members.length > 0 &&
      section(
        "Members by shares of energy",
        `The ring is their average day: ${shares.join(", ")}. ` +
          `Everyone is in grey.${drawn}`,
        triangle(word),
      ),
    section("Typical meals", "Share of a member's meals.", shareList(byShare(word.madeOf))),
    nutrientTable("An average day", word),
  ];
}

function mealSections(word) {
  return [
    section("Top foods", "Share of these meals that hold each.", shareList(byShare(word.madeOf), 1)),
    nutrientTable("An average meal", word),
    usedIn(word, "Typical of these diets", "Its share of a member's meals."),
  ];
}

function foodSections(word, chart) {
  const bars = word.deviations.map((deviation, i) => ({
    nutrient: atlas.nutrients[i + 1][0],
    deviation,
  }));
  const grams = word.serving_g === null ? "" : `, ${figure(word.serving_g)} g`;
  return [
    word.deviations.some((value) => value !== null) &&
      section("Nutrients per calorie", "", chart(CHARTS.deviations(bars))),
    word.top_foods.length
      ? section("Top members", "", chips(word.top_foods))
      : section("Top members", "Too few people logged these foods for their names to be shown."),
    usedIn(word, "A top food of these meals", "Share of those meals that hold it."),
    nutrientTable(`A median serving${grams}`, word),
  ];
}

function summary(word) {
  const share = percent(word.size / atlas.levels[word.level].total);
  const size = counted(word.size, ITEMS[word.level]);
  if (word.level !== "food") return `${size}, ${share} of all`;
  return word.entries ? `${size}, logged ${counted(word.entries, ["time", "times"])}` : size;
}

let panelCharts = [];

function describe(panel, word) {
  const charts = [];
  const chart = (spec) => charts[charts.push([element("figure", {}), spec]) - 1][0];
  const sections = { diet: dietSections, meal: mealSections, food: foodSections }[word.level];
  const nearest = word.nearest_words.map((id) => atlas.levels[word.level].byId.get(id));
  const links = nearest.map((other) => element("li", {}, wordLink(other)));
  const kind = word.kind === "unknown" ? "" : ` · ${word.kind}`;
  const notes = atlas.notes[word.level][word.word];
  const parts = [
    element("p", { class: "eyebrow" }, dot(word.colour), `${word.level} word ${word.word}${kind}`),
    element("h2", { tabindex: -1 }, word.name),
    element("p", { class: "lead" }, summary(word)),
    notes && chips(notes),
    ...sections(word, chart),
    links.length > 0 && section("Nearest words", "", element("ul", { class: "links" }, links)),
  ];
  panel.replaceChildren(...parts.filter(Boolean));
  panel.scrollTop = 0;
  for (const drawing of panelCharts) drawing.then((view) => view.finalize());
  panelCharts = charts.map(([holder, spec]) => drawChart(holder, spec, `${word.level}-${word.word}`));
}
