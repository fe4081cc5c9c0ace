// What is selected, and the controls that change it.
"use strict";

const PLAY_INTERVAL_MS = 120;

const slider = typedById("slider", HTMLInputElement);
const sourceMenu = typedById("source", HTMLSelectElement);
const zoomMenu = typedById("zoom", HTMLSelectElement);

/**
 * A frame's pictures, with the buffer that it drew first.
 * @param {Frame} frame
 * @returns {{name: string, picture: Picture}[]}
 */
function sourcesOf({ buffers, screen }) {
  const named = buffers.map((picture) => ({
    name: picture.finished ? `${picture.name} (drawn in this frame)` : picture.name,
    picture,
  }));
  named.sort((a, b) => Number(b.picture.finished) - Number(a.picture.finished));
  return screen ? [...named, { name: "screen, as the beam showed it", picture: screen }] : named;
}

/**
 * What a picture is known by from frame to frame. The screen has no name.
 * @param {Picture} picture
 */
function keyOf(picture) {
  return "name" in picture ? picture.name : null;
}

class Viewer {
  position = 0;
  /** @type {Picture | null} The picture that the user chose; null follows the buffer being drawn. */
  chosen = null;
  /** @type {Picture | null} */
  picture = null;
  /** @type {number | null} */
  plane = null;
  /** @type {number | null} */
  blit = null;
  /** @type {Point | null} */
  pixel = null;
  /** @type {number | undefined} */
  timer;

  /** @param {Frame[]} frames At least one. */
  constructor(frames) {
    this.frames = frames;
  }

  get frame() {
    return this.frames[this.position];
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
    byId("blitter-slots").textContent = formatCount(frame.blitterSlots);
    byId("handler-slots").textContent = formatCount(frame.handlerSlots);
    showLegend(frame.lines);
    showBlits(frame.blits, this.toggleBlit);
    showDiagnostics(frame.diagnostics, this.toggleBlit);
    this.showPicture();
  }

  showPicture() {
    const { chosen } = this;
    const sources = sourcesOf(this.frame);
    const at = Math.max(0, sources.findIndex(({ picture }) => chosen && keyOf(picture) === keyOf(chosen)));
    sourceMenu.replaceChildren(...sources.map(({ name }) => make("option", "", name)));
    sourceMenu.selectedIndex = at;
    sourceMenu.hidden = sources.length === 0;

    this.picture = sources.at(at)?.picture ?? null;
    const { width = 0, height = 0 } = this.picture ?? {};
    if (this.pixel && (this.pixel.x >= width || this.pixel.y >= height)) this.pixel = null;
    this.showPlaneChoices(this.picture && "planes" in this.picture ? this.picture.planes.length : 0);
    drawPicture(this.picture, this.plane);
    scalePicture(Number(zoomMenu.value));
    this.selectPixel(this.pixel);
  }

  /** @param {number} depth */
  showPlaneChoices(depth) {
    if (this.plane !== null && this.plane >= depth) this.plane = null;
    const buttons = (depth ? [null, ...Array(depth).keys()] : []).map((plane, at) => {
      const button = makeButton("", plane === null ? "All planes" : String(plane), () => {
        this.plane = plane;
        this.showPicture();
        byId("planes").querySelectorAll("button")[at].focus();
      });
      button.ariaPressed = String(plane === this.plane);
      return button;
    });
    byId("planes").replaceChildren(...buttons);
  }

  /** @param {Point | null} pixel */
  selectPixel(pixel) {
    this.pixel = pixel;
    showPixel(this.picture, pixel, this.frame.blits, this.toggleBlit);
    this.showSelection();
  }

  /** @param {number | null} index */
  selectBlit(index) {
    this.blit = index;
    this.showSelection();
    if (index !== null) this.play(false);
    byId("blits").querySelector('[aria-pressed="true"]')?.scrollIntoView({ block: "nearest" });
  }

  /** @type {SelectBlit} */
  toggleBlit = (index) => this.selectBlit(index === this.blit ? null : index);

  /** @param {number} step */
  stepBlit(step) {
    const last = this.frame.blits.length - 1;
    if (last >= 0) this.selectBlit(Math.max(0, Math.min(last, (this.blit ?? -1) + step)));
  }

