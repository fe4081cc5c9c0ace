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
  await page.keyboard.press("End");
  await expectFrame(page, report.frames.length - 1);
}

/**
 * Buttons must outlive the frames. The speed is printed, as a busy machine is no fault; what is
 * judged is that a frame changes little of the page, whatever it holds.
 * @param {Page} page
 */
async function play(page) {
  await goTo(page, 0);
  const speed = await page.evaluate(async () => {
    const buttons = [...document.querySelectorAll("main button")];
    let frames = 0;
    const counter = new MutationObserver(() => frames++);
    counter.observe(document.querySelector("#frame-number") ?? document, { childList: true });
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: " ", bubbles: true }));
    let added = 0;
    const builder = new MutationObserver((changes) => changes.forEach(({ addedNodes }) => (added += addedNodes.length)));
    builder.observe(document.body, { childList: true, subtree: true });
    await new Promise((resolve) => setTimeout(resolve, 1000));
    return { frames, added, kept: buttons.every((button) => button.isConnected || button.matches("#planes *")) };
  });
  await page.click("#play");
  assert(speed.frames > 1 && speed.kept && speed.added <= 8 * speed.frames, JSON.stringify(speed));
  console.log(`plays ${speed.frames} frames a second`);
}

/**
 * The frame that is shown for what a frame says of a blit.
 * @param {number} frame
 * @param {number | null} started
 */
function frameOf(frame, started) {
  return String(report.frames.find(({ blits }) => blits.some(({ start }) => start === started))?.number ?? frame);
}

/** @param {Page} page */
async function followFailure(page) {
  const failure = report.run.failures.at(0);
  if (!failure) return;
  const shown = frameOf(failure.frame, failure.started);
  assert.equal(await page.textContent("#frame-number"), shown, "it opens at the failure");
  assert.equal(await page.locator(".failure").first().locator("figure img").count(), failure.pictures.length);
  await goTo(page, 0);
  await page.locator(".failure .row").first().click();
  assert.equal(await page.textContent("#frame-number"), shown);
  const { pixel, started, pictures } = failure;
  if (pixel) assert((await page.innerText("#pixel-summary")).includes(`(${pixel.x}, ${pixel.y})`));
  if (started !== null) assert(await page.getAttribute("#mark-words", "d"), "the blit that is blamed is not outlined");
  if (pictures.length === 0) return;
  await page.locator(".figures").first().click();
  assert(((await page.locator("#enlarged img").first().boundingBox())?.width ?? 0) > 400, "the pictures are not enlarged");
  await screenshot(page, "enlarged");
  await page.keyboard.press("Escape");
  assert(await page.locator("#enlarged").isHidden());
}

/** @param {Page} page */
async function reviewFrames(page) {
  const frames = report.run.failures.find(({ reviewed }) => reviewed.length > 1)?.reviewed;
  if (!frames) return;
  const review = page.locator(".review").first();
  await review.locator("summary").click();
  await review.locator("input").fill("1");
  assert.match(await review.innerText(), new RegExp(`frame ${frames[1]}: `));
  await review.locator("img").evaluate((/** @type {HTMLImageElement} */ image) => image.decode());
  await screenshot(page, "review");
  await review.locator("summary").click();
}

/** @param {Page} page */
async function showBothBuilds(page) {
  const { comparison } = report.run;
  if (!comparison) return;
  assert((await page.innerText("#comparison")).includes(comparison.time.routines[0].name));
  assert(await page.getAttribute("#load-old", "d"), "the old build's load is not in the chart");
  await page.click("#comparison summary");
  await page.click("#sheet summary");
  await screenshot(page, "sheet");
  await page.click("#sheet summary");
}

