// The picture: a buffer or the screen, with the view, a blit's words and a pixel marked on it.
"use strict";
/* exported colourer, drawPicture, scalePicture, markPicture, pixelIndex, pictureCanvas */

/** @typedef {Bitmap | Scanout} Picture */

const pictureCanvas = typedById("picture", HTMLCanvasElement);

/**
 * The palette index of a pixel.
 * @param {Uint8Array[]} planes
 * @param {number} bytesPerRow
 * @param {Point} pixel
 */
function pixelIndex(planes, bytesPerRow, { x, y }) {
  const at = y * bytesPerRow + (x >> 3);
  return planes.reduce((index, bytes, plane) => index | (((bytes[at] >> (7 - (x & 7))) & 1) << plane), 0);
}

/**
 * A function that gives each pixel as 0xRRGGBB.
 * @param {Picture} picture
 * @param {number | null} plane One plane to show alone.
 * @returns {(pixel: Point) => number}
 */
function colourer(picture, plane) {
  if ("rgb" in picture) {
    const rgb = bytesOf(picture.rgb);
    return ({ x, y }) => {
      const at = 3 * (y * picture.width + x);
      return (rgb[at] << 16) | (rgb[at + 1] << 8) | rgb[at + 2];
    };
  }
  const planes = plane === null ? planesOf(picture) : [bytesOf(picture.data[plane])];
  const palette = plane === null ? picture.palette : ["#141821", "#c9d1e0"];
  const colours = palette.map((colour) => parseInt(colour.slice(1), 16));
  return (pixel) => colours[pixelIndex(planes, picture.bytesPerRow, pixel)] ?? 0;
}

/**
 * @param {Picture | null} picture
 * @param {number | null} plane
 */
function drawPicture(picture, plane) {
  byId("mount").hidden = !picture;
  byId("no-picture").hidden = !!picture;
  if (!picture) return;
  const { width, height } = picture;
  const colourAt = colourer(picture, plane);
  const image = new ImageData(width, height);
  const rgba = new DataView(image.data.buffer);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) rgba.setUint32(4 * (y * width + x), (colourAt({ x, y }) << 8) | 0xff);
  }
  contextOf(pictureCanvas, width, height).putImageData(image, 0, 0);
  typedById("marks", SVGElement).setAttribute("viewBox", `0 0 ${width} ${height}`);
}

/**
 * Scales by whole numbers only, so that every pixel has the same size.
 * @param {number} zoom Or 0 for the largest that fits.
 */
function scalePicture(zoom) {
  const { width, height } = pictureCanvas;
  const stage = byId("stage");
  const scale = zoom || Math.max(1, Math.floor(Math.min(stage.offsetWidth / width, stage.offsetHeight / height)));
  Object.assign(byId("mount").style, { width: `${width * scale}px`, height: `${height * scale}px` });
}

/**
 * An SVG path around the words of a bitmap that a blit wrote.
 * @param {Bitmap} bitmap
 * @param {number | null} plane
 * @param {Blit} blit
 */
function wordsOutline({ planes, stride: rowBytes, width, height }, plane, blit) {
  // A spare column keeps the end of one row from touching the start of the next.
  const stride = Math.ceil(width / 16) + 1;
  /** @type {Set<number>} */
  const cells = new Set();
  for (const base of plane === null ? planes : [planes[plane]]) {
    for (const address of wordsWritten(blit)) {
      const row = Math.floor((address - base) / rowBytes);
      const column = ((address - base) % rowBytes) >> 1;
      if (row >= 0 && row < height && column * 16 < width) cells.add(row * stride + column);
    }
  }
  let path = "";
  for (const cell of cells) {
    const [left, y] = [(cell % stride) * 16, Math.floor(cell / stride)];
    const right = Math.min(left + 16, width);
    if (!cells.has(cell - stride)) path += `M${left} ${y}H${right}`;
    if (!cells.has(cell + stride)) path += `M${left} ${y + 1}H${right}`;
    if (!cells.has(cell - 1)) path += `M${left} ${y}v1`;
    if (!cells.has(cell + 1)) path += `M${right} ${y}v1`;
  }
  return path;
}

/**
 * An SVG path around the part on show, unless that is all of it.
 * @param {Bitmap} bitmap
 */
function viewOutline({ view, width, height }) {
  if (view.width >= width && view.height >= height) return "";
  return `M${view.x} ${view.y}h${view.width}v${view.height}h${-view.width}z`;
}

/**
 * @param {Picture | null} picture
 * @param {number | null} plane
 * @param {Blit | null} blit
 * @param {Point | null} pixel
 */
function markPicture(picture, plane, blit, pixel) {
  const bitmap = picture && "planes" in picture ? picture : null;
  const paths = {
    "mark-view": bitmap && viewOutline(bitmap),
    "mark-words": bitmap && blit && wordsOutline(bitmap, plane, blit),
    "mark-pixel": pixel && `M${pixel.x + 0.5} ${pixel.y + 0.5}m-6 0h4m4 0h4m-6 -6v4m0 4v4`,
  };
  for (const [id, path] of Object.entries(paths)) typedById(id, SVGElement).setAttribute("d", path ?? "");
}
