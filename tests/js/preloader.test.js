import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as turn } from "node:timers/promises";
import { createConnection } from "../../static/js/participation/connection.js";
import { AHEAD_BYTES, createPreloader } from "../../static/js/participation/preloader.js";

/** A preloader whose files each claim a share of its memory. */
function preloaderOf(share, fails = () => false) {
  const loaded = [];
  async function load(file) {
    if (fails(file)) throw new Error("offline");
    loaded.push(file);
    return Object.defineProperty(new Blob(), "size", { value: Math.round(share * AHEAD_BYTES) });
  }
  const preloader = createPreloader(load, createConnection(null, () => turn()).keepTrying);
  async function heldAfter(files) {
    preloader.expect([...files]);
    for (let n = 0; n < 5; n++) await turn();
    return [..."abcdef"].filter(preloader.find).join("");
  }
  return { heldAfter, loaded };
}

test("files are loaded ahead in order, once each, and only while there is room", async () => {
  const { heldAfter, loaded } = preloaderOf(0.4);
  assert.equal(await heldAfter("abacdef"), "abc");
  assert.equal(await heldAfter("cdef"), "cde");
  assert.equal(await heldAfter(""), "");
  assert.equal(loaded.join(""), "abcde");
});

test("the next file is loaded ahead however large the present one is", async () => {
  assert.equal(await preloaderOf(3).heldAfter("abc"), "ab");
});

test("a file that keeps failing is tried again, and holds up no earlier one", async () => {
  let isBroken = true;
  const { heldAfter } = preloaderOf(0.1, (file) => isBroken && file === "b");
  assert.equal(await heldAfter("ab"), "a");
  assert.equal(await heldAfter("cb"), "c");
  isBroken = false;
  assert.equal(await heldAfter("cb"), "bc");
});
