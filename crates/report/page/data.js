// The report's data, and the questions that the page asks of it.
// Times are slots since the run began; addresses are bytes.
"use strict";
/* exported readReport, planesOf, bytesOf, wordAddress, wrote, wroteAt, wordsWritten, holds, fetchedWords, shownAt, lastWriter, findBlit, loadOf */

/**
 * @typedef {object} RunReport
 * @property {Run} run
 * @property {Frame[]} frames Some of the run's frames, not always consecutive.
 *
 * @typedef {object} Run
 * @property {string} title
 * @property {string} machine
 * @property {number} totalFrames
 * @property {Failure[]} failures
 * @property {Profile | null} profile
 * @property {Comparison | null} comparison
 * @property {string | null} sheet A PNG in base64.
 * @property {Record<string, Excerpt | null>} sources By place.
 *
 * @typedef {object} Failure
 * @property {number} frame
 * @property {string} text
 * @property {Spot | null} pixel
 * @property {number | null} started When the blit that is to blame did.
 * @property {{name: string, png: string}[]} pictures
 * @property {number[]} reviewed Its frames that have a picture in the folder `review`.
 *
 * @typedef {{cpu: number, blitter: number}} Time
 * @typedef {{old_load: Loads, new_load: Loads, routines: {name: string, old: Time, new: Time}[]}} Contrast
 * @typedef {{summary: string[], time: Contrast}} Comparison
 * @typedef {{budget: number, mean: number, worst: Load[], dropped: number[], frames: Load[]}} Loads
 * @typedef {{first: number, lines: string[]}} Excerpt Source lines, of which the last starts a blit.
 * @typedef {Point & {buffer: string | null}} Spot
 * @typedef {{frame: number, lines: number}} Load
 * @typedef {Record<string, string | number>[]} Rows
 *
 * @typedef {object} Profile As `--profile` writes it.
 * @property {Loads} load
 * @property {Rows} routines
 * @property {Rows} lines
 * @property {Rows} callers
 * @property {Rows} sprites
 * @property {Rows} sites
 * @property {Rows} what_ifs
 *
 * @typedef {object} Diagnostic
 * @property {string} kind
 * @property {boolean} hint
 * @property {string} text
 * @property {number} count
 * @property {number | null} blit
 * @property {number | null} started
 * @property {Spot | null} pixel
 *
 * @typedef {object} Frame
 * @property {number} number
 * @property {number} start
 * @property {number} end
 * @property {number} blitterSlots Emulated: from each blit's start to its end, summed.
 * @property {number} handlerSlots The handler's own CPU time, from a cost model.
 * @property {boolean} overran
 * @property {boolean} partial Whether slots or blits are left out.
 * @property {Diagnostic[]} diagnostics
 * @property {string[]} writers Who last wrote words of its buffers.
 * @property {Bitmap[]} buffers
 * @property {Scanout | null} screen
 * @property {RasterLine[]} lines In time order.
 * @property {Blit[]} blits
 * @property {{steps: CopperStep[], count: number}} copper The first of the instructions that it ran.
 * @property {Sprite[]} sprites
 *
 * @typedef {[number, number, string, string | null]} CopperStep Its time, its address, its meaning and its source.
 *
 * @typedef {object} Sprite One use of a hardware sprite.
 * @property {number} number
 * @property {string} place Where its data is.
 * @property {number} x As DIWSTRT counts.
 * @property {number} line
 * @property {boolean} attached
 * @property {number[]} words Two for each line.
 *
 * @typedef {object} Bitmap
 * @property {string} name
 * @property {boolean} finished Whether this frame drew it.
 * @property {number} width
 * @property {number} height
 * @property {number} bytesPerRow of `data`
 * @property {number} stride bytes from one row to the next in chip RAM
 * @property {number[]} planes Their addresses.
 * @property {string[]} data Each plane in base64.
 * @property {number[]} writers Runs over the words of `data`: a writer, counted from 1, and a length.
 * @property {string[]} palette As `#rrggbb`.
 * @property {{x: number, y: number, width: number, height: number}} view
 *
 * @typedef {object} Scanout The frame as the beam showed it.
 * @property {number} width
 * @property {number} height
 * @property {boolean} hires
 * @property {number} start Of its video frame.
 * @property {number} halfSlots In a raster line.
 * @property {number} firstLine The raster line of the top row.
 * @property {number} firstColumn The left edge, in lores pixels of that line.
 * @property {string} rgb In base64.
 * @property {number[]} fetches Fives: a row, its left end in hires pixels, 1 if hires, an address and its bytes.
 *
 * @typedef {object} RasterLine
 * @property {number} line
 * @property {number} start
 * @property {string} owners A character for each slot.
 *
 * @typedef {object} Blit
 * @property {string} label
 * @property {string | null} sprite
 * @property {string[]} places The instruction that started it, and its callers.
 * @property {number} width In words.
 * @property {number} height
 * @property {boolean} descending
 * @property {string[]} words In base64: the first of A, B, C, D, and what D replaced.
 * @property {number} start
 * @property {number} end
 * @property {number} line Where the beam was at the start.
 * @property {number} slot
 * @property {number} working Slots with a step.
 * @property {number} waiting Slots without.
 * @property {string} registers Decoded, on several lines.
 * @property {number[]} writes Pairs of an address and a count of the words that D wrote from it.
 *
 * @typedef {{x: number, y: number}} Point
 */

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/**
 * @param {string} base64 Of JSON, compressed by zlib.
 * @returns {Promise<RunReport>}
 */
