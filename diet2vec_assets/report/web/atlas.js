// The address says what is shown, such as #meal/12 or #audit, so links and Back just work.

const WORDS_LISTED = 60;
const EXPLAINED = {
  diet: "Groups of people who eat alike. Area shows people.",
  meal: "Groups of meals made of like foods. Area shows meals.",
  food: "Groups of foods alike in name and nutrients. Area shows use.",
};
const lastChosen = {};
let shownLevel;

const map = await WordMap.create($("#map"), (word) => (location.hash = addressOf(word)));

function listWords(level, count) {
  const { words } = atlas.levels[level];
  const rows = words.slice(0, count).map((word) => {
    const use = element("b", {}, word.use.toLocaleString("en"));
    return element("li", {}, wordLink(word, use));
  });
  $("#words").replaceChildren(...rows);
  $("#more").hidden = count >= words.length;
  $("#more").onclick = () => {
    listWords(level, 4 * count);
    $("#words").children[count].firstChild.focus();
  };
}

function showLevel(level) {
  const { words, legend } = atlas.levels[level];
  const keys = Object.entries(legend).map(([kind, colour]) => element("li", {}, dot(colour), kind));
  const unit = words[0].entries ? "times logged" : ITEMS[level][1];
  $("#map-title").textContent = counted(words.length, [`${level} word`, `${level} words`]);
  $("#map-note").textContent = EXPLAINED[level];
  $("#list-title").textContent = `The ${level} words, by ${unit}`;
  $("#legend").replaceChildren(...keys);
  listWords(level, WORDS_LISTED);
  shownLevel = level;
}

function showWord(level, id, followed) {
  const { words, byId } = atlas.levels[level];
  const word = (lastChosen[level] = byId.get(Number(id)) ?? lastChosen[level] ?? words[0]);
  if (level !== shownLevel) showLevel(level);
  map.show(words, word);
  describe($("#word"), word);
  $("#announcer").textContent = `${level} word ${word.word}: ${word.name}`;
  $("#peek").replaceChildren(dot(word.colour), element("span", {}, word.name), "↓");
  if (followed && id) goToWord();
}

// On a phone the panel lies below the map, so it has to be brought into view.
function goToWord() {
  const isBeside = $("#word").offsetTop === $("#map-card").offsetTop;
  $("#word h2").focus({ preventScroll: true });
  if (isBeside) scrollTo(0, 0);
  else $("#word").scrollIntoView();
}

function drawCharts(page) {
  for (const holder of page.querySelectorAll("figure[data-kind]")) {
    if (holder.drawnAt === holder.clientWidth) continue;
    holder.drawnAt = holder.clientWidth;
    const spec = CHARTS[holder.dataset.kind](...JSON.parse(holder.dataset.arguments));
    drawChart(holder, spec, holder.dataset.name);
  }
}

function route() {
  const tabs = [...document.querySelectorAll("nav a")];
  const [asked, id] = location.hash.split("/");
  const tab = tabs.find((link) => link.hash === asked) ?? tabs[0];
  const name = tab.hash.slice(1);
  const page = $(LEVELS.includes(name) ? "#page-explorer" : `#page-${name}`);
  const followed = document.activeElement.closest("#word, #words, #search, .page");
  for (const link of tabs) link.setAttribute("aria-current", link === tab && "page");
  for (const other of document.querySelectorAll("main > div")) other.hidden = other !== page;
  if (LEVELS.includes(name)) showWord(name, id, followed);
  else drawCharts(page);
}

offerSearch($("#search"), $("#results"), (word) => {
  history.pushState(null, "", addressOf(word));
  route();
});
$("#zoom-in").onclick = () => map.zoomBy(1.8);
$("#zoom-out").onclick = () => map.zoomBy(1 / 1.8);
$("#zoom-all").onclick = () => map.zoomBy(0);
$("#save-map").onclick = async () => saveSvg(await map.view.toSVG(), `${shownLevel}-words`);
$("#peek").onclick = goToWord;
addEventListener("hashchange", route);
addEventListener("resize", () => drawCharts($("main > div:not([hidden])")));
route();
