// Uses a report as a reader would, and holds what the page shows against the report's own data.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { inflateSync } from "node:zlib";
import { chromium } from "playwright-core";

/** @import { Page } from "playwright-core" */

const [file, folder] = process.argv.slice(2);
const executablePath = process.env.CHROMIUM;
if (!file || !folder || !executablePath) {
  console.error("usage: check REPORT.html SCREENSHOT_FOLDER, with chromium on PATH");
  process.exit(2);
}

const html = readFileSync(file, "utf8");
const packed = /<script id="data" type="text\/plain">([^<]*)</.exec(html);
assert(packed, `${file} holds no report data`);
/** @type {RunReport} */
const report = JSON.parse(inflateSync(Buffer.from(packed[1], "base64")).toString());

/** @type {(page: Page, name: string) => Promise<unknown>} */
const screenshot = (page, name) => page.screenshot({ path: join(folder, `${name}.png`) });

/** @type {(page: Page, position: number) => Promise<void>} */
async function expectFrame(page, position) {
  assert.equal(await page.textContent("#frame-number"), report.frames[position].number.toLocaleString("en"));
  assert.equal(await page.locator("#blits button").count(), report.frames[position].blits.length);
}

/** @type {(page: Page, position: number) => Promise<void>} */
async function goTo(page, position) {
  await page.fill("#slider", String(position));
  await expectFrame(page, position);
}

/** @param {Page} page */
async function stepFrames(page) {
  assert(report.frames.length > 1, "the report needs two frames to step through");
  await goTo(page, 0);
  await page.click("#next");
  await expectFrame(page, 1);
  await page.keyboard.press("ArrowLeft");
  await expectFrame(page, 0);
  await page.click("#play");
  await page.locator("#previous:enabled").waitFor();
  await page.click("#play");
}

/** A pixel in the middle of what some blit wrote to a finished buffer, as late in the run as can be. */
function writtenPixel() {
  for (const [position, frame] of [...report.frames.entries()].reverse()) {
    const buffer = frame.buffers.find(({ finished }) => finished) ?? frame.buffers.at(0);
    if (!buffer) continue;
    for (const [index, blit] of [...frame.blits.entries()].reverse()) {
      const address = blit.writes[2 * Math.floor(blit.writes.length / 4)];
      for (const [plane, base] of buffer.planes.entries()) {
        const x = ((address - base) % buffer.bytesPerRow) * 8 + 11;
        const y = Math.floor((address - base) / buffer.bytesPerRow);
        if (y >= 0 && y < buffer.height && x < buffer.width) {
          return { position, buffer, index, blit, plane, address, x, y };
        }
      }
    }
  }
  assert.fail("no blit in the report wrote to a buffer");
}

/** @param {Page} page */
async function clickPixel(page) {
  const { position, buffer, index, blit, plane, address, x, y } = writtenPixel();
  await goTo(page, position);
  const box = await page.locator("#picture").boundingBox();
  assert(box, "the picture is not shown");
  const scale = box.width / buffer.width;
  await page.click("#picture", { position: { x: x * scale + (scale >> 1), y: y * scale + (scale >> 1) } });

  const bits = buffer.data.map((data) => Buffer.from(data, "base64")[y * buffer.bytesPerRow + (x >> 3)]);
  const colour = bits.reduce((sum, byte, n) => sum + (byte & (0x80 >> x % 8) ? 2 ** n : 0), 0);
  assert.match(await page.innerText("#pixel-summary"), new RegExp(`\\(${x}, ${y}\\) · index ${colour} `));
  const drawn = await page.locator("#picture").evaluate(
    (/** @type {HTMLCanvasElement} */ canvas, at) => [...(canvas.getContext("2d")?.getImageData(at.x, at.y, 1, 1).data ?? [])],
    { x, y },
  );
  assert.equal("#" + Buffer.from(drawn).toString("hex", 0, 3), (buffer.palette[colour] ?? "#000000").toLowerCase());

  const row = page.locator("#pixel .plane").nth(plane);
  assert((await row.innerText()).includes(address.toString(16).toUpperCase()), "the word's address is not shown");
  const listed = row.locator(`[data-blit="${index}"]`);
  assert.equal(await listed.textContent(), blit.label);
  await listed.click();
  assert.equal(await page.textContent("#detail pre"), blit.registers);
  assert(await page.getAttribute("#mark-words", "d"), "the blit's words are not outlined");
  await screenshot(page, "pixel");

  await page.locator("#planes button").nth(plane + 1).click();
  await screenshot(page, "plane");
}

/** @param {Page} page */
async function textStaysText(page) {
  assert.equal(await page.textContent("#title"), report.title);
  assert.deepEqual(await page.locator("#failure-list pre").allTextContents(), report.failures);
  const position = report.frames.findIndex(({ blits }) => blits.some(({ sprite }) => sprite === "<script>"));
  if (position < 0) return console.log("skipped: no sprite is named <script>");
  await goTo(page, position);
  await page.locator("#blits").getByText("<script>", { exact: true }).first().click();
  assert.equal(await page.locator("main script").count(), 0);
  await screenshot(page, "script-sprite");
}

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const url = pathToFileURL(file).href;
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url() !== url && faults.push(`requested ${request.url()}`));

  await page.goto(url);
  await page.locator("#main:visible, #notice:visible").first().waitFor();
  await screenshot(page, "opened");
  for (const check of [stepFrames, clickPixel, textStaysText]) {
    assert.deepEqual(faults, []);
    await check(page);
  }
  assert.deepEqual(faults, []);
  console.log(`${file} works; screenshots are in ${folder}`);
} finally {
  await browser.close();
}