function readReport(base64) {
  const json = new Blob([bytesOf(base64)]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(json).json();
}

/** @param {Bitmap} bitmap */
function planesOf(bitmap) {
  return bitmap.data.map(bytesOf);
}

/**
 * The address of the word that holds a pixel.
 * @param {Bitmap} bitmap
 * @param {number} plane
 * @param {Point} pixel
 */
function wordAddress(bitmap, plane, { x, y }) {
  return bitmap.planes[plane] + y * bitmap.stride + (x >> 4) * 2;
}

/**
 * The address of each word that a blit wrote.
 * @param {Blit} blit
 */
function* wordsWritten({ writes }) {
  for (let run = 0; run < writes.length; run += 2) {
    for (let word = 0; word < writes[run + 1]; word++) yield writes[run] + 2 * word;
  }
}

/**
 * @param {Blit} blit
 * @param {number} address
 */
function wrote({ writes }, address) {
  return writes.some((start, at) => at % 2 === 0 && address >= start && address < start + 2 * writes[at + 1]);
}

/**
 * About when a blit wrote a word, taking its rows to come at an even pace.
 * @param {Blit} blit
 * @param {number} address
 */
function wroteAt({ writes, start, end }, address) {
  const row = writes.findIndex((first, at) => at % 2 === 0 && address >= first && address < first + 2 * writes[at + 1]);
  return start + ((end - start) * (row + 1)) / writes.length;
}

/**
 * Which of a bitmap's words an address is, counted as in its `data`, or -1.
 * @param {Bitmap} bitmap
 * @param {number} address
 */
function wordNumber({ planes, stride, bytesPerRow, height }, address) {
  for (const [plane, base] of planes.entries()) {
    const [row, column] = [Math.floor((address - base) / stride), (address - base) % stride];
    if (row >= 0 && row < height && column < bytesPerRow) return ((plane * height + row) * bytesPerRow + column) >> 1;
  }
  return -1;
}

/** @type {(bitmap: Bitmap, address: number) => boolean} */
const holds = (bitmap, address) => wordNumber(bitmap, address) >= 0;

/**
 * The address of the word of each plane that the display showed at a pixel.
 * @param {Scanout} screen
 * @param {Point} pixel
 */
function fetchedWords(screen, { x, y }) {
  const words = [];
  for (let at = 0; at < screen.fetches.length; at += 5) {
    const [row, left, hires, address, bytes] = screen.fetches.slice(at, at + 5);
    const offset = 2 * (((screen.hires ? x : 2 * x) - left) >> (hires ? 4 : 5));
    if (row === y && offset >= 0 && offset < bytes) words.push(address + offset);
  }
  return words;
}

/**
 * When the beam showed a pixel.
 * @param {Scanout} screen
 * @param {Point} pixel
 */
function shownAt({ start, halfSlots, firstLine, firstColumn, hires }, { x, y }) {
  return start + ((firstLine + y) * halfSlots + firstColumn + (hires ? x / 2 : x)) / 2;
}

/**
 * The frame in which a blit started, and its place there, if the report holds it.
 * @param {Frame[]} frames
 * @param {number | null | undefined} started
 */
function findBlit(frames, started) {
  const position = frames.findIndex(({ blits }) => blits.some(({ start }) => start === started));
  return position < 0 ? null : { position, blit: frames[position].blits.findIndex(({ start }) => start === started) };
}

/**
 * The program's own frame that a frame is a part of, and how many frames that spans.
 * @param {Loads} load
 * @param {number} frame
 */
function loadOf({ frames, budget }, frame) {
  const at = frames.findLastIndex((it) => it.frame <= frame);
  if (at < 0) return null;
  const span = at + 1 < frames.length ? frames[at + 1].frame - frames[at].frame : Math.ceil(frames[at].lines / budget);
  return frame < frames[at].frame + Math.max(1, span) ? { ...frames[at], span } : null;
}

/**
 * Who last wrote a word, in whichever frame, if that is known.
 * @param {Frame} frame
 * @param {number} address
 */
function lastWriter({ buffers, writers }, address) {
  const buffer = buffers.find((bitmap) => holds(bitmap, address));
  if (!buffer) return undefined;
  let [left, run] = [wordNumber(buffer, address), 0];
  for (; left >= buffer.writers[run + 1]; run += 2) left -= buffer.writers[run + 1];
  return buffer.writers[run] ? writers[buffer.writers[run] - 1] : undefined;
}
