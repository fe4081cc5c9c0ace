// What playing the vectors leaves out of the wrapper. BLITBOB_WASM is the module's file.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Blitter, Signal } from "./blitbob.js";

const wasm = await WebAssembly.compile(readFileSync(process.env.BLITBOB_WASM ?? "blitbob.wasm"));

test("a loaded blit is looked at, saved and finished", async () => {
  const blitter = await Blitter.create(wasm, { agnus: "ecs", ramBytes: 16, layout: "words", period: 64 });
  blitter.registers = { ...blitter.registers, con0: 0x01ff, pointers: [0, 0, 0, 12], modulos: [0, 0, 0, -2] };
  blitter.write(0x096, 0x8240);
  blitter.write(0x058, (1 << 6) | 4);
  assert.deepEqual(blitter.reach[3], { start: 12, length: 8 });
  assert.equal(blitter.request.kind, "none");
  assert.throws(() => Object.assign(blitter, { registers: blitter.registers }), /not idle/);

  const saved = blitter.snapshot();
  blitter.reset();
  assert.equal(blitter.signals, Signal.IDLE);
  blitter.restore(saved);
  assert(blitter.finish());
  assert.deepEqual([...blitter.words], [0, 0, 0, 0, 0, 0, 0xffff, 0xffff]);
  assert.deepEqual([blitter.registers.pointers[3], blitter.registers.modulos[3]], [18, -2]);
});

test("a host sleeps through a blit, and ends as one that steps", async () => {
  const [stepped, sleeping] = await Promise.all([0, 1].map(() => Blitter.create(wasm, { agnus: "ocs", ramBytes: 256 })));
  const ahead = sleeping.lookahead();
  assert.throws(() => ahead.share(new Uint8Array(1), 0, 8));
  for (const [register, value] of [[0x096, 0x8240], [0x040, 0x01ff], [0x058, (10 << 6) | 4]]) {
    stepped.write(register, value);
    assert.equal(ahead.write(register, value), stepped.signals);
  }
  // Three slots of start-up and two for each word. The first word's leave the bus free, and then every other one.
  const free = new Uint8Array(32).fill(0xff);
  ahead.contend([0], Infinity);
  assert.deepEqual(ahead.share(free, 0, 45), { ran: 45, accesses: 25, dueIn: 0, waited: 1 });
  ahead.beforeRead(38);
  assert.deepEqual([sleeping.bytes[38], sleeping.bytes[40], ahead.quietSlots()], [0xff, 0, 37]);
  assert.equal(ahead.pass(free, 45, 256), 38);
  ahead.close();
  stepped.run(free, 0, 256);
  assert.deepEqual([sleeping.snapshot(), sleeping.bytes], [stepped.snapshot(), stepped.bytes]);
});

test("bad arguments throw", async () => {
  const blitter = await Blitter.create(wasm, { agnus: "ocs", ramBytes: 16 });
  assert.throws(() => blitter.restore(new Uint8Array(3)), /not a blitter snapshot/);
  assert.throws(() => blitter.run(new Uint8Array(1), 0, 9), RangeError);
  await assert.rejects(Blitter.create(wasm, { agnus: "ocs", ramBytes: 3 }), RangeError);
});
