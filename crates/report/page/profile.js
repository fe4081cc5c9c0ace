// The profile: the load of the whole run as a chart, and the tables under it.
"use strict";
/* exported showProfile, markLoad, makeTable, LOAD_COLUMNS */

const loadChart = typedById("load-chart", SVGElement);

/** @type {[string, string][]} */
const TIME_COLUMNS = [
  ["blits", "blits"],
  ["blitter_slots", "blitter"],
  ["lost_to_display", "lost to display"],
  ["cpu_working", "68000 working"],
  ["cpu_waiting_for_blitter", "blit wait"],
  ["cpu_waiting_for_bus", "bus wait"],
  ["cpu_idle", "idle"],
];
/** @type {[string, string][]} */
const WASTE_COLUMNS = [
  ["transfers", "moved"],
  ["words_unseen", "never seen"],
  ["words_unchanged", "unchanged"],
  ["words_ignored", "ignored"],
  ["words_spare", "spare"],
];
/** @type {[string, string][]} */
const LOAD_COLUMNS = [["mean", "mean lines"], ["worst", "worst"], ["dropped", "dropped"]];
const TABLE_ROWS = 25;

/**
 * @param {string} title
 * @param {[string, string][]} columns Keys and their headings.
 * @param {Record<string, string | number>[]} rows
 * @returns {HTMLElement[]}
 */
function makeTable(title, columns, rows, most = TABLE_ROWS) {
  const head = make("tr", "", [title, ...columns.map(([, heading]) => heading)].map((text) => make("th", "", text)));
  const body = rows.slice(0, most).map((row) => {
    const figures = row.spoilt ? [String(row.spoilt)] : columns.map(([key]) => formatCount(Number(row[key])));
    const cells = [String(row.name ?? row.place), ...figures];
    return make("tr", "", cells.map((text) => make("td", "", text)));
  });
  const table = make("table", "", [head, ...body]);
  const more = makeButton("", `Show all ${formatCount(rows.length)} rows`, () => {
    table.replaceWith(...makeTable(title, columns, rows, Infinity));
    more.remove();
  });
  return rows.length ? [table, ...(rows.length > most ? [more] : [])] : [];
}

/**
 * @param {Profile} profile
 * @param {number} totalFrames
 * @param {Frame[]} held
 * @param {Select} select
 * @param {Load[]} old The loads of an earlier build.
 */
function showProfile({ load, routines, lines, callers, sprites, sites, what_ifs }, totalFrames, held, select, old) {
  byId("profile").hidden = false;
  const worst = load.worst.at(0);
  byId("load-summary").textContent = worst
    ? `mean ${load.mean} of ${load.budget} raster lines · ${load.dropped.length} dropped`
    : "unknown, as no frame ran from one idle wait to the next";

  if (worst) {
    const textContent = `worst ${worst.lines} in frame ${worst.frame}`;
    Object.assign(byId("load-worst"), { textContent, hidden: false, onclick: () => select({ frame: worst.frame }) });
  }

  // A long start-up must not flatten the rest.
  const top = 1.15 * Math.min(2 * load.budget, old.reduce((most, { lines }) => Math.max(most, lines), Math.max(load.budget, worst?.lines ?? 0)));
  const dropped = new Set(load.dropped);
  /** @type {(late: boolean) => string} */
  const bars = (late) =>
    load.frames.map(({ frame, lines }) => (dropped.has(frame) === late ? `M${frame - 1} ${top}h1v${-lines}h-1z` : "")).join("");
  const paths = {
    "load-held": held.map(({ number }) => `M${number - 1} 0h1v${top}h-1z`).join(""),
    "load-bars": bars(false),
    "load-dropped": bars(true),
    "load-old": old.map(({ frame, lines }, at) => `${at ? "L" : "M"}${frame - 1} ${top - lines}h1`).join(""),
    "load-budget": `M0 ${top - load.budget}H${totalFrames}`,
  };
  loadChart.setAttribute("viewBox", `0 0 ${totalFrames} ${top}`);
  for (const [id, path] of Object.entries(paths)) typedById(id, SVGElement).setAttribute("d", path);

  /** @param {MouseEvent} event */
  const frameUnder = (event) => {
    const { left, width } = loadChart.getBoundingClientRect();
    return 1 + Math.floor(((event.clientX - left) / width) * totalFrames);
  };
  loadChart.onclick = (event) => select({ frame: frameUnder(event) });
  loadChart.onmousemove = (event) => {
    const under = frameUnder(event);
    const own = loadOf(load, under);
    const isHeld = held.some(({ number }) => number === under);
    const more = isHeld ? "" : ` · not held; use --record-from ${under}`;
    byId("load-readout").textContent = `frame ${under}${own ? `: ${own.lines} lines` : ""}${more}`;
  };
  loadChart.onmouseleave = () => byId("load-readout").replaceChildren();
  const heaviest = load.worst.map(({ frame, lines }) => makeButton("", `${lines} lines in frame ${frame}`, () => select({ frame })));
  byId("tables").replaceChildren(
    make("p", "heaviest", heaviest),
    ...makeTable("What if", LOAD_COLUMNS, what_ifs),
    ...makeTable("Slots by routine", TIME_COLUMNS, routines),
    ...makeTable("Slots by source line", TIME_COLUMNS, lines),
    ...makeTable("Slots by caller", TIME_COLUMNS.slice(0, 3), callers),
    ...makeTable("Slots by sprite", TIME_COLUMNS.slice(0, 3), sprites),
    ...makeTable("Wasted words", WASTE_COLUMNS, [...sites, ...sprites]),
  );
}

/** @param {number} frame */
function markLoad(frame) {
  typedById("load-now", SVGElement).setAttribute("d", `M${frame - 0.5} 0v9999`);
}
