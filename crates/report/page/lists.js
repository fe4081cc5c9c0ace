// The frame's Copper list and hardware sprites, which share their panel with the blits.
"use strict";
/* exported showList, LISTS */

const LISTS = ["blits", "copper", "sprites"];

/** @param {Frame} frame */
function copperRows({ copper: { steps, count }, lines }) {
  let at = 0;
  const rows = steps.map(([time, address, text, source]) => {
    while (at + 1 < lines.length && lines[at + 1].start <= time) at++;
    const beam = lines[at] ? `${lines[at].line}:${time - lines[at].start}` : "";
    return `${beam.padEnd(8)} ${formatAddress(address)}  ${text.padEnd(30)} ${source ?? ""}`;
  });
  if (count > steps.length) rows.push(`and ${formatCount(count - steps.length)} more`);
  return rows.length ? make("pre", "", rows.join("\n")) : make("p", "hint", "The Copper ran nothing in this frame.");
}

/** @param {Sprite} sprite */
function spriteRow({ number, place, x, line, attached, words }) {
  const [canvas, height] = [document.createElement("canvas"), words.length >> 1];
  const shades = [0x222836, 0x5a6580, 0x929db5, 0xdde2ec];
  /** @type {(word: number, column: number) => number} */
  const bit = (word, column) => (word >> (15 - column)) & 1;
  paint(canvas, 16, Math.max(1, height), (column, y) => shades[bit(words[2 * y], column) + 2 * bit(words[2 * y + 1], column)]);
  const text = `sprite ${number}${attached ? ", attached" : ""} · x ${x}, line ${line} · ${height} lines · ${place}`;
  return make("div", "sprite", [canvas, make("span", "", text)]);
}

/**
 * @param {Frame} frame
 * @param {string} list
 */
function showList(frame, list) {
  for (const name of LISTS) {
    byId(name).hidden = name !== list;
    byId(`list-${name}`).ariaPressed = String(name === list);
  }
  byId("list-panel").dataset.list = list;
  const none = make("p", "hint", "DMA showed no hardware sprite in this frame.");
  byId("copper").replaceChildren(...(list === "copper" ? [copperRows(frame)] : []));
  byId("sprites").replaceChildren(...(list !== "sprites" ? [] : frame.sprites.length ? frame.sprites.map(spriteRow) : [none]));
}
