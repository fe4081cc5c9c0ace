// The panels of text: failures, blits, a blit's details, diagnostics and a pixel.
"use strict";
/* exported showBudget, showBlits, showSelectedBlit, showDiagnostics, showPixel */

/**
 * @typedef {object} Target Something to look at.
 * @property {number} frame
 * @property {number | null} [blit] Its place in the frame's blits.
 * @property {number | null} [started] Or else when it started.
 * @property {Spot | null} [pixel]
 *
 * @typedef {(target: Target) => void} Select
 */

/** How many of a word's writers are listed. */
const WRITERS_SHOWN = 4;

/**
 * A button that selects a blit, and is shown as pressed while that blit is selected.
 * @param {string} className
 * @param {string | Node[]} content
 * @param {Target} target
 * @param {Select} select
 */
function blitButton(className, content, target, select) {
  const button = makeButton(className, content, () => select(target));
  button.dataset.blit = `${target.frame}:${target.blit}`;
  return button;
}

/**
 * @param {Frame} frame
 * @param {Profile | null} profile
 */
function showBudget({ number, blitterSlots, handlerSlots, overran, partial }, profile) {
  const own = profile && loadOf(profile.load, number);
  const spans = own && own.span > 1 && `its load of ${own.lines} lines spans frames ${own.frame} to ${own.frame + own.span - 1}`;
  byId("blitter-slots").textContent = `${formatCount(blitterSlots)} slots, ${Math.ceil(blitterSlots / 227)} lines`;
  byId("handler-slots").textContent = formatCount(handlerSlots);
  byId("handler").hidden = handlerSlots === 0;
  byId("frame-note").textContent = [overran && "overran", partial && "too long to show whole", spans].filter(Boolean).join(", ");
}

/**
 * @param {Frame} frame
 * @param {string} order
 * @param {Select} select
 */
function showBlits({ number, blits, start }, order, select) {
  /** @type {(blit: Blit) => number} */
  const key = (blit) => (order === "time" ? blit.start : -(blit.waiting + (order === "length" ? blit.working : 0)));
  const rows = [...blits.entries()].sort(([, a], [, b]) => key(a) - key(b)).map(([index, blit]) => {
    const { label, sprite, line, slot, working, waiting } = blit;
    const name = (blit.start < start ? "still running: " : "") + label.replace(/^the 68000 at /, "");
    const cells = [name, sprite ?? "", `${line}:${slot}`, formatCount(working), formatCount(waiting)];
    return blitButton("row blit", cells.map((text) => make("span", "", text)), { frame: number, blit: index }, select);
  });
  byId("blit-count").textContent = `· ${formatCount(blits.length)}`;
  byId("blits").replaceChildren(rows.length ? make("div", "", rows) : make("p", "hint", "None in this frame."));
}

/**
 * @param {Frame} frame
 * @param {number | null} index
 * @param {Run["sources"]} sources
 */
function showSelectedBlit({ number, blits }, index, sources) {
  for (const button of document.querySelectorAll("[data-blit]")) {
    button.ariaPressed = String(index !== null && button.getAttribute("data-blit") === `${number}:${index}`);
  }
  if (index === null) {
    const hint = "Select a blit to see its registers, its words and its time. The up and down arrows move on.";
    byId("detail").replaceChildren(make("p", "quiet", blits.length ? hint : ""));
    return;
  }
  const blit = blits[index];
  const words = blit.writes.reduce((sum, count, at) => sum + (at % 2) * count, 0);
  const totals = ` · slots ${formatCount(blit.start)} to ${formatCount(blit.end)} · writes ${formatCount(words)} words`;
  /** @type {[number, string][]} */
  const channels = [[0, "A"], [1, "B"], [2, "C"], [4, "D before"], [3, "D after"]];
  const figures = channels
    .filter(([channel]) => blit.words[channel])
    .map(([channel, name]) => {
      const canvas = channelPicture(blit, channel);
      const cut = canvas.height < blit.height ? `, ${canvas.height} of ${blit.height} rows` : "";
      return make("figure", "", [make("figcaption", "quiet", name + cut), canvas]);
    });
  byId("detail").replaceChildren(
    make("p", "", [make("b", "", blit.label), make("span", "quiet", totals)]),
    ...blit.places.slice(1).map((place) => make("p", "quiet", `called from ${place}`)),
    make("pre", "", blit.registers),
    make("div", "channels", figures),
    ...sourceLines(sources[blit.places[0]]),
  );
}