  showSelection() {
    const { blits, lines } = this.frame;
    const blit = this.blit === null ? null : blits[this.blit];
    showSelectedBlit(blits, this.blit);
    markPicture(this.picture, this.plane, blit, this.pixel);
    drawSlots(lines, blit);
  }

  /** @param {number} position */
  goTo(position) {
    this.play(false);
    this.showFrame(position);
  }

  /** @param {boolean} on */
  play(on) {
    clearInterval(this.timer);
    const advance = () => this.showFrame((this.position + 1) % this.frames.length);
    this.timer = on ? setInterval(advance, PLAY_INTERVAL_MS) : undefined;
    byId("play").textContent = on ? "Pause" : "Play";
  }
}

/** @param {Viewer} viewer */
function connectMouse(viewer) {
  byId("previous").onclick = () => viewer.goTo(viewer.position - 1);
  byId("next").onclick = () => viewer.goTo(viewer.position + 1);
  byId("play").onclick = () => viewer.play(viewer.timer === undefined);
  slider.oninput = () => viewer.goTo(slider.valueAsNumber);
  sourceMenu.onchange = () => {
    const at = sourceMenu.selectedIndex;
    viewer.chosen = at === 0 ? null : sourcesOf(viewer.frame)[at].picture;
    viewer.showPicture();
  };
  zoomMenu.onchange = () => scalePicture(Number(zoomMenu.value));
  window.onresize = byId("failures").ontoggle = () => scalePicture(Number(zoomMenu.value));
  pictureCanvas.onclick = (event) => viewer.selectPixel(pointIn(pictureCanvas, event));

  /** @param {MouseEvent} event */
  const slotUnder = (event) => slotAt(viewer.frame.lines, pointIn(slotCanvas, event));
  slotCanvas.onmousemove = (event) => (byId("slot-readout").textContent = slotUnder(event)?.text ?? "");
  slotCanvas.onmouseleave = () => byId("slot-readout").replaceChildren();
  slotCanvas.onclick = (event) => {
    const slot = slotUnder(event);
    const index = viewer.frame.blits.findIndex(({ start, end }) => slot && start <= slot.time && slot.time <= end);
    viewer.selectBlit(index < 0 ? null : index);
  };
}

/** @param {Viewer} viewer */
function connectKeys(viewer) {
  const actions = new Map([
    ["ArrowLeft", () => viewer.goTo(viewer.position - 1)],
    ["ArrowRight", () => viewer.goTo(viewer.position + 1)],
    ["ArrowUp", () => viewer.stepBlit(-1)],
    ["ArrowDown", () => viewer.stepBlit(1)],
    ["Escape", () => viewer.selectBlit(null)],
  ]);
  document.onkeydown = (event) => {
    const action = actions.get(event.key);
    const inMenu = event.target instanceof HTMLSelectElement && !/Left|Right/.test(event.key);
    if (!action || inMenu || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  };
}

/** @param {string} text */
function showNotice(text) {
  Object.assign(byId("notice"), { textContent: text, hidden: false });
}

/** @param {RunReport} report */
function showReport({ title, machine, totalFrames, failures, frames }) {
  document.title = `${title} · blitbob`;
  byId("title").textContent = title;
  const kept = frames.length < totalFrames ? ` · this report holds ${frames.length} of the frames` : "";
  byId("machine").textContent = machine + kept;
  showFailures(failures);
  if (frames.length === 0) return showNotice("No frames were recorded.");

  byId("frame-total").textContent = `of ${formatCount(totalFrames)}`;
  byId("main").hidden = byId("transport").hidden = false;
  slider.max = String(frames.length - 1);
  const viewer = new Viewer(frames);
  connectMouse(viewer);
  connectKeys(viewer);
  // Start where something is wrong.
  viewer.showFrame(frames.findIndex((frame) => frame.diagnostics.length > 0));
}

async function openReport() {
  try {
    showReport(await readReport(byId("data").textContent ?? ""));
  } catch (error) {
    showNotice(`This report cannot be shown: ${error}`);
    throw error;
  }
}

openReport();
