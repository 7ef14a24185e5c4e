// One search box for every level, which follows the ARIA combobox pattern.

const RESULTS_A_LEVEL = 5;
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// Words named for the query come first, then those with a member that is, then by use.
function findWords(query) {
  const terms = folded(query).split(/\s+/).filter(Boolean);
  const holds = (text) => terms.every((term) => text.includes(term));
  const starts = (text) => text.split(/[^\p{L}\p{N}]+/u).some((part) => part.startsWith(terms[0]));
  const rank = (word) => {
    word.memberNames ??= word.top_foods ?? word.madeOf.map((part) => part.word.name);
    const [name, ...members] = (word.texts ??= [word.name, ...word.memberNames].map(folded));
    if (name === terms.join(" ") || String(word.word) === query.trim()) return { word, rank: 0 };
    if (holds(name)) return { word, rank: starts(name) ? 1 : 3 };
    const found = members.findIndex(holds);
    return found >= 0 && { word, rank: starts(members[found]) ? 2 : 4, via: word.memberNames[found] };
  };
  if (!terms.length) return [];
  const best = (level) =>
    atlas.levels[level].words
      .map(rank)
      .filter(Boolean)
      .sort((a, b) => a.rank - b.rank)
      .slice(0, RESULTS_A_LEVEL);
  return [...LEVELS].reverse().flatMap(best).sort((a, b) => (a.rank > 2) - (b.rank > 2));
}

function offerSearch(box, list, onChoose) {
  let [results, active] = [[], 0];

  function open(isOpen) {
    list.hidden = !isOpen;
    box.setAttribute("aria-expanded", isOpen);
    box.setAttribute("aria-activedescendant", isOpen && results.length ? `result-${active}` : "");
    [...list.children].forEach((row, i) => row.setAttribute("aria-selected", i === active));
    if (isOpen) list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function choose(word) {
    open(false);
    onChoose(word);
  }

  box.oninput = box.onfocus = () => {
    [results, active] = [findWords(box.value), 0];
    const rows = results.map(({ word, via }, i) => {
      const name = element("span", {}, word.name, via && element("small", {}, via));
      const role = { id: `result-${i}`, role: "option" };
      const row = element("li", role, dot(word.colour), name, element("em", {}, word.level));
      row.onclick = () => choose(word);
      return row;
    });
    list.replaceChildren(...(rows.length ? rows : [element("li", {}, "No word matches.")]));
    open(box.value.trim() !== "");
  };
  box.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") open(false);
    if (!results.length) return;
    if (event.key === "Enter") choose(results[active].word);
    if (!step) return;
    event.preventDefault();
    active = (active + step + results.length) % results.length;
    open(true);
  };
  box.onblur = () => open(false);
  list.onmousedown = (event) => event.preventDefault(); // or the box would blur before the click
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === box) return;
    event.preventDefault();
    box.select();
    box.focus();
  });
}
