// The controls, and opening the report.
"use strict";

/** @param {Viewer} viewer */
function connectMouse(viewer) {
  byId("previous").onclick = () => viewer.goTo(viewer.position - 1);
  byId("next").onclick = () => viewer.goTo(viewer.position + 1);
  byId("play").onclick = () => viewer.play(viewer.timer === undefined);
  slider.oninput = () => viewer.goTo(slider.valueAsNumber);
  /** @type {(list: string) => void} */
  const relist = (list) => {
    viewer.list = list;
    viewer.showLists();
    viewer.showSelection();
  };
  orderMenu.onchange = () => relist(viewer.list);
  for (const list of LISTS) byId(`list-${list}`).onclick = () => relist(list);
  sourceMenu.onchange = () => {
    viewer.chosen = sourceMenu.selectedIndex === 0 ? null : sourceMenu.value;
    viewer.showPicture();
  };
  zoomMenu.onchange = () => {
    viewer.rescale();
    viewer.showSelection();
  };
  new ResizeObserver(() => viewer.rescale()).observe(byId("stage"), { box: "border-box" });
  pictureCanvas.onclick = (event) => {
    viewer.pixel = pointIn(pictureCanvas, event);
    if (!viewer.isMoving) viewer.selectPixel(viewer.pixel);
    else viewer.play(false);
  };
  pictureCanvas.onmousemove = (event) => {
    const { x, y } = pointIn(pictureCanvas, event);
    byId("hover").textContent = `(${x}, ${y})`;
  };
  slotCanvas.onmousemove = slotCanvas.onmouseleave = (event) => {
    viewer.hovered = event.type === "mouseleave" ? null : pointIn(slotCanvas, event);
    viewer.showHovered();
  };
  slotCanvas.onclick = (event) => {
    const { number, lines, blits } = viewer.frame;
    const slot = slotAt(lines, pointIn(slotCanvas, event));
    viewer.select({ frame: number, blit: blits.findIndex(({ start, end }) => slot && start <= slot.time && slot.time <= end) });
  };
}

/** @param {Viewer} viewer */
function connectKeys(viewer) {
  const deselect = () => {
    viewer.pixel = null;
    viewer.select({ frame: viewer.frame.number });
  };
  /** @type {Map<string, (isRepeat: boolean) => void>} */
  const anywhere = new Map([
    ["ArrowLeft", (isRepeat) => viewer.goTo(viewer.position - 1, isRepeat)],
    ["ArrowRight", (/** @type {boolean} */ isRepeat) => viewer.goTo(viewer.position + 1, isRepeat)],
    ["ArrowUp", () => viewer.stepBlit(-1)],
    ["ArrowDown", () => viewer.stepBlit(1)],
    ["Home", () => viewer.goTo(0)],
    ["End", () => viewer.goTo(viewer.frames.length - 1)],
    [" ", () => viewer.play(viewer.timer === undefined)],
    ["Escape", deselect],
  ]);
  const inPicture = new Map([["ArrowLeft", [-1, 0]], ["ArrowRight", [1, 0]], ["ArrowUp", [0, -1]], ["ArrowDown", [0, 1]]]);
  document.onkeydown = (event) => {
    const { key, target } = event;
    const [move, step] = [target === byId("stage") && inPicture.get(key), event.shiftKey ? 8 : 1];
    const action = move ? () => viewer.movePixel(step * move[0], step * move[1]) : anywhere.get(key);
    const isReview = target instanceof HTMLInputElement && target !== slider;
    const inMenu = isReview || (target instanceof HTMLSelectElement && !/Left|Right/.test(key));
    const isEnlarged = typedById("enlarged", HTMLDialogElement).open;
    if (!action || inMenu || isEnlarged || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action(event.repeat);
  };
  // Space plays, whichever button was clicked last. Enter still presses that.
  document.onkeyup = (event) => {
    if (event.key === " " && !typedById("enlarged", HTMLDialogElement).open) event.preventDefault();
  };
}

/** @param {string} text */
function showNotice(text) {
  Object.assign(byId("notice"), { textContent: text, hidden: false });
}

/**
 * As in "1-3, 7".
 * @param {Frame[]} frames
 */
function rangesOf(frames) {
  const held = new Set(frames.map(({ number }) => number));
  const firsts = [...held].filter((number) => !held.has(number - 1));
  const lasts = [...held].filter((number) => !held.has(number + 1));
  return firsts.map((first, at) => (first === lasts[at] ? first : `${first}-${lasts[at]}`)).join(", ");
}

/**
 * The first frame with a warning, or else the first that shows more than one colour.
 * @param {Frame[]} frames
 */
function firstOfInterest(frames) {
  const warned = frames.findIndex(({ diagnostics }) => diagnostics.some(({ hint }) => !hint));
  // Four characters of base64 are one pixel.
  return warned >= 0 ? warned : frames.findIndex(({ screen }) => !screen || screen.rgb.slice(4) !== screen.rgb.slice(0, -4));
}

/** @param {RunReport} report */
function showReport({ run, frames }) {
  const { title, machine, totalFrames, failures, profile, comparison, sheet } = run;
  document.title = `${title} · blitbob`;
  byId("title").textContent = title;
  byId("machine").textContent = machine + (frames.length < totalFrames ? ` · holds frames ${rangesOf(frames)}` : "");
  const viewer = new Viewer(frames, run);
  showFailures(failures, frames.length ? viewer.select : () => {});
  if (comparison) showComparison(comparison);
  if (sheet) showSheet(sheet);
  if (frames.length === 0) return showNotice("No frames were recorded.");

  byId("frame-total").textContent = `of ${formatCount(totalFrames)}`;
  byId("main").hidden = byId("transport").hidden = false;
  byId("play").hidden = frames.length === 1;
  slider.max = String(frames.length - 1);
  if (profile) showProfile(profile, totalFrames, frames, viewer.select, comparison?.time.old_load.frames ?? []);
  connectMouse(viewer);
  connectKeys(viewer);

  const followAddress = () => {
    const kept = new URLSearchParams(location.hash.slice(1));
    if (kept.has("frame")) viewer.restore(kept);
    return kept.has("frame");
  };
  window.onhashchange = followAddress;
  const hash = location.hash;
  viewer.showFrame(firstOfInterest(frames));
  history.replaceState(null, "", hash || "#");
  if (!followAddress()) viewer.select(failures[0] ?? { frame: viewer.frame.number });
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
