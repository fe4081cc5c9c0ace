// The panels of text: failures, blits, a blit's registers, diagnostics and a pixel.
"use strict";
/* exported showFailures, showBlits, showSelectedBlit, showDiagnostics, showPixel */

/** @typedef {(index: number) => void} SelectBlit */

/**
 * A button that selects a blit, and is shown as pressed while that blit is selected.
 * @param {string} className
 * @param {string | Node[]} content
 * @param {number} index
 * @param {SelectBlit} select
 */
function blitButton(className, content, index, select) {
  const button = makeButton(className, content, () => select(index));
  button.dataset.blit = String(index);
  return button;
}

/** @param {string[]} failures */
function showFailures(failures) {
  byId("failures").hidden = failures.length === 0;
  byId("failure-count").textContent = failures.length === 1 ? "1 failure" : `${failures.length} failures`;
  byId("failure-list").replaceChildren(make("div", "", failures.map((text) => make("pre", "", text))));
}

/**
 * @param {Blit[]} blits
 * @param {SelectBlit} select
 */
function showBlits(blits, select) {
  const rows = blits.map((blit, index) => {
    const { label, sprite, line, slot, working, waiting } = blit;
    const cells = [label, sprite ?? "", `${line}:${slot}`, formatCount(working), formatCount(waiting)];
    return blitButton("row blit", cells.map((text) => make("span", "", text)), index, select);
  });
  byId("blit-count").textContent = `· ${formatCount(blits.length)}`;
  byId("blits").replaceChildren(rows.length ? make("div", "", rows) : make("p", "hint", "None in this frame."));
}

/**
 * @param {Blit[]} blits
 * @param {number | null} index
 */
function showSelectedBlit(blits, index) {
  for (const button of document.querySelectorAll("[data-blit]")) {
    button.ariaPressed = String(button.getAttribute("data-blit") === String(index));
  }
  if (index === null) {
    const hint = "Select a blit to see its registers, its words and its time. The up and down arrows move on.";
    byId("detail").replaceChildren(make("p", "quiet", blits.length ? hint : ""));
    return;
  }
  const blit = blits[index];
  const words = blit.writes.reduce((sum, count, at) => sum + (at % 2) * count, 0);
  const totals = ` · slots ${formatCount(blit.start)} to ${formatCount(blit.end)} · words written: ${formatCount(words)}`;
  byId("detail").replaceChildren(
    make("p", "", [make("b", "", blit.label), make("span", "quiet", totals)]),
    make("pre", "", blit.registers),
  );
}

/**
 * @param {Frame["diagnostics"]} diagnostics
 * @param {SelectBlit} select
 */
function showDiagnostics(diagnostics, select) {
  const rows = diagnostics.map(({ kind, text, blit }) => {
    const content = [make("b", "", kind), document.createTextNode(text)];
    return blit === null ? make("p", "diagnostic", content) : blitButton("row diagnostic", content, blit, select);
  });
  byId("diagnostics-panel").hidden = rows.length === 0;
  byId("diagnostics").replaceChildren(make("div", "", rows));
}

/**
 * One plane of a pixel: its bit, its word's address, and the blits that wrote that word.
 * @param {string} heading
 * @param {number} address
 * @param {Blit[]} blits
 * @param {SelectBlit} select
 */
function planeRow(heading, address, blits, select) {
  const writers = blits.flatMap((blit, index) => (wrote(blit, address) ? blitButton("", blit.label, index, select) : []));
  return make("div", "plane", [
    make("code", "quiet", `${heading} ${formatAddress(address)}`),
    writers.length ? make("div", "", writers) : make("span", "quiet", "not written in this frame"),
  ]);
}

/**
 * @param {Picture | null} picture
 * @param {Point | null} pixel
 * @param {Blit[]} blits
 * @param {SelectBlit} select
 */
function showPixel(picture, pixel, blits, select) {
  const [summary, panel] = [byId("pixel-summary"), byId("pixel")];
  if (!picture || !pixel) {
    summary.replaceChildren();
    panel.replaceChildren(make("p", "hint", "Click a pixel to list the blits that wrote its word."));
    return;
  }
  const place = `(${pixel.x}, ${pixel.y})`;
  if ("rgb" in picture) {
    const colour = "#" + colourer(picture, null)(pixel).toString(16).padStart(6, "0");
    summary.replaceChildren(makeSwatch(colour), make("span", "", `${place} · ${colour}`));
    panel.replaceChildren(make("p", "hint", "The screen has no addresses. Blits are traced in buffers."));
    return;
  }
  const index = pixelIndex(planesOf(picture), picture.bytesPerRow, pixel);
  const text = `${place} · index ${index} · bit ${15 - (pixel.x & 15)} of its word`;
  summary.replaceChildren(makeSwatch(picture.palette[index] ?? "#000"), make("span", "", text));
  panel.replaceChildren(
    ...picture.planes.map((_, plane) =>
      planeRow(`plane ${plane} = ${(index >> plane) & 1}`, wordAddress(picture, plane, pixel), blits, select),
    ),
  );
}