/** @param {Excerpt | null | undefined} excerpt */
function sourceLines(excerpt) {
  if (!excerpt) return [];
  const { first, lines } = excerpt;
  const rows = lines.map((line, at) => make(at + 1 < lines.length ? "span" : "b", "", `${String(first + at).padEnd(7)} ${line}\n`));
  return [make("pre", "source", rows)];
}

/**
 * @param {Frame} frame
 * @param {Select} select
 */
function showDiagnostics({ number, diagnostics }, select) {
  const rows = diagnostics.map(({ kind, hint, text, count, blit, started, pixel }) => {
    const parts = text.split("`").map((part, at) => make(at % 2 ? "code" : "span", "", part));
    const times = make("span", "quiet", count > 1 ? ` (${formatCount(count)} times)` : "");
    const content = [make("b", hint ? "quiet" : "bad", hint ? `hint: ${kind}` : kind), ...parts, times];
    return blitButton("row diagnostic", content, { frame: number, blit, started, pixel }, select);
  });
  byId("diagnostics-panel").hidden = rows.length === 0;
  byId("diagnostics").replaceChildren(make("div", "", rows));
}

/**
 * One plane of a pixel: its word's address, and who wrote that word, the latest first.
 * @param {string} heading
 * @param {number} address
 * @param {Frame[]} frames Up to the one on show.
 * @param {Select} select
 * @param {number} [seen] When the beam showed it. What was written later is left out.
 */
function planeRow(heading, address, frames, select, seen = Infinity) {
  const now = frames[frames.length - 1];
  const all = frames.flatMap(({ number, blits }) =>
    blits.flatMap((blit, index) =>
      wrote(blit, address) ? { frame: number, blit: index, label: blit.label, at: wroteAt(blit, address) } : [],
    ),
  );
  const links = all.filter(({ at }) => at < seen);
  const writers = links.slice(-WRITERS_SHOWN).reverse().map(({ label, frame, blit }) =>
    blitButton("", frame === now.number ? label : `frame ${frame}: ${label}`, { frame, blit }, select),
  );
  const last = links.length === all.length ? lastWriter(now, address) : undefined;
  const isListed = last?.startsWith("the blit") && links.length > 0 && last.endsWith(links[links.length - 1].label);
  if (last && !isListed) writers.unshift(make("p", "", `last written by ${last}`));
  if (links.length > WRITERS_SHOWN) writers.push(make("span", "quiet", `and ${links.length - WRITERS_SHOWN} earlier`));
  return make("div", "plane", [
    make("code", "quiet", `${heading} ${formatAddress(address)}`),
    writers.length ? make("div", "", writers) : make("span", "quiet", "no write is known"),
  ]);
}

/**
 * @param {Picture | null} picture
 * @param {Point | null} pixel
 * @param {Frame[]} frames Up to the one on show.
 * @param {Select} select
 */
function showPixel(picture, pixel, frames, select) {
  const [summary, panel] = [byId("pixel-summary"), byId("pixel")];
  if (!picture || !pixel) {
    summary.replaceChildren();
    panel.replaceChildren(make("p", "hint", "Click a pixel to see who wrote its word."));
    return;
  }
  const place = `(${pixel.x}, ${pixel.y})`;
  if ("rgb" in picture) {
    const colour = "#" + colourer(picture, null)(pixel.x, pixel.y).toString(16).padStart(6, "0");
    const seen = shownAt(picture, pixel);
    const rows = fetchedWords(picture, pixel).map((address, plane) => planeRow(`plane ${plane}`, address, frames, select, seen));
    summary.replaceChildren(makeSwatch(colour), make("span", "", `${place} · ${colour}`));
    panel.replaceChildren(...(rows.length ? rows : [make("p", "hint", "No bitplane is shown here.")]));
    return;
  }
  const index = pixelIndex(planesOf(picture), picture.bytesPerRow, pixel.x, pixel.y);
  const text = `${place} · index ${index} · bit ${15 - (pixel.x & 15)} of its word`;
  summary.replaceChildren(makeSwatch(picture.palette[index] ?? "#000"), make("span", "", text));
  panel.replaceChildren(
    ...picture.planes.map((_, plane) =>
      planeRow(`plane ${plane} = ${(index >> plane) & 1}`, wordAddress(picture, plane, pixel), frames, select),
    ),
  );
}
