// The only way in which a vendor's program is started.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";

const TIMEOUT_MS = 600_000;

function interfaces() {
  const rows = readFileSync("/proc/self/net/dev", "utf8").trim().split("\n").slice(2);
  return rows.map((row) => row.split(":")[0].trim());
}

/** Runs a program with nothing in its environment but `env`, and only where loopback is the whole network. */
export async function runConfined(program, args, { cwd, env }) {
  const found = interfaces().join(", ");
  if (found !== "lo") throw new Error(`Refusing to start ${program} with the interfaces ${found}. Use tests/agents/run.`);
  const child = spawn(program, args, { cwd, env: { ...env }, stdio: ["ignore", "pipe", "pipe"], timeout: TIMEOUT_MS });
  let output = "";
  child.stdout.on("data", (chunk) => (output += chunk));
  child.stderr.on("data", (chunk) => (output += chunk));
  const [code] = await once(child, "close");
  return { code, output };
}
