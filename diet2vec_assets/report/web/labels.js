// Which words on the map get a label, and where it goes. The most used words choose first.

const LABEL = { width: 140, line: 14, lines: 3, gap: 5, tries: 300, pixelsEach: 7000 };
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `12.5px ${FONT}`;
const widthOf = (text) => ruler.measureText(text).width;

function wrapped(name) {
  const lines = [];
  for (const part of name.split(/\s+/)) {
    const longer = `${lines.at(-1)} ${part}`;
    if (lines.length && widthOf(longer) <= LABEL.width) lines[lines.length - 1] = longer;
    else lines.push(part.length > 24 ? `${part.slice(0, 23)}…` : part);
  }
  const last = LABEL.lines - 1;
  if (lines.length > LABEL.lines) lines.splice(last, Infinity, `${lines[last]}…`);
  return { lines, width: Math.max(...lines.map(widthOf)), height: lines.length * LABEL.line };
}

// A box is placed by the middle of its top edge.
const overlap = (a, b, gap) =>
  Math.abs(a.x - b.x) < (a.width + b.width) / 2 + gap &&
  a.y < b.y + b.height + gap &&
  b.y < a.y + a.height + gap;

// Below, above, right and left of a word's bubble, as far as the map has room.
function spotsFor(word, map) {
  const { x, y, radius } = map.place(word);
  const bold = word === map.chosen;
  const text = (word.label ??= wrapped(word.name));
  const [half, reach] = [(text.width * (bold ? 1.12 : 1)) / 2, radius + (bold ? 7 : 3)];
  const inside = Math.min(Math.max(x, half), map.width - half);
  return [
    [inside, y + reach],
    [inside, y - reach - text.height],
    [x + reach + half, y - text.height / 2],
    [x - reach - half, y - text.height / 2],
  ]
    .filter(([x, y]) => x >= half && x <= map.width - half && y > 0 && y + text.height < map.height)
    .map(([x, y]) => ({ ...text, x, y, width: 2 * half, weight: bold ? 700 : 400, word }));
}

function placeLabels(visible, map) {
  const candidates = visible.slice(0, LABEL.tries);
  const bubbles = [map.chosen, ...candidates].map((word) => {
    const { x, y, radius } = map.place(word);
    return { x, y: y - 0.8 * radius, width: 1.6 * radius, height: 1.6 * radius, word };
  });
  // A label on a bubble about as large as its own would seem to name that one.
  const misleads = (box) =>
    bubbles.some(
      (bubble) =>
        bubble.word !== box.word &&
        (bubble.word === map.chosen || bubble.word.radius > 0.7 * box.word.radius) &&
        overlap(box, bubble, 0),
    );
  const covered = (box) => bubbles.filter((bubble) => overlap(box, bubble, 0)).length;
  const clearest = (spots) => spots.sort((a, b) => covered(a) - covered(b))[0];
  let placed = [];
  const isFree = (box) => !placed.some((other) => overlap(box, other, LABEL.gap));
  const insist = (word) => {
    const spots = visible.includes(word) ? spotsFor(word, map) : [];
    const box = clearest(spots);
    if (box) placed = [...placed.filter((other) => !overlap(box, other, LABEL.gap)), box];
  };
  insist(map.chosen);
  for (const word of candidates.filter((other) => other !== map.chosen)) {
    const box = clearest(spotsFor(word, map).filter((spot) => isFree(spot) && !misleads(spot)));
    if (box && placed.push(box) * LABEL.pixelsEach > map.width * map.height) break;
  }
  if (!placed.some((box) => box.word === map.hovered)) insist(map.hovered);
  return placed.map(({ x, y, lines, weight }) => ({ x, y, lines, weight }));
}