/** @param {Page} page */
async function followWarning(page) {
  const position = report.frames.findIndex(({ diagnostics }) => diagnostics.some(({ hint }) => !hint));
  if (position < 0) return;
  const { blit, started, pixel } = report.frames[position].diagnostics[0];
  await goTo(page, position);
  assert(!(await page.innerText("#diagnostics")).includes("`"));
  const texts = await page.locator("#diagnostics .diagnostic").allInnerTexts();
  assert.equal(new Set(texts).size, texts.length, "a cause is listed twice");
  await page.locator("#diagnostics button").first().click();
  if (blit !== null || report.frames.some(({ blits }) => blits.some(({ start }) => start === started))) {
    assert.equal(await page.locator('#blits [aria-pressed="true"]').count(), 1, "the blit is not selected");
    assert(await page.getAttribute("#mark-words", "d"), "the blit's buffer is not on show");
  }
  if (pixel) assert((await page.locator("#pixel button").count()) > 0, "the pixel has no writers");
  await screenshot(page, "warning");
}

/** @param {Page} page */
async function followAddress(page) {
  const held = new Set(report.frames.map(({ number }) => number));
  /** @type {(hash: string) => Promise<unknown>} */
  const paste = (hash) => page.evaluate((it) => new Promise((done) => addEventListener("hashchange", done, { once: true }) ?? (location.hash = it)), hash);
  const last = Math.max(...held);
  await paste(`frame=${last}&zoom=2&order=length`);
  assert.equal(await page.textContent("#frame-number"), last.toLocaleString("en"));
  assert.deepEqual([await page.inputValue("#zoom"), await page.inputValue("#order")], ["2", "length"]);
  await paste(`frame=${last + 1}`);
  assert.match(await page.innerText("#remark"), new RegExp(`does not hold frame ${last + 1}`));
  await goTo(page, 0);
  assert(await page.locator("#remark").isHidden());
}

/** @param {Page} page */
async function listCopperAndSprites(page) {
  const position = report.frames.length - 1;
  const { copper, sprites } = report.frames[position];
  await goTo(page, position);
  await page.click("#list-copper");
  if (copper.count > 0) assert((await page.innerText("#copper")).includes(copper.steps[0][2]));
  await screenshot(page, "copper");
  await page.click("#list-sprites");
  assert.equal(await page.locator("#sprites canvas").count(), sprites.length);
  await screenshot(page, "sprites");
  await page.click("#list-blits");
}

/** @param {Page} page */
async function keepOrDropTheSelection(page) {
  await goTo(page, report.frames.findLastIndex(({ blits }) => blits.length > 0));
  const selected = page.locator('#blits [aria-pressed="true"]');
  await page.locator("#blits button").first().click();
  assert((await page.getAttribute("#mark-words", "d")) || (await page.innerText("#remark")), "no outline and no reason");
  await page.selectOption("#order", "waiting");
  assert.equal(await selected.count(), 1, "sorting drops the selection");
  await page.selectOption("#order", "time");
  await page.locator("#blits button").first().click();
  await page.keyboard.press("Escape");
  assert.equal(await selected.count(), 0);
  if (report.frames.length < 2) return;
  await page.keyboard.press(" ");
  assert.equal(await page.textContent("#play"), "Pause", "Space does not play after a click");
  await page.locator("#blits").waitFor({ state: "hidden" });
  await page.keyboard.press(" ");
}

/** @param {Page} page */
async function holdArrowKey(page) {
  if (report.frames.length < 4) return;
  await goTo(page, 0);
  const rebuilt = await page.evaluate(() => {
    const first = document.querySelector("#blits > *");
    for (let step = 0; step < 3; step++) document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", repeat: true, bubbles: true }));
    return !first?.isConnected;
  });
  assert(!rebuilt, "each step of a held key builds the lists");
  await page.locator("#blits").waitFor({ state: "visible" });
  await expectFrame(page, 3);
}

