// Starting servers, asking them, and putting them under load.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { HEADERS, TOKEN, firstMatch, run } from "../clients/support.js";

export const QUICK = process.argv.includes("--quick");
export const [ROUNDS, SECONDS] = QUICK ? [1, 1] : [5, 3];
/** On the project's disk, since a temporary folder may be in memory. */
export const WORK = mkdtempSync(join(import.meta.dirname, "../../target/bench-"));

const running = new Set();
process.on("SIGINT", () => process.exit(130));
process.on("exit", () => {
  running.forEach((child) => child.kill());
  rmSync(WORK, { recursive: true, force: true, maxRetries: 5 });
});

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
export const body = (tool, args) =>
  JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: `design_${tool}`, arguments: args } });

function launch(program, args, env) {
  const child = spawn(program, args, { env, stdio: ["ignore", "ignore", "pipe"] });
  running.add(child);
  return { child, stop: () => (running.delete(child), child.kill(), once(child, "exit")) };
}

export async function start(program, args, env) {
  const { child, stop } = launch(program, args, env);
  const url = `${await firstMatch(child.stderr, /(?<=listening on )\S+/)}/mcp`;
  const field = (file, name) => Number(readFileSync(`/proc/${child.pid}/${file}`, "utf8").match(`${name}:\\s+(\\d+)`)[1]);
  const wakeUps = () => readdirSync(`/proc/${child.pid}/task`).reduce((sum, id) => sum + field(`task/${id}/status`, "voluntary_ctxt_switches"), 0);
  return { url, stop, wakeUps, mib: (name) => field("status", name) / 1024 };
}

/** One call's result, which must not be an error. */
export async function ask({ url }, message) {
  const headers = { ...HEADERS, Accept: "application/json, text/event-stream", "Content-Type": "application/json" };
  const [response] = await once(request(url, { method: "POST", headers }).end(message), "response");
  const text = Buffer.concat(await response.toArray()).toString();
  const { result } = JSON.parse(text.match(/^data: (\{.*)$/m)[1]);
  assert.ok(result?.structuredContent, text);
  return result;
}

/** One run of wrk. No request may fail, and the answers must be as large as the real ones. */
export async function load({ url }, bodies, bytesEach, seconds = SECONDS) {
  writeFileSync(join(WORK, "bodies"), bodies.join("\n"));
  const args = ["-t1", "-c16", `-d${seconds}s`, "-s", join(import.meta.dirname, "requests.lua"), url, "--", join(WORK, "bodies")];
  const { stdout } = await run("wrk", args, { env: { ...process.env, MCP_BEARER_TOKEN: TOKEN } });
  const { requests, micros, bytes, errors, p99 } = JSON.parse(stdout.trim().split("\n").at(-1));
  assert.ok(errors === 0 && bytes / requests > 0.95 * bytesEach, stdout);
  return { requests, rate: (requests / micros) * 1e6, p99: p99 / 1000 };
}

/** The median of each, measured in turns so that a slow moment of the machine hits all alike. */
export async function inTurns(jobs) {
  const runs = jobs.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, job] of jobs.entries()) runs[at].push(await job());
  }
  return runs.map((all) => Object.fromEntries(Object.keys(all[0]).map((name) => [name, median(all.map((one) => one[name]))])));
}

/** Our own site file in front of `server`, with a test certificate and without its rate limit. */
export async function startNginx(server) {
  const spare = createServer().listen(0, "127.0.0.1");
  await once(spare, "listening");
  const { port } = spare.address();
  await once(spare.close(), "close");
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "privkey.pem"];
  await run("openssl", ["req", "-x509", ...key, "-subj", "/CN=test", "-out", "fullchain.pem"], { cwd: WORK });
  const site = readFileSync(join(import.meta.dirname, "../../deploy/nginx.conf"), "utf8")
    .replace("127.0.0.1:8788", new URL(server.url).host)
    .replace("listen 80", `listen unix:${WORK}/http`)
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replaceAll(/^ *(listen \[|limit_req ).*$/gm, "")
    .replaceAll(/\/etc\/letsencrypt\/live\/[^/]+|\/var\/log\/nginx/g, WORK);
  writeFileSync(join(WORK, "nginx.conf"), `daemon off; pid ${WORK}/pid; events {} http { ${site} }`);
  const { stop } = launch("nginx", ["-c", join(WORK, "nginx.conf"), "-e", "stderr"], process.env);
  await sleep(1000);
  return { url: `https://127.0.0.1:${port}/mcp`, stop };
}
