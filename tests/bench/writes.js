// Durable updates, and the bare loop that they are measured against.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";

import { document } from "./corpus.js";
import { QUICK, WORK, ask, body } from "./drive.js";

const COUNT = QUICK ? 50 : 500;
const TEXT = document();
let serial = 0;

async function rateOf(count, step) {
  const started = performance.now();
  for (let done = 0; done < count; done++) await step();
  return { rate: (count / (performance.now() - started)) * 1000 };
}

/** One client changes a line of one entry, again and again. */
export async function updates(server, id, count = COUNT) {
  let { revision } = (await ask(server, body("read_entry", { id }))).structuredContent;
  return rateOf(count, async () => {
    const change = { content: `${TEXT}${serial++}\n`, changeSummary: "Benchmark", confirmation: "UPDATE_ENTRY" };
    const written = (await ask(server, body("update_entry", { id, expectedRevision: revision, ...change }))).structuredContent;
    assert.ok(written.changed);
    ({ revision } = written);
  });
}

/** The same files, renames and nine fsyncs as one update, and nothing else. */
export function bareLoop() {
  const at = (...names) => join(WORK, "bare", ...names);
  const sync = (path, flags, text) => {
    const file = fs.openSync(path, flags);
    if (text) fs.writeSync(file, text);
    fs.fsyncSync(file);
    fs.closeSync(file);
  };
  const dirs = ["history", "kept", "documents"];
  ["staging", ...dirs].forEach((dir) => fs.mkdirSync(at(dir), { recursive: true }));
  return rateOf(COUNT, () => {
    sync(at("staging", "plan"), "w", TEXT.slice(0, 700));
    dirs.forEach((dir) => sync(at("staging", dir), "w", TEXT));
    sync(at("staging"), "r");
    sync(at("audit"), "a", TEXT.slice(0, 270));
    dirs.forEach((dir) => fs.renameSync(at("staging", dir), at(dir, dir === "history" ? `${serial++}` : "entry")));
    dirs.forEach((dir) => sync(at(dir), "r"));
    fs.unlinkSync(at("staging", "plan"));
  });
}
