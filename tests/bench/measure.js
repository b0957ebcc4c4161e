// The measurements. `run` builds the programs for this, and explains the options.
import assert from "node:assert/strict";
import { appendFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { environment } from "../clients/support.js";
import { check } from "./check.js";
import { ENTRY_BYTES, queries } from "./corpus.js";
import { BINARY, LARGE, MEDIUM, OPTIONS, ROUNDS, SECONDS, SMALL, scaled } from "./drive.js";
import { ask, body, call, inTurns, load, millisOf, newFolder, newStore, sharedStore, start, startNginx } from "./drive.js";
import { median, number, ratio, report, speed } from "./drive.js";
import { pull } from "./pulling.js";
import { quality } from "./quality.js";
import { hostile, searching } from "./searching.js";
import { bareLoop, creationMillis, mixedLoad, updates } from "./writes.js";

const CONTEXT = body("get_agent_context", {});
const BRIEF = body("get_agent_context", { brief: true });
const SEARCHES = queries(20_000).map((query) => body("search", { query }));
/** The least that ten hits take. */
const SEARCH_BYTES = 5000;

const stopAll = (servers) => Promise.all(servers.map((server) => server.stop()));

async function timeToFirstAnswer(open) {
  const times = [];
  while (times.length < 2 * ROUNDS - 1) {
    let server;
    times.push(await millisOf(async () => ask((server = await open()), CONTEXT)));
    await server.stop();
  }
  return `${number(median(times), 1)} ms`;
}

async function footprint() {
  const sizeOf = (program) => `${number(statSync(program).size)} bytes`;
  report("Binary", sizeOf(BINARY) + (OPTIONS.peer ? `; rmcp ${sizeOf(OPTIONS.peer)}` : ""));
  const openIn = (dir) => start(BINARY, [], environment(dir));
  const stored = newFolder();
  await (await openIn(stored)).stop();
  report("Start, built-in seed, empty store", await timeToFirstAnswer(() => openIn(newFolder())));
  report("Start, built-in seed, stored", await timeToFirstAnswer(() => openIn(stored)));
  report(`Start, ${LARGE} entries stored`, await timeToFirstAnswer((await sharedStore(LARGE)).open));

  const server = await openIn(newFolder());
  await sleep(scaled(6000));
  const before = server.wakeUps();
  await sleep(scaled(10_000));
  report("Idle, built-in seed", `${number(server.mib("VmRSS"), 1)} MiB, ${server.wakeUps() - before} wake-ups`);
  await server.stop();
}

/** The peer answers from the corpus and from the fields that our server gives. */
async function startPeer(store, ours) {
  const { entries } = await call(ours, body("list_entries", {}));
  const context = await call(ours, CONTEXT);
  delete context.content;
  const fields = { entries: Object.fromEntries(entries.map((entry) => [entry.id, entry])), context };
  writeFileSync(join(store.corpus, "fields.json"), JSON.stringify(fields));
  return start(OPTIONS.peer, [store.corpus]);
}

/** Arguments that differ in each request never find their result in the cache. */
async function resultCache(server, store) {
  const ids = store.reads.map((read) => JSON.parse(read).params.arguments.id);
  const distinct = Array.from({ length: scaled(50_000) }, (_, at) => body("read_entry", { id: ids[at % ids.length], maxBytes: 1e6 + at }));
  const [cached, made] = await inTurns([store.reads, distinct].map((bodies) => () => load(server, bodies, 2 * ENTRY_BYTES)));
  report("A read that is not in the result cache", `${speed(made)}; ${ratio(made, cached)} one that is`);
}

async function peers() {
  const store = await newStore(SMALL);
  const ours = await store.open();
  const servers = [ours, await startNginx(ours)];
  if (OPTIONS.peer) servers.push(await startPeer(store, ours));
  const contextBytes = (await call(ours, CONTEXT)).content.length;
  for (const [name, bodies, bytes] of [["Read one entry", store.reads, ENTRY_BYTES], ["Load the context", [CONTEXT], contextBytes]]) {
    if (OPTIONS.peer) {
      const [own, theirs] = [await ask(ours, bodies.at(-1)), await ask(servers[2], bodies.at(-1))];
      assert.deepEqual([theirs.content, theirs.structuredContent], [own.content, own.structuredContent]);
    }
    const [own, tls, rmcp] = await inTurns(servers.map((server) => () => load(server, bodies, 2 * bytes)));
    report(name, speed(own) + (rmcp ? `; ${ratio(own, rmcp)} rmcp at ${speed(rmcp)}` : ""));
    report("  through nginx with TLS", speed(tls));
  }
  const peak = (server) => `${number(server.mib("VmHWM"), 1)} MiB`;
  report("Peak memory", peak(ours) + (OPTIONS.peer ? `; rmcp ${peak(servers[2])}` : ""));
  await resultCache(ours, store);
  await stopAll(servers);
}

async function scale() {
  const sizes = [...new Set([SMALL, MEDIUM, LARGE])];
  const jobs = [];
  const servers = [];
  for (const size of sizes) {
    const store = await sharedStore(size);
    const server = await store.open();
    const { results } = await call(server, body("search", { query: "farbe abstand" }));
    assert.ok(results.length === 10 && results.every(({ title, snippet }) => /farbe|abstand/i.test(title + snippet)));
    servers.push(server);
    jobs.push(() => load(server, store.reads, 2 * ENTRY_BYTES), () => load(server, SEARCHES, SEARCH_BYTES));
  }
  const rates = await inTurns(jobs);
  for (const [at, size] of sizes.entries()) {
    const [read, search] = rates.slice(2 * at);
    report(`Read at ${size} entries`, `${speed(read)}; ${ratio(read, rates[0])} the rate at ${SMALL}`);
    report("  two-word search", `${speed(search)}; ${ratio(search, read)} that read rate`);
    report("  peak memory", `${number(servers[at].mib("VmHWM"), 1)} MiB for ${number((size * ENTRY_BYTES) / 2 ** 20, 1)} MiB of text`);
  }
  await stopAll(servers);
}

async function mixed() {
  const medium = await sharedStore(MEDIUM);
  const server = await medium.open();
  const [reading, both] = await inTurns([0, 1].map((writes) => () => mixedLoad(server, medium.reads, writes)));
  const cost = ({ micros }) => `${number(micros)} µs of CPU time a request`;
  report(`One write to 100 reads, ${MEDIUM} entries`, `${speed(both)}, ${cost(both)}`);
  report("  the same clients with no write", `${speed(reading)}, ${cost(reading)}`);
  await server.stop();

  const large = await (await sharedStore(LARGE)).open();
  const afterWrites = [];
  while (afterWrites.length < 2 * ROUNDS - 1) {
    await updates(large, "entry-50", 1);
    afterWrites.push(await millisOf(() => call(large, BRIEF)));
  }
  const { content } = await call(large, BRIEF);
  const [brief] = await inTurns([() => load(large, [BRIEF], content.length)]);
  report(`The brief at ${LARGE} entries`, `${speed(brief)}; ${number(median(afterWrites), 1)} ms after a write`);
  await large.stop();
}

async function endurance() {
  const store = await sharedStore(SMALL);
  const server = await store.open();
  const reads = (at) => [1, 3, 7, 9].map((step) => store.reads[(at * step) % SMALL]);
  const bodies = SEARCHES.flatMap((search, at) => [search, ...reads(at)]).concat(CONTEXT);
  const total = scaled(500_000);
  const resident = [];
  for (let requests = 0; requests < total; ) {
    requests += (await load(server, bodies, SEARCH_BYTES)).requests;
    resident.push(server.mib("VmRSS"));
    if (OPTIONS.quick) break;
  }
  const figures = [resident[0], resident[resident.length >> 1], resident.at(-1)].map((mib) => number(mib, 1));
  report(`Memory over ${number(total)} requests`, `${figures.join(", ")} MiB at the start, the middle and the end`);
  await server.stop();
}

async function writing() {
  const versions = scaled(5000);
  const stores = [await newStore(SMALL), await sharedStore(LARGE), await newStore(SMALL)];
  const servers = await Promise.all(stores.map((store) => store.open()));
  await updates(servers[2], "entry-50", versions);
  const [bare, usual, large, old] = await inTurns([bareLoop, ...servers.map((server) => () => updates(server, "entry-50"))]);
  report("Durable update", `${speed(usual)}; ${ratio(usual, bare)} the bare loop at ${speed(bare)}`);
  report(`  at ${LARGE} entries`, `${speed(large)}; ${ratio(large, usual)}`);
  report(`  after ${versions} earlier versions`, `${speed(old)}; ${ratio(old, usual)}`);
  report(`Create an entry at ${LARGE} entries`, `${number(await creationMillis(servers[1]))} ms of CPU time`);
  await stopAll(servers);
}

async function past() {
  const lines = scaled(100_000);
  const servers = [];
  for (const added of [0, lines]) {
    const store = await newStore(SMALL);
    const server = await store.open();
    await updates(server, "entry-50", 25);
    await updates(server, "entry-51", 1);
    const log = join(store.dir, "data/audit.ndjson");
    appendFileSync(log, `${readFileSync(log, "utf8").trim().split("\n").at(-1)}\n`.repeat(added));
    servers.push(server);
  }
  for (const [tool, args] of [["entry_history", { id: "entry-50" }], ["list_changes", {}], ["list_changes", { id: "entry-50" }]]) {
    const [few, many] = await inTurns(servers.map((server) => () => load(server, [body(tool, { ...args, limit: 10 })], 3000)));
    report(`${tool} ${JSON.stringify(args)}`, `${speed(few)}; ${ratio(many, few)} with ${number(lines)} audit lines`);
  }
  await stopAll(servers);
}

const parts = [quality, footprint, peers, scale, searching, hostile, mixed, endurance, writing, past, check, pull];
const only = OPTIONS.only?.split(",") ?? parts.map(({ name }) => name);
for (const name of only) assert.ok(parts.some((part) => part.name === name), `there is no measurement ${name}`);
console.log(`${cpus().length} × ${cpus()[0].model}; medians of ${ROUNDS} runs of ${SECONDS} s, wrk -t1 -c16`);
for (const part of parts) {
  if (only.includes(part.name)) await part();
}
