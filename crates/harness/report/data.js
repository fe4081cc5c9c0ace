// The report's data, and the questions that the page asks of it.
// Times are slots since the run began; addresses are bytes.
"use strict";
/* exported readReport, planesOf, bytesOf, wordAddress, wrote, wordsWritten */

/**
 * @typedef {object} RunReport
 * @property {string} title
 * @property {string} machine
 * @property {number} totalFrames
 * @property {string[]} failures
 * @property {Frame[]} frames Some of the run's frames, not always consecutive.
 *
 * @typedef {object} Frame
 * @property {number} number
 * @property {number} start
 * @property {number} end
 * @property {number} blitterSlots Emulated: from each blit's start to its end, summed.
 * @property {number} handlerSlots The handler's own CPU time, from a cost model.
 * @property {{kind: string, text: string, blit: number | null}[]} diagnostics
 * @property {Bitmap[]} buffers
 * @property {Scanout | null} screen
 * @property {RasterLine[]} lines In time order.
 * @property {Blit[]} blits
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
 * @property {string[]} palette As `#rrggbb`.
 * @property {{x: number, y: number, width: number, height: number}} view
 *
 * @typedef {object} Scanout The frame as the beam showed it.
 * @property {number} width
 * @property {number} height
 * @property {string} rgb In base64.
 *
 * @typedef {object} RasterLine
 * @property {number} line
 * @property {number} start
 * @property {string} owners A character for each slot.
 *
 * @typedef {object} Blit
 * @property {string} label
 * @property {string | null} sprite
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
  return new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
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
