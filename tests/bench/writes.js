// Durable updates, and the bare loop that they are measured against.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";

import { document } from "./corpus.js";
import { QUICK, WORK, body, call } from "./drive.js";

const COUNT = QUICK ? 20 : 300;
const TEXT = document();
let serial = 0;

async function rateOf(count, step) {
  const started = performance.now();
  for (let done = 0; done < count; done++) await step();
  return { rate: (count / (performance.now() - started)) * 1000 };
}

/** One client changes a line of one entry, again and again. */
export async function updates(server, id, count = COUNT) {
  let { revision } = await call(server, body("read_entry", { id }));
  return rateOf(count, async () => {
    const change = { content: `${TEXT}${serial++}\n`, changeSummary: "Benchmark", confirmation: "UPDATE_ENTRY" };
    const written = await call(server, body("update_entry", { id, expectedRevision: revision, ...change }));
    assert.ok(written.changed);
    ({ revision } = written);
  });
}

/** The server's CPU time for one new document, in milliseconds. */
export async function creationMillis(server) {
  const count = COUNT / 10;
  const before = server.cpuMillis();
  for (let done = 0; done < count; done++) {
    const entry = { id: `new-${serial++}`, title: "Neu", description: "Neu", content: TEXT };
    await call(server, body("create_document", { ...entry, confirmation: "CREATE_DOCUMENT" }));
  }
  return (server.cpuMillis() - before) / count;
}

/** Sixteen clients, each of which makes a hundred reads and then `writes` updates, again and again. */
export async function mixedLoad(server, reads, writes) {
  const rounds = QUICK ? 1 : 10;
  let next = 0;
  const client = async (_, number) => {
    for (let round = 0; round < rounds; round++) {
      for (let done = 0; done < 99; done++) await call(server, reads[next++ % reads.length]);
      // The hundredth read is the one that an update begins with.
      await updates(server, `entry-${20 + number}`, writes);
    }
  };
  const before = server.cpuMillis();
  const started = performance.now();
  await Promise.all(Array.from({ length: 16 }, client));
  const requests = 16 * rounds * (100 + writes);
  return { rate: (1000 * requests) / (performance.now() - started), micros: (1000 * (server.cpuMillis() - before)) / requests };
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
