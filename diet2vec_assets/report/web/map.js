// The map of one level's words. Vega draws it; this moves it, by mouse, touch or key.

const MOST_ZOOM = 60;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class WordMap {
  static async create(holder, onChoose) {
    const options = { mode: "vega", renderer: "canvas", actions: false, tooltip: false };
    const { view } = await vegaEmbed(holder.firstElementChild, atlas.map, options);
    return new WordMap(holder, view.signal("font", FONT), onChoose);
  }

  constructor(holder, view, onChoose) {
    Object.assign(this, { holder, view, onChoose, words: [], pointers: new Map() });
    holder.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    holder.onkeydown = (event) => this.key(event);
    holder.onpointerdown = (event) => this.press(event);
    holder.onpointermove = (event) => this.move(event);
    holder.onpointerup = holder.onpointercancel = (event) => this.release(event);
    holder.onpointerleave = () => this.hover(undefined);
    new ResizeObserver(() => this.measure() && this.redraw()).observe(holder);
  }

  show(words, chosen) {
    const arrived = words !== this.words;
    Object.assign(this, { words, chosen, hovered: undefined });
    if (arrived) {
      Object.assign(this, { zoom: 1, centre: { x: 0.5, y: 0.5 }, width: 0 });
      this.view.data("words", words.map(({ x, y, radius, colour }) => ({ x, y, radius, colour })));
    }
    this.measure();
    if (!this.isVisible(chosen)) this.centre = { x: chosen.x, y: chosen.y };
    this.draw();
  }

  // Returns whether the room for the map has changed.
  measure() {
    const { clientWidth: width, clientHeight: height } = this.holder;
    if (!width || !this.words.length || (width === this.width && height === this.height)) return;
    const margin = 16 + this.words[0].radius * Math.min(width, height);
    Object.assign(this, { width, height, margin });
    return this.view.width(width).height(height);
  }

  get frame() {
    const width = (this.width - 2 * this.margin) * this.zoom;
    const height = (this.height - 2 * this.margin) * this.zoom;
    const left = this.width / 2 - this.centre.x * width;
    const top = this.height / 2 - this.centre.y * height;
    // Bubbles grow more slowly than the map, which makes room for labels.
    return { left, top, width, height, swell: Math.min(width, height) / this.zoom ** 0.65 };
  }

  place(word, { left, top, width, height, swell } = this.frame) {
    return { x: left + word.x * width, y: top + word.y * height, radius: word.radius * swell };
  }

  isVisible(word, frame) {
    const { x, y } = this.place(word, frame);
    return x > 0 && x < this.width && y > 0 && y < this.height;
  }

  draw() {
    const reach = 0.5 / this.zoom;
    for (const axis of "xy") {
      this.centre[axis] = Math.min(Math.max(this.centre[axis], reach), 1 - reach);
    }
    const frame = this.frame;
    const visible = this.words.filter((word) => this.isVisible(word, frame));
    const labels = placeLabels(visible, this);
    const rings = [this.chosen, this.hovered]
      .filter(Boolean)
      .map((word) => ({ ...this.place(word), width: word === this.chosen ? 2.5 : 1 }));
    // Until it is zoomed in, a finger on the map scrolls the page.
    this.holder.style.touchAction = this.zoom > 1 ? "none" : "pan-y";
    this.holder.dataset.zoom = this.zoom.toFixed(2);
    this.view
      .signal("frame", frame)
      .data("rings", rings)
      .data("labels", [...labels.map((label) => ({ ...label, halo: true })), ...labels])
      .run();
  }

  redraw() {
    cancelAnimationFrame(this.pending);
    this.pending = requestAnimationFrame(() => this.draw());
  }

  pan(right, down) {
    this.centre.x -= right / this.frame.width;
    this.centre.y -= down / this.frame.height;
    this.redraw();
  }

  // The point `at` stays where it is on the screen.
  zoomBy(factor, at = this.focus()) {
    const zoom = Math.min(Math.max(this.zoom * factor, 1), MOST_ZOOM);
    const shift = 1 - zoom / this.zoom;
    this.zoom = zoom;
    this.pan((at.x - this.width / 2) * shift, (at.y - this.height / 2) * shift);
  }

  focus() {
    const middle = { x: this.width / 2, y: this.height / 2 };
    return this.isVisible(this.chosen) ? this.place(this.chosen) : middle;
  }

  // The word for which `cost(right, down, radius)` from a point is least, if any has one.
  best(from, cost) {
    let [frame, least, found] = [this.frame, Infinity];
    for (const word of this.words) {
      const { x, y, radius } = this.place(word, frame);
      const value = cost(x - from.x, y - from.y, radius);
      if (value < least) [least, found] = [value, word];
    }
    return found;
  }

  under(point) {
    return this.best(point, (right, down, radius) => {
      const distance = Math.hypot(right, down);
      return distance < radius + 14 ? distance / (radius + 14) : Infinity;
    });
  }

  hover(word) {
    if (word === this.hovered) return;
    this.hovered = word;
    this.holder.style.cursor = word ? "pointer" : "grab";
    this.redraw();
  }

  pointOf(event) {
    const box = this.holder.getBoundingClientRect();
    return { x: event.clientX - box.left, y: event.clientY - box.top };
  }

  wheel(event) {
    if (event.deltaY > 0 && this.zoom === 1) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    this.zoomBy(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), this.pointOf(event));
  }

  press(event) {
    this.holder.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, this.pointOf(event));
    this.travelled = this.pointers.size > 1 ? Infinity : 0;
  }

  move(event) {
    const [before, now] = [this.pointers.get(event.pointerId), this.pointOf(event)];
    if (!before) return this.hover(this.under(now));
    const other = [...this.pointers.values()].find((point) => point !== before);
    const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
    this.pointers.set(event.pointerId, now);
    this.travelled += apart(before, now);
    if (other) this.zoomBy(apart(now, other) / (apart(before, other) || 1), other);
    else this.pan(now.x - before.x, now.y - before.y);
  }

  release(event) {
    const tapped = this.pointers.delete(event.pointerId) && this.travelled < 8;
    const word = tapped && event.type === "pointerup" && this.under(this.pointOf(event));
    if (word) this.onChoose(word);
  }

  key(event) {
    const factor = { "+": 1.6, "=": 1.6, "-": 1 / 1.6, 0: 0 }[event.key];
    const direction = ARROWS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (factor !== undefined) this.zoomBy(factor);
    if (!direction) return;
    event.preventDefault();
    const [x, y] = direction;
    const word = this.best(this.place(this.chosen), (right, down) => {
      const [along, across] = [right * x + down * y, Math.abs(right * y - down * x)];
      return along > 0 ? along + 2 * across : Infinity;
    });
    if (word) this.onChoose(word);
  }
}
