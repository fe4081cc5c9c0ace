// The map of a frame's DMA slots: a row for each raster line, a cell for each slot.
"use strict";
/* exported drawSlots, showLegend, slotAt, slotCanvas */

const slotCanvas = typedById("slot-map", HTMLCanvasElement);

/** Cool colours for the display, warm ones for the blitter. */
const OWNERS = new Map([
  ["A", { name: "blitter A", colour: "#ffe08a" }],
  ["B", { name: "blitter B", colour: "#ffad4d" }],
  ["C", { name: "blitter C", colour: "#f27649" }],
  ["D", { name: "blitter D", colour: "#ec4f78" }],
  ["i", { name: "internal", colour: "#8a6a4c" }],
  ["p", { name: "CPU", colour: "#5fcf9a" }],
  ["c", { name: "Copper", colour: "#c58cff" }],
  ["1", { name: "BPL1", colour: "#2b4a80" }],
  ["2", { name: "BPL2", colour: "#305794" }],
  ["3", { name: "BPL3", colour: "#3665a6" }],
  ["4", { name: "BPL4", colour: "#3e74b5" }],
  ["5", { name: "BPL5", colour: "#4984c2" }],
  ["6", { name: "BPL6", colour: "#5795cd" }],
  ["s", { name: "sprite", colour: "#4fd0dc" }],
  ["a", { name: "audio", colour: "#b3d45c" }],
  ["d", { name: "disk", colour: "#d4c95c" }],
  ["r", { name: "refresh", colour: "#697386" }],
  ["x", { name: "blocked", colour: "#4d4257" }],
  [".", { name: "free", colour: "#151a24" }],
]);

/**
 * With a blit, the slots outside its time are dimmed.
 * @param {RasterLine[]} lines
 * @param {Blit | null} blit
 */
function drawSlots(lines, blit) {
  const width = lines.reduce((widest, line) => Math.max(widest, line.owners.length), 1);
  const context = contextOf(slotCanvas, width, Math.max(1, lines.length));

  const colours = new Uint32Array(128);
  for (const [owner, { colour }] of OWNERS) colours[owner.charCodeAt(0)] = parseInt(colour.slice(1), 16);
  const image = new ImageData(width, slotCanvas.height);
  const rgba = new DataView(image.data.buffer);
  lines.forEach(({ start, owners }, y) => {
    for (let x = 0; x < owners.length; x++) {
      const lit = !blit || (start + x >= blit.start && start + x <= blit.end);
      rgba.setUint32(4 * (y * width + x), (colours[owners.charCodeAt(x)] << 8) | (lit ? 0xff : 0x50));
    }
  });
  context.putImageData(image, 0, 0);
  if (blit) bracketBlit(context, lines, blit);
}

/**
 * Marks a blit's first and last slot, which keeps a short blit easy to find.
 * @param {CanvasRenderingContext2D} context
 * @param {RasterLine[]} lines
 * @param {Blit} blit
 */
function bracketBlit(context, lines, blit) {
  context.fillStyle = "#fff";
  for (const [time, side] of [[blit.end, 1], [blit.start, -1]]) {
    const y = lines.findIndex(({ start, owners }) => time >= start && time < start + owners.length);
    if (y < 0) continue;
    const x = Math.max(0, Math.min(slotCanvas.width - 1, time - lines[y].start + side));
    context.fillRect(x, side < 0 ? y - 6 : y, 1, 7);
  }
}

/** @param {RasterLine[]} lines */
function showLegend(lines) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { owners } of lines) {
    for (const owner of owners) counts.set(owner, (counts.get(owner) ?? 0) + 1);
  }
  const rows = [...OWNERS].flatMap(([owner, { name, colour }]) => {
    const count = counts.get(owner);
    if (!count) return [];
    return make("p", "", [makeSwatch(colour), make("span", "quiet", name), make("span", "", formatCount(count))]);
  });
  byId("legend").replaceChildren(...rows);

  const step = lines.length > 400 ? 150 : 50;
  const ticks = lines.flatMap(({ line }, y) => {
    if (line % step !== 0 || line > 280) return [];
    const isBlank = line === 0 && y > 0;
    const tick = make("span", isBlank ? "blank" : "", isBlank ? "next vertical blank" : String(line));
    tick.style.top = `${(100 * y) / lines.length}%`;
    return tick;
  });
  byId("scale").replaceChildren(...ticks);
}

/**
 * The slot at a point of the map.
 * @param {RasterLine[]} lines
 * @param {Point} point
 */
function slotAt(lines, { x, y }) {
  const owner = OWNERS.get(lines[y]?.owners[x]);
  return owner ? { time: lines[y].start + x, text: `line ${lines[y].line}, slot ${x}: ${owner.name}` } : null;
}