/** @param {Page} page */
async function followChart(page) {
  const { profile, totalFrames } = report.run;
  const [worst, box] = [profile?.load.worst.at(0), await page.locator("#load-chart").boundingBox()];
  if (!worst || !box) return;
  const isHeld = report.frames.some(({ number }) => number === worst.frame);
  const position = { x: ((worst.frame - 0.5) / totalFrames) * box.width, y: 9 };
  for (const click of [() => page.click("#load-chart", { position }), () => page.click("#load-worst")]) {
    await goTo(page, 0);
    await click();
    if (isHeld) assert.equal(await page.textContent("#frame-number"), worst.frame.toLocaleString("en"));
    else assert.match(await page.innerText("#remark"), /does not hold/);
  }
  assert.equal(await page.innerText("#load-readout"), "", "the chart's figure stays after the mouse has left");
  await page.click("#profile u");
  assert((await page.locator("#tables td").count()) > 0);
  await screenshot(page, "profile");
  await page.click("#profile u");
}

/** @param {Page} page */
async function chooseByKeysAndReload(page) {
  await goTo(page, report.frames.findLastIndex(({ blits }) => blits.length > 0));
  await page.keyboard.press("ArrowDown");
  assert.equal(await page.locator('#blits [aria-pressed="true"]:focus').count(), 1);
  await page.focus("#stage");
  await page.keyboard.press("Shift+ArrowRight");
  const shown = () => Promise.all(["#frame-number", "#pixel-summary", "#detail"].map((part) => page.innerText(part)));
  const before = await shown();
  assert.match(before[1], /\(\d+, \d+\)/);
  await page.reload();
  await page.locator("#main:visible").waitFor();
  assert.deepEqual(await shown(), before);

  await page.selectOption("#zoom", "8");
  const [mark, stage] = await Promise.all(["#mark-pixel", "#stage"].map((part) => page.locator(part).boundingBox()));
  assert(mark && stage && mark.x + mark.width > stage.x && mark.x < stage.x + stage.width, "the pixel is out of view");
  await page.selectOption("#zoom", "0");
}

/** @param {Page} page */
async function hover(page) {
  await goTo(page, 0);
  await page.hover("#picture");
  assert.match(await page.innerText("#hover"), /\(\d+, \d+\)/);
  await page.hover("#slot-map");
  await page.evaluate(() => document.querySelector("#slot-readout")?.replaceChildren());
  await page.keyboard.press("ArrowRight");
  assert.match(await page.innerText("#slot-readout"), /line \d+, slot \d+/, "stepping does not renew the slot's owner");
}

/** @param {Page} page */
async function showOverrun(page) {
  const position = report.frames.findIndex(({ overran }) => overran);
  if (position < 0) return;
  await goTo(page, position);
  assert.match(await page.innerText("#frame-note"), /^overran/);
  assert((await page.locator("#scale .blank").count()) > 0, "the deadline is not marked");
  await page.selectOption("#order", "length");
  const longest = Math.max(...report.frames[position].blits.map(({ working, waiting }) => working + waiting));
  const cells = await page.locator("#blits button").first().locator("span").allTextContents();
  assert.equal(Number(cells[3].replace(",", "")) + Number(cells[4].replace(",", "")), longest);
  await screenshot(page, "overrun");
  await page.selectOption("#order", "time");
}

/** @param {Page} page */
async function showLongBlit(page) {
  const position = report.frames.findIndex(({ start, blits }) => blits.some((blit) => blit.start < start));
  if (position < 0) return;
  await goTo(page, position);
  assert.match(await page.locator("#blits button").first().innerText(), /still running/);
  assert.doesNotMatch(await page.innerText("#blitter-slots"), /^0 slots/);
  const parts = report.frames.flatMap(({ blits }) => blits.filter(({ start }) => start === report.frames[position].blits.at(-1)?.start));
  assert(Math.abs(parts[0].end - parts[parts.length - 1].end) <= 1, "a blit is cut at the end of its frame");
}

