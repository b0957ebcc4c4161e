// The official conformance suite. A check may fail or warn only if the exceptions give its reason,
// and an exception that is no longer needed fails too.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";

import exceptions from "./conformance-exceptions.json" with { type: "json" };
import { ERAS, HEADERS, TOKEN, firstMatch, listen, openPage, run, scratch, startServer, tool } from "./support.js";

const SUITE = tool("conformance");
const checksIn = (dir) => readdirSync(dir).flatMap((name) => JSON.parse(readFileSync(join(dir, name, "checks.json"))));
const idsOf = (checks, ...statuses) => checks.filter(({ status }) => statuses.includes(status)).map(({ id }) => id);

/** The suite cannot send a token. */
function tokenProxy(t, target) {
  return listen(t, createServer((incoming, outgoing) => {
    const options = { method: incoming.method, headers: { ...incoming.headers, ...HEADERS } };
    const onward = request(target + incoming.url, options, (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)));
    incoming.pipe(onward).on("error", () => outgoing.destroy());
    outgoing.on("close", () => onward.destroy());
  }));
}

test("the server scenarios pass in both eras", async (t) => {
  const server = await startServer(t);
  // The suite looks for a folder in the first skill.
  const skill = join(server.dir, "local-solutions-website");
  mkdirSync(join(skill, "assets"), { recursive: true });
  writeFileSync(join(skill, "SKILL.md"), "No frontmatter.");
  writeFileSync(join(skill, "assets/logo.png"), Buffer.from([0x89, 0xff, 0]));
  await server.command("import", "--update", skill);

  const url = `${await tokenProxy(t, server.url)}/mcp`;
  const skills = ["directory", "enumeration", "manifest"].map((name) => ["--scenario", `sep-2640-skills-${name}`]);
  const unmet = new Set();
  for (const selection of [...ERAS.map((era) => ["--suite", "all", "--spec-version", era]), ...skills]) {
    const dir = scratch(t);
    await run(SUITE, ["server", "--url", url, "--output-dir", dir, ...selection]);
    const checks = checksIn(dir);
    const [passed, others] = [idsOf(checks, "SUCCESS"), idsOf(checks, "FAILURE", "WARNING")];
    t.diagnostic(`${selection.at(-1)}: ${passed.length} checks passed, ${others.length} exceptions`);
    assert.ok(passed.length > 0);
    others.forEach((id) => unmet.add(id));
  }
  assert.deepEqual([...unmet].sort(), Object.values(exceptions).flat().sort());
});

test("the authorization server scenarios pass", async (t) => {
  const server = await startServer(t, { LS_DESIGN_OAUTH_ENABLED: "true" });
  const spare = createServer();
  const { port } = new URL(await listen(t, spare));
  await once(spare.close(), "close");
  const body = JSON.stringify({ redirect_uris: [`http://127.0.0.1:${port}/callback`] });
  const client = await (await fetch(`${server.url}/oauth/register`, { method: "POST", body })).json();

  const dir = scratch(t);
  const args = ["--url", server.url, "--client-id", client.client_id, "--port", port, "--resource", `${server.url}/mcp`];
  const suite = spawn(SUITE, ["authorization", ...args, "--output-dir", dir]);
  const exited = once(suite, "exit");
  t.after(() => suite.kill());
  const consentUrl = await firstMatch(suite.stdout, /http\S+\/oauth\/authorize\S+/);
  const { page } = await openPage(t);
  await page.goto(consentUrl);
  await page.getByLabel("Your token").fill(TOKEN);
  await page.getByRole("button", { name: "Allow" }).click();
  await exited;

  const checks = checksIn(dir);
  t.diagnostic(checks.map(({ id, status }) => `${id}: ${status}`).join(", "));
  assert.deepEqual(idsOf(checks, "FAILURE"), []);
  assert.ok(["authorization-server-metadata", "authorization-code-grant"].every((id) => idsOf(checks, "SUCCESS").includes(id)));
});
