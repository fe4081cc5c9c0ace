// What is selected, and showing it.
"use strict";
/* exported Viewer, slider, sourceMenu, zoomMenu, orderMenu, remark */

const FRAME_MS = 20;
/** A held key has come to rest after so long. */
const REST_MS = 120;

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

/** @param {string} text Why something that was asked for is not on show; or nothing. */
function remark(text) {
  Object.assign(byId("remark"), { textContent: text, hidden: !text });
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
  list = LISTS[0];
  /** @type {number | undefined} */
  timer;
  /** @type {number | undefined} It runs while a key is held. */
  restTimer;

  /**
   * @param {Frame[]} frames At least one.
   * @param {Run} run
   */
  constructor(frames, run) {
    this.frames = frames;
    this.run = run;
  }

  get frame() {
    return this.frames[this.position];
  }

  /** While the frames go by, the lists are blank, which keeps it quick. */
  get isMoving() {
    return this.timer !== undefined || this.restTimer !== undefined;
  }

  /** @param {number} position */
  showFrame(position) {
    const last = this.frames.length - 1;
    this.position = Math.max(0, Math.min(last, position));
    this.blit = null;
    const frame = this.frame;
    slider.value = String(this.position);
    byId("previous").toggleAttribute("disabled", this.position === 0);
    byId("next").toggleAttribute("disabled", this.position === last);
    byId("frame-number").textContent = formatCount(frame.number);
    byId("main").classList.toggle("playing", this.isMoving);
    markLoad(frame.number);
    if (!this.isMoving) {
      showBudget(frame, this.run.profile);
      showLegend(frame.lines);
      showDiagnostics(frame, this.select);
      this.showLists();
    }
    this.showPicture();
    this.showHovered();
  }

  showLists() {
    showBlits(this.frame, orderMenu.value, this.select);
    showList(this.frame, this.list);
  }

  showPicture() {
    const sources = sourcesOf(this.frame);
    const at = Math.max(0, sources.findIndex(({ key }) => key === this.chosen));
    if (!this.isMoving) {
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
    if (width !== oldWidth || height !== oldHeight || !this.isMoving) scalePicture(Number(zoomMenu.value), this.picture);
    this.selectPixel(this.pixel);
  }

  rescale() {
    scalePicture(Number(zoomMenu.value), this.picture);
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
    if (!this.isMoving) showPixel(this.picture, pixel, this.frames.slice(0, this.position + 1), this.select);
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

  /** @type {Select} A blit that is named by its start may be in an earlier frame than what names it. */
  select = ({ frame, blit = null, started, pixel }) => {
    const distances = this.frames.map(({ number }) => Math.abs(number - frame));
    const nearest = distances.indexOf(Math.min(...distances));
    const isHeld = distances[nearest] === 0;
    const named = blit === null && isHeld ? findBlit(this.frames, started) : null;
    const position = named?.position ?? nearest;
    if (position !== this.position || this.isMoving) this.goTo(position);
    const index = named?.blit ?? blit;
    this.blit = isHeld && index !== null && index in this.frame.blits ? index : null;
    if (pixel && isHeld) [this.chosen, this.pixel] = [pixel.buffer, { x: pixel.x, y: pixel.y }];
    const unseen = this.bringBlitIntoView();
    this.showPicture();
    if (this.pixel) revealPixel(this.pixel);
    byId("blits").querySelector('[aria-pressed="true"]')?.scrollIntoView({ block: "nearest" });

    const { number } = this.frame;
    if (!isHeld) remark(`This report does not hold frame ${frame}; this is the nearest. To see it, run with --record-from ${frame}.`);
    else if (number !== frame) remark(`The blit that frame ${frame} names ran in frame ${number}.`);
    else if (typeof started === "number" && this.blit === null) remark("That blit ran in a frame that this report does not hold.");
    else remark(unseen);
  };

  /** Chooses a picture in which the selected blit can be outlined, or says why there is none. */
  bringBlitIntoView() {
    if (this.blit === null) return "";
    const { blits, buffers } = this.frame;
    const { writes } = blits[this.blit];
    const written = buffers.find((buffer) => writes.some((address, at) => at % 2 === 0 && holds(buffer, address)));
    if (this.list !== LISTS[0]) showList(this.frame, (this.list = LISTS[0]));
    if (!written) return writes.length ? `That blit wrote at ${formatAddress(writes[0])}, in none of the pictures.` : "That blit wrote nothing.";
    const isCurrent = this.chosen === written.name || (this.chosen === null && sourcesOf(this.frame)[0].picture === written);
    if (!isCurrent) this.chosen = written.name;
    if (this.plane !== null && !wordsOutline(written, this.plane, blits[this.blit])) this.plane = null;
    return "";
  }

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
    if (this.isMoving) return;
    showSelectedBlit(this.frame, this.blit, this.run.sources);
    /** @type {(menu: HTMLSelectElement) => string | null} */
    const choice = (menu) => (menu.selectedIndex > 0 ? menu.value : null);
    const view = { zoom: choice(zoomMenu), order: choice(orderMenu), list: this.list === LISTS[0] ? null : this.list };
    const kept = { frame: this.frame.number, buffer: this.chosen, plane: this.plane, blit: this.blit, ...this.pixel, ...view };
    const pairs = Object.entries(kept).flatMap(([key, value]) => (value === null ? [] : [[key, String(value)]]));
    history.replaceState(null, "", `#${new URLSearchParams(pairs)}`);
  }

  /** @param {URLSearchParams} kept What `showSelection` put into the address. */
  restore(kept) {
    const [frame, plane, blit, x, y] = ["frame", "plane", "blit", "x", "y"].map((key) => {
      const value = parseInt(kept.get(key) ?? "");
      return value >= 0 ? value : null;
    });
    for (const menu of [zoomMenu, orderMenu]) {
      menu.selectedIndex = Math.max(0, [...menu.options].findIndex(({ value }) => value === kept.get(menu.id)));
    }
    this.plane = plane;
    this.select({ frame: frame ?? 1, blit });
    this.list = LISTS.find((list) => list === kept.get("list")) ?? LISTS[0];
    this.showLists();
    [this.chosen, this.pixel] = [kept.get("buffer") ?? this.chosen, x === null || y === null ? null : { x, y }];
    this.showPicture();
  }

  showHovered() {
    byId("slot-readout").textContent = (this.hovered && slotAt(this.frame.lines, this.hovered)?.text) ?? "";
  }

  /**
   * @param {number} position
   * @param {boolean} isRepeat A key is being held.
   */
  goTo(position, isRepeat = false) {
    clearTimeout(this.restTimer);
    this.restTimer = isRepeat ? setTimeout(() => this.goTo(this.position), REST_MS) : undefined;
    this.position = position;
    remark("");
    this.play(false);
  }

  /** @param {boolean} on */
  play(on) {
    clearInterval(this.timer);
    const advance = () => this.showFrame((this.position + 1) % this.frames.length);
    this.timer = on && this.frames.length > 1 ? setInterval(advance, FRAME_MS) : undefined;
    byId("play").textContent = this.timer === undefined ? "Play" : "Pause";
    if (on) history.replaceState(null, "", "#");
    else this.showFrame(this.position);
  }
}
