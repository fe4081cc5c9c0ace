// What is above the frames: the failures, a comparison of two builds, and the contact sheet.
"use strict";
/* exported showFailures, showComparison, showSheet */

/** @type {(png: string, alt: string) => HTMLImageElement} */
const imageOf = (png, alt) => Object.assign(new Image(), { src: `data:image/png;base64,${png}`, alt });

/** @param {HTMLElement[]} figures */
function enlarge(figures) {
  const dialog = typedById("enlarged", HTMLDialogElement);
  dialog.replaceChildren(make("div", "", figures), makeButton("", "Close", () => dialog.close()));
  dialog.showModal();
}

/**
 * A slider through a failure's frames. Their pictures are files, which are loaded only on request.
 * @param {number[]} frames
 */
function makeReview(frames) {
  const range = Object.assign(document.createElement("input"), { type: "range", min: "0", max: String(frames.length - 1), value: "0" });
  const [caption, image] = [make("span", "quiet", ""), new Image()];
  const review = make("details", "review", [
    make("summary", "", `Step through its ${formatCount(frames.length)} frames`),
    make("p", "", [range, caption]),
    image,
  ]);
  range.ariaLabel = "Failed frame";
  range.oninput = review.ontoggle = () => {
    const frame = frames[range.valueAsNumber];
    const src = `review/frame-${String(frame).padStart(4, "0")}.png`;
    caption.textContent = `frame ${frame}: expected, actual and difference`;
    Object.assign(image, { src, alt: `${src} is not beside this report` });
  };
  return review;
}

/**
 * @param {Failure[]} failures
 * @param {Select} select
 */
function showFailures(failures, select) {
  const rows = failures.map(({ frame, text, pixel, started, pictures, reviewed }) => {
    /** @type {() => HTMLElement[]} */
    const makeFigures = () => pictures.map(({ name, png }) => make("figure", "", [make("figcaption", "quiet", name), imageOf(png, name)]));
    const figures = pictures.length ? [makeButton("figures", makeFigures(), () => enlarge(makeFigures()))] : [];
    const link = makeButton("row", [make("pre", "", text)], () => select({ frame, pixel, started }));
    return make("div", "failure", [...figures, link, ...(reviewed.length > 1 ? [makeReview(reviewed)] : [])]);
  });
  byId("failures").hidden = failures.length === 0;
  byId("failure-count").textContent = failures.length === 1 ? "1 failure" : `${failures.length} failures`;
  byId("failure-list").replaceChildren(...rows);
}

/** @param {Comparison} comparison */
function showComparison({ summary, time }) {
  /** @type {(name: string, load: Loads) => Record<string, string | number>} */
  const figures = (name, { mean, worst, dropped }) => ({ name, mean, worst: worst.at(0)?.lines ?? 0, dropped: dropped.length });
  const routines = time.routines.map(({ name, old, new: now }) => ({
    name,
    oldCpu: old.cpu,
    newCpu: now.cpu,
    oldBlits: old.blitter,
    newBlits: now.blitter,
    change: now.cpu + now.blitter - old.cpu - old.blitter,
  }));
  byId("comparison").hidden = false;
  byId("comparison-summary").textContent = summary.join(" · ");
  byId("comparison-tables").replaceChildren(
    ...makeTable("Build", LOAD_COLUMNS, [figures("old, the line in the chart", time.old_load), figures("new, the bars", time.new_load)]),
    ...makeTable(
      "Slots by routine",
      [["oldCpu", "68000, old"], ["newCpu", "new"], ["oldBlits", "blits, old"], ["newBlits", "new"], ["change", "change"]],
      routines,
    ),
  );
}

/** @param {string} png */
function showSheet(png) {
  byId("sheet").hidden = false;
  byId("sheet-picture").replaceChildren(imageOf(png, "Small pictures of the whole run; wrong frames are framed in red"));
}
