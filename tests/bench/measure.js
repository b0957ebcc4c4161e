// The measurements. Usage: node measure.js OUR_BINARY RMCP_PEER [--quick] [--only=NAME,...]
import assert from "node:assert/strict";
import { appendFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { environment } from "../clients/support.js";
import { ENTRY_BYTES, queries, writeCorpus } from "./corpus.js";
import { QUICK, ROUNDS, SECONDS, WORK, ask, body, inTurns, load, median, start, startNginx } from "./drive.js";
import { bareLoop, updates } from "./writes.js";

const [BINARY, RMCP] = process.argv.slice(2);
/** A quick run only shows that the benchmark works. */
const SCALE = QUICK ? 0.1 : 1;
const SIZES = [100, 1000, 10_000].map((size) => Math.max(100, size * SCALE));
const CONTEXT = [body("get_agent_context", {})];
const SEARCHES = queries(20_000).map((query) => body("search", { query }));

const number = (value, digits = 0) => value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const speed = ({ rate, p99 }) => `${number(rate)}/s${p99 ? ` (p99 ${number(p99, 1)} ms)` : ""}`;
const ratio = (a, b) => `${number(a.rate / b.rate, 2)} ×`;
const report = (what, figures) => console.log(`${what.padEnd(44)} ${figures}`);

let stores = 0;
async function newStore(size) {
  const dir = join(WORK, `store-${stores++}`);
  const corpus = join(dir, "corpus");
  const ids = writeCorpus(corpus, size);
  const open = () => start(BINARY, [], environment(dir, { LS_DESIGN_SEED_DIR: corpus }));
  await (await open()).stop();
  return { dir, corpus, ids, open, reads: ids.map((id) => body("read_entry", { id })) };
}

async function footprint() {
  report("Binary", `${number(statSync(BINARY).size)} bytes; rmcp ${number(statSync(RMCP).size)}`);
  const timeToAnswer = async (open) => {
    const started = performance.now();
    const server = await open();
    await ask(server, CONTEXT[0]);
    const millis = performance.now() - started;
    await server.stop();
    return millis;
  };
  const medianStart = async (open) => {
    const times = [];
    while (times.length < 2 * ROUNDS + 1) times.push(await timeToAnswer(open));
    return `${number(median(times), 1)} ms`;
  };
  const fresh = () => start(BINARY, [], environment(join(WORK, `store-${stores++}`)));
  report("Start, built-in seed, empty store", await medianStart(fresh));
  report("Start, built-in seed, stored", await medianStart(() => start(BINARY, [], environment(join(WORK, "store-0")))));
  report(`Start, ${SIZES[2]} entries stored`, await medianStart((await newStore(SIZES[2])).open));

  const server = await fresh();
  await sleep(6000);
  const before = server.wakeUps();
  await sleep(10_000 * SCALE);
  report("Idle, built-in seed", `${number(server.mib("VmRSS"), 1)} MiB, ${server.wakeUps() - before} wake-ups`);
  await server.stop();
}

async function peers() {
  const store = await newStore(100);
  const ours = await store.open();
  const { entries } = (await ask(ours, body("list_entries", {}))).structuredContent;
  const { content, ...context } = (await ask(ours, CONTEXT[0])).structuredContent;
  writeFileSync(join(store.corpus, "fields.json"), JSON.stringify({ entries: Object.fromEntries(entries.map((entry) => [entry.id, entry])), context }));
  const all = [ours, await start(RMCP, [store.corpus]), await start(process.execPath, [join(import.meta.dirname, "node-peer.js"), store.corpus])];
  const nginx = await startNginx(ours);
  for (const [name, bodies, bytes] of [["Read one entry", store.reads, ENTRY_BYTES], ["Load the context", CONTEXT, content.length]]) {
    const answers = await Promise.all(all.map((server) => ask(server, bodies.at(-1))));
    answers.forEach((answer) => assert.deepEqual([answer.content, answer.structuredContent], [answers[0].content, answers[0].structuredContent]));
    const [own, rmcp, node, tls] = await inTurns([...all, nginx].map((server) => () => load(server, bodies, 2 * bytes)));
    report(name, `${speed(own)}; ${ratio(own, rmcp)} rmcp at ${speed(rmcp)}; ${ratio(own, node)} Node at ${speed(node)}`);
    report("  through nginx with TLS", speed(tls));
  }
  report("Peak memory: ours, rmcp, Node", `${all.map((server) => number(server.mib("VmHWM"), 1)).join(", ")} MiB`);
  await Promise.all([nginx, ...all].map((server) => server.stop()));
}

async function scale() {
  const jobs = [];
  const servers = [];
  for (const size of SIZES) {
    const store = await newStore(size);
    const server = await store.open();
    const { results } = (await ask(server, body("search", { query: "farbe abstand" }))).structuredContent;
    assert.ok(results.length === 10 && results.every(({ snippet }) => /farbe|abstand/i.test(snippet)));
    servers.push(server);
    jobs.push(() => load(server, store.reads, 2 * ENTRY_BYTES), () => load(server, SEARCHES, 5000));
  }
  const rates = await inTurns(jobs);
  for (const [at, size] of SIZES.entries()) {
    const [read, search] = rates.slice(2 * at);
    report(`Read at ${size} entries`, `${speed(read)}; ${ratio(read, rates[0])} the rate at 100`);
    report("  search", `${speed(search)}; ${ratio(search, read)} that read rate`);
    report("  peak memory", `${number(servers[at].mib("VmHWM"), 1)} MiB; the target is ${number(12 + (3 * size * ENTRY_BYTES) / 2 ** 20, 1)}`);
    await servers[at].stop();
  }
}

async function endurance() {
  const store = await newStore(100);
  const server = await store.open();
  const mixed = SEARCHES.flatMap((search, at) => [search, store.reads[at % 100], store.reads[(at * 7) % 100]]).concat(CONTEXT);
  const resident = [];
  for (let requests = 0; requests < 1e6 * SCALE; ) {
    requests += (await load(server, mixed, 5000)).requests;
    resident.push(server.mib("VmRSS"));
  }
  const figures = [resident[0], resident[resident.length >> 1], resident.at(-1)].map((mib) => number(mib, 1));
  report(`Memory over ${number(1e6 * SCALE)} requests`, `${figures.join(", ")} MiB at the start, the middle and the end`);
  await server.stop();
}

async function writing() {
  const [small, large, old] = [await (await newStore(100)).open(), await (await newStore(SIZES[2])).open(), await (await newStore(100)).open()];
  await updates(old, "entry-50", SIZES[2]);
  const [bare, usual, ...others] = await inTurns([bareLoop, ...[small, large, old].map((server) => () => updates(server, "entry-50"))]);
  report("Durable update", `${speed(usual)}; ${ratio(usual, bare)} the bare loop at ${speed(bare)}`);
  report(`  at ${SIZES[2]} entries`, `${speed(others[0])}; ${ratio(others[0], usual)}`);
  report(`  after ${SIZES[2]} earlier versions`, `${speed(others[1])}; ${ratio(others[1], usual)}`);
  await Promise.all([small, large, old].map((server) => server.stop()));
}

async function past() {
  const servers = [];
  for (const lines of [0, 100_000 * SCALE]) {
    const store = await newStore(100);
    servers.push(await store.open());
    await updates(servers.at(-1), "entry-50", 25);
    await updates(servers.at(-1), "entry-51", 1);
    const log = join(store.dir, "data/audit.ndjson");
    appendFileSync(log, `${readFileSync(log, "utf8").trim().split("\n").at(-1)}\n`.repeat(lines));
  }
  for (const [tool, args] of [["entry_history", { id: "entry-50" }], ["list_changes", {}], ["list_changes", { id: "entry-50" }]]) {
    const [few, many] = await inTurns(servers.map((server) => () => load(server, [body(tool, { ...args, limit: 10 })], 3000)));
    report(`${tool} ${JSON.stringify(args)}`, `${speed(few)}; ${ratio(many, few)} with ${number(100_000 * SCALE)} audit lines`);
  }
  await Promise.all(servers.map((server) => server.stop()));
}

const only = process.argv.find((arg) => arg.startsWith("--only="))?.slice("--only=".length).split(",");
console.log(`${cpus().length} × ${cpus()[0].model}; medians of ${ROUNDS} runs of ${SECONDS} s, wrk -t1 -c16`);
for (const part of [footprint, peers, scale, endurance, writing, past]) {
  if (!only || only.includes(part.name)) await part();
}