/** @param {Page} page */
async function nameThe68000(page) {
  const [{ buffers, writers }] = report.frames.slice(-1);
  const isCpu = (/** @type {number} */ writer) => writers[writer - 1]?.startsWith("the 68000");
  const buffer = buffers.find((it) => isCpu(it.writers[0]));
  if (!buffer) return;
  await goTo(page, report.frames.length - 1);
  await page.selectOption("#source", buffer.name);
  await page.click("#picture", { position: { x: 1, y: 0 } });
  assert((await page.innerText("#pixel")).includes(`last written by ${writers[buffer.writers[0] - 1]}`));
}

/** @param {Page} page */
async function fitSmallWindows(page) {
  for (const [width, height] of [[1366, 650], [1024, 650], [600, 800]]) {
    await page.setViewportSize({ width, height });
    assert((await page.evaluate(() => document.documentElement.scrollWidth)) <= width, `${width} scrolls sideways`);
    await screenshot(page, `${width}-wide`);
  }
}

/** A pixel in the middle of what some blit wrote to a finished buffer, as late in the run as can be. */
function writtenPixel() {
  for (const [position, frame] of [...report.frames.entries()].reverse()) {
    // A program's buffers do not say which of them is being drawn in.
    const finished = frame.buffers.filter((buffer) => buffer.finished);
    const planes = (finished.length > 0 ? finished : frame.buffers).flatMap((buffer) =>
      buffer.planes.map((base, plane) => ({ buffer, base, plane })),
    );
    for (const [index, blit] of [...frame.blits.entries()].reverse()) {
      if (blit.start < frame.start) continue;
      const address = blit.writes[2 * Math.floor(blit.writes.length / 4)];
      for (const { buffer, base, plane } of planes) {
        const x = ((address - base) % buffer.stride) * 8 + 11;
        const y = Math.floor((address - base) / buffer.stride);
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
  await page.selectOption("#source", buffer.name);
  await page.selectOption("#zoom", "4");
  const box = await page.locator("#picture").boundingBox();
  assert(box, "the picture is not shown");
  const scale = box.width / buffer.width;
  await page.click("#picture", { position: { x: x * scale + scale / 2, y: y * scale + scale / 2 } });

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
  const listed = row.locator(`[data-blit="${report.frames[position].number}:${index}"]`);
  assert.equal(await listed.textContent(), blit.label);
  await listed.click();
  assert.equal(await page.textContent("#detail pre:not(.source)"), blit.registers);
  assert(await page.getAttribute("#mark-words", "d"), "the blit's words are not outlined");
  assert((await page.locator("#detail canvas").count()) >= 2, "the channels are not pictured");
  const source = report.run.sources[blit.places[0]];
  if (source) assert((await page.textContent("#detail .source b"))?.includes(source.lines[source.lines.length - 1]));
  await screenshot(page, "pixel");

  await page.locator("#planes button").nth(plane + 1).click();
  await screenshot(page, "plane");
}

/** @param {Page} page */
async function textStaysText(page) {
  assert.equal(await page.textContent("#title"), report.run.title);
  assert.deepEqual(await page.locator("#failure-list pre").allTextContents(), report.run.failures.map(({ text }) => text));
  const position = report.frames.findIndex(({ blits }) => blits.some(({ sprite }) => sprite === "<script>"));
  if (position < 0) return;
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
  page.on("request", (request) => ![url, new URL("review/", url).href, "data:"].some((start) => request.url().startsWith(start)) && faults.push(`requested ${request.url()}`));

  await page.goto(url);
  await page.locator("#main:visible, #notice:visible").first().waitFor();
  await screenshot(page, "opened");
  const links = [followFailure, reviewFrames, showBothBuilds, followWarning, followChart, followAddress];
  const cases = [showOverrun, showLongBlit, nameThe68000, listCopperAndSprites, keepOrDropTheSelection, holdArrowKey];
  for (const check of [...links, ...cases, stepFrames, play, hover, clickPixel, textStaysText, chooseByKeysAndReload, fitSmallWindows]) {
    assert.deepEqual(faults, []);
    await check(page);
  }
  assert.deepEqual(faults, []);
  console.log(`${file} works; screenshots are in ${folder}`);
} finally {
  await browser.close();
}
