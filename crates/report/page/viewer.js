// What is selected, and showing it.
"use strict";
/* exported Viewer, slider, sourceMenu, zoomMenu, orderMenu */

const FRAME_MS = 20;

const slider = typedById("slider", HTMLInputElement);
const sourceMenu = typedById("source", HTMLSelectElement);
const zoomMenu = typedById("zoom", HTMLSelectElement);
const orderMenu = typedById("order", HTMLSelectElement);

/**
 * A frame's pictures, with the one that it finished first. A key lasts from frame to frame.
 * @param {Frame} frame
 * @returns {{key: string, name: string, picture: Picture}[]}
 */
function sourcesOf({ buffers, screen }) {
  const named = buffers.map((picture) => ({
    key: picture.name,
    name: picture.finished ? `${picture.name} (drawn in this frame)` : picture.name,
    picture,
  }));
  const shown = screen ? [{ key: "screen", name: "screen, as the beam showed it", picture: screen }] : [];
  return [...named.filter((it) => it.picture.finished), ...shown, ...named.filter((it) => !it.picture.finished)];
}

class Viewer {
  position = 0;
  /** @type {string | null} The key of the picture that the user chose; null follows the first. */
  chosen = null;
  /** @type {Picture | null} */
  picture = null;
  /** @type {number | null} */
  plane = null;
  /** @type {number | null} */
  blit = null;
  /** @type {Point | null} */
  pixel = null;
  /** @type {Point | null} The slot under the mouse. */
  hovered = null;
  /** @type {number | undefined} */
  timer;

  /**
   * @param {Frame[]} frames At least one.
   * @param {Run["sources"]} sources
   */
  constructor(frames, sources) {
    this.frames = frames;
    this.sources = sources;
  }

  get frame() {
    return this.frames[this.position];
  }

  /**
   * While playing, the lists stay as they are, which keeps it quick and their buttons usable.
   * @param {number} position
   */
  showFrame(position) {
    const last = this.frames.length - 1;
    this.position = Math.max(0, Math.min(last, position));
    this.blit = null;
    const frame = this.frame;
    slider.value = String(this.position);
    byId("previous").toggleAttribute("disabled", this.position === 0);
    byId("next").toggleAttribute("disabled", this.position === last);
    byId("frame-number").textContent = formatCount(frame.number);
    markLoad(frame.number);
    if (this.timer === undefined) {
      showBudget(frame);
      showLegend(frame.lines);
      showBlits(frame, orderMenu.value, this.select);
      showDiagnostics(frame, this.frames, this.select);
    }
    this.showPicture();
    this.showHovered();
  }

  showPicture() {
    const sources = sourcesOf(this.frame);
    const at = Math.max(0, sources.findIndex(({ key }) => key === this.chosen));
    if (this.timer === undefined) {
      sourceMenu.replaceChildren(...sources.map(({ key, name }) => new Option(name, key)));
      sourceMenu.selectedIndex = at;
      sourceMenu.hidden = sources.length === 0;
    }
    const { width: oldWidth, height: oldHeight } = this.picture ?? {};
    this.picture = sources.at(at)?.picture ?? null;
    const { width = 0, height = 0 } = this.picture ?? {};
    if (this.pixel && (this.pixel.x >= width || this.pixel.y >= height)) this.pixel = null;
    this.showPlaneChoices(this.picture && "planes" in this.picture ? this.picture.planes.length : 0);
    drawPicture(this.picture, this.plane);
    if (width !== oldWidth || height !== oldHeight) this.rescale();
    this.selectPixel(this.pixel);
  }

  rescale() {
    scalePicture(Number(zoomMenu.value));
    if (this.pixel) revealPixel(this.pixel);
  }

  /** @param {number} depth */
  showPlaneChoices(depth) {
    if (this.plane !== null && this.plane >= depth) this.plane = null;
    const [planes, group] = [depth ? [null, ...Array(depth).keys()] : [], byId("planes")];
    /** @type {(plane: number | null) => HTMLElement} */
    const button = (plane) =>
      makeButton("", plane === null ? "All planes" : String(plane), () => {
        this.plane = plane;
        this.showPicture();
      });
    if (group.children.length !== planes.length) group.replaceChildren(...planes.map(button));
    planes.forEach((plane, at) => (group.children[at].ariaPressed = String(plane === this.plane)));
  }

