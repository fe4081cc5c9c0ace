// The picture: a buffer or the screen, with the view, a blit's words and a pixel marked on it.
"use strict";
/* exported paint, wordsOutline, colourer, drawPicture, scalePicture, markPicture, revealPixel, channelPicture, pixelIndex, pictureCanvas */

/** @typedef {Bitmap | Scanout} Picture */

const pictureCanvas = typedById("picture", HTMLCanvasElement);

/**
 * The palette index of a pixel.
 * @param {Uint8Array[]} planes
 * @param {number} bytesPerRow
 * @param {number} x
 * @param {number} y
 */
function pixelIndex(planes, bytesPerRow, x, y) {
  const at = y * bytesPerRow + (x >> 3);
  let index = 0;
  for (let plane = 0; plane < planes.length; plane++) index |= ((planes[plane][at] >> (7 - (x & 7))) & 1) << plane;
  return index;
}

/**
 * A function that gives each pixel as 0xRRGGBB.
 * @param {Picture} picture
 * @param {number | null} plane One plane to show alone.
 * @returns {(x: number, y: number) => number}
 */
function colourer(picture, plane) {
  if ("rgb" in picture) {
    const rgb = bytesOf(picture.rgb);
    return (x, y) => {
      const at = 3 * (y * picture.width + x);
      return (rgb[at] << 16) | (rgb[at + 1] << 8) | rgb[at + 2];
    };
  }
  const planes = plane === null ? planesOf(picture) : [bytesOf(picture.data[plane])];
  const palette = plane === null ? picture.palette : ["#141821", "#c9d1e0"];
  const colours = palette.map((colour) => parseInt(colour.slice(1), 16));
  return (x, y) => colours[pixelIndex(planes, picture.bytesPerRow, x, y)] ?? 0;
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
  paint(pictureCanvas, width, height, colourer(picture, plane));
  typedById("marks", SVGElement).setAttribute("viewBox", `0 0 ${width} ${height}`);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 * @param {(x: number, y: number) => number} colourAt
 */
function paint(canvas, width, height, colourAt) {
  const image = new ImageData(width, height);
  const rgba = new DataView(image.data.buffer);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) rgba.setUint32(4 * (y * width + x), (colourAt(x, y) << 8) | 0xff);
  }
  contextOf(canvas, width, height).putImageData(image, 0, 0);
}

/**
 * The words that went through one of a blit's channels.
 * @param {Blit} blit
 * @param {number} channel
 */
function channelPicture({ words, width, descending }, channel) {
  const [bytes, canvas] = [bytesOf(words[channel]), document.createElement("canvas")];
  const rows = Math.ceil(bytes.length / 2 / width);
  paint(canvas, 16 * width, rows, (x, y) => {
    const word = descending ? (rows - y) * width - 1 - (x >> 4) : y * width + (x >> 4);
    return bytes[2 * word + ((x >> 3) & 1)] & (0x80 >> (x & 7)) ? 0xc9d1e0 : 0x222836;
  });
  return canvas;
}

/**
 * @param {number} zoom Or 0 for the largest that fits.
 * @param {Picture | null} picture
 */
function scalePicture(zoom, picture) {
  const width = pictureCanvas.width / (picture && "hires" in picture && picture.hires ? 2 : 1);
  const [height, stage] = [pictureCanvas.height, byId("stage")];
  const scale = zoom || Math.min((stage.offsetWidth - 1) / width, (stage.offsetHeight - 1) / height);
  Object.assign(byId("mount").style, { width: `${width * scale}px`, height: `${height * scale}px` });
}

/** @param {Point} pixel */
function revealPixel({ x, y }) {
  const [stage, { clientWidth, clientHeight, width, height }] = [byId("stage"), pictureCanvas];
  stage.scrollTo((x * clientWidth) / width - stage.clientWidth / 2, (y * clientHeight) / height - stage.clientHeight / 2);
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