  /** @param {Point | null} pixel */
  selectPixel(pixel) {
    this.pixel = pixel;
    if (this.timer === undefined) showPixel(this.picture, pixel, this.frames.slice(0, this.position + 1), this.select);
    this.showSelection();
  }

  /** @type {(x: number, y: number) => void} */
  movePixel = (x, y) => {
    const { width = 1, height = 1 } = this.picture ?? {};
    const from = this.pixel ?? { x: (width >> 1) - x, y: (height >> 1) - y };
    const pixel = { x: Math.max(0, Math.min(width - 1, from.x + x)), y: Math.max(0, Math.min(height - 1, from.y + y)) };
    this.selectPixel(pixel);
    revealPixel(pixel);
  };

  /** @type {Select} */
  select = ({ frame, blit = null, started, pixel }) => {
    const distances = this.frames.map(({ number }) => Math.abs(number - frame));
    const position = distances.indexOf(Math.min(...distances));
    if (position !== this.position || this.timer !== undefined) this.goTo(position);
    const { blits, buffers } = this.frame;
    const index = blit ?? blits.findIndex(({ start }) => start === started);
    this.blit = index in blits ? index : null;
    const target = blits[index]?.writes[0];
    const written = buffers.find((buffer) => holds(buffer, target));
    const isShown = this.picture && "rgb" in this.picture && fetches(this.picture, written);
    if (pixel) [this.chosen, this.pixel] = [pixel.buffer, { x: pixel.x, y: pixel.y }];
    else if (written && written !== this.picture && !isShown) this.chosen = written.name;
    this.showPicture();
    if (this.pixel) revealPixel(this.pixel);
    byId("blits").querySelector('[aria-pressed="true"]')?.scrollIntoView({ block: "nearest" });
  };

  /** @param {number} step Rows of the list, as it is sorted. */
  stepBlit(step) {
    const rows = [...byId("blits").querySelectorAll("button")];
    const at = rows.findIndex((row) => row.ariaPressed === "true");
    const row = rows.at(Math.max(0, Math.min(rows.length - 1, at + step)));
    row?.click();
    row?.focus();
  }

  showSelection() {
    const { blits, lines } = this.frame;
    const blit = this.blit === null ? null : blits[this.blit];
    markPicture(this.picture, this.plane, blit, this.pixel);
    drawSlots(lines, blit);
    if (this.timer !== undefined) return;
    showSelectedBlit(this.frame, this.blit, this.sources);
    const kept = { frame: this.frame.number, buffer: this.chosen, plane: this.plane, blit: this.blit, ...this.pixel };
    const pairs = Object.entries(kept).flatMap(([key, value]) => (value === null ? [] : [[key, String(value)]]));
    history.replaceState(null, "", `#${new URLSearchParams(pairs)}`);
  }

  /** @param {URLSearchParams} kept What `showSelection` put into the address. */
  restore(kept) {
    const [frame, plane, blit, x, y] = ["frame", "plane", "blit", "x", "y"].map((key) => {
      const value = parseInt(kept.get(key) ?? "");
      return value >= 0 ? value : null;
    });
    this.plane = plane;
    this.select({ frame: frame ?? 1, blit });
    [this.chosen, this.pixel] = [kept.get("buffer"), x === null || y === null ? null : { x, y }];
    this.showPicture();
  }

  showHovered() {
    byId("slot-readout").textContent = (this.hovered && slotAt(this.frame.lines, this.hovered)?.text) ?? "";
  }

  /** @param {number} position */
  goTo(position) {
    this.position = position;
    this.play(false);
  }

  /** @param {boolean} on */
  play(on) {
    clearInterval(this.timer);
    const advance = () => this.showFrame((this.position + 1) % this.frames.length);
    this.timer = on && this.frames.length > 1 ? setInterval(advance, FRAME_MS) : undefined;
    byId("play").textContent = this.timer === undefined ? "Play" : "Pause";
    byId("main").classList.toggle("playing", this.timer !== undefined);
    if (!on) this.showFrame(this.position);
  }
}
