// OAuth as the official client and a person in Chromium go through it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";

import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { TOKEN, listen, openPage, screenshot, startServer, tools } from "./support.js";

async function begin(t, name) {
  const server = await startServer(t, { LS_DESIGN_OAUTH_ENABLED: "true" });
  const redirectUrl = `${await listen(t, createServer((_, response) => response.end("Done")))}/back`;
  const kept = {};
  const authProvider = {
    redirectUrl,
    clientMetadata: { client_name: name, redirect_uris: [redirectUrl] },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => (kept.verifier = verifier),
    redirectToAuthorization: (url) => (kept.consentUrl = url),
  };
  const transport = () => new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { authProvider });
  const first = transport();
  await assert.rejects(new Client({ name, version: "1" }).connect(first), UnauthorizedError);
  return { server, kept, first, transport, redirectUrl };
}

test("from a bare 401 to a named write and a refresh", async (t) => {
  const name = 'Claude <img src=x onerror="alert(1)">';
  const { server, kept, first, transport, redirectUrl } = await begin(t, name);
  const { page, problems } = await openPage(t);
  await page.goto(kept.consentUrl.href);
  assert.equal(await page.locator("bdi").textContent(), name);
  await screenshot(page, "consent");
  await page.getByLabel("Your token").fill("wrong");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").waitFor();
  await page.getByLabel("Your token").fill(await server.command("token", "add", "anna"));
  await page.keyboard.press("Enter");
  await page.waitForURL(`${redirectUrl}?*`);
  await first.finishAuth(new URL(page.url()).searchParams.get("code"));

  const client = new Client({ name, version: "1" });
  await client.connect(transport());
  t.after(() => client.close());
  const create = (id) => tools(client)("create_skill", { id, title: "t", description: "d", content: "c" });
  await create("before");
  const { refresh_token: old } = kept.tokens;
  kept.tokens.access_token = "as-if-expired";
  await create("after");
  assert.notEqual(kept.tokens.refresh_token, old);
  const audit = readFileSync(join(server.dir, "data/audit.ndjson"), "utf8").trim().split("\n");
  assert.deepEqual(audit.map((line) => JSON.parse(line).actor), ["anna", "anna"]);
  assert.deepEqual(problems, []);
});

test("another site can neither frame nor submit the consent page", async (t) => {
  const { server, kept } = await begin(t, "Client");
  const fields = [...kept.consentUrl.searchParams, ["token", TOKEN]].map(([name, value]) => `<input name="${name}" value="${value}">`);
  const markup = `<iframe src="${kept.consentUrl}"></iframe>
    <form method="post" action="${server.url}/oauth/authorize">${fields.join("")}<button>Win</button></form>`;
  const { page } = await openPage(t);
  await page.goto(await listen(t, createServer((_, response) => response.setHeader("Content-Type", "text/html").end(markup))));
  assert.equal(await page.frameLocator("iframe").getByLabel("Your token").count(), 0);
  await page.getByRole("button").click();
  await page.getByText("sent from another site").waitFor();
});

test("a double click gives one code, and a way on to the client", async (t) => {
  const { server, kept, first, redirectUrl } = await begin(t, "Client");
  const { page, problems } = await openPage(t);
  await page.goto(kept.consentUrl.href);
  await page.getByLabel("Your token").fill(`Bearer ${TOKEN}`);
  await page.getByRole("radio", { name: /propose/i }).check();
  // The first click reaches the server, and the browser drops its redirect for the second's.
  const body = await page.locator("form").evaluate((form) => String(new URLSearchParams(new FormData(form))));
  await fetch(`${server.url}/oauth/authorize`, { method: "POST", body, redirect: "manual" });
  await page.getByRole("button", { name: "Allow" }).click();
  await page.getByRole("heading", { name: "Already answered" }).waitFor();
  await page.getByRole("link", { name: "Continue" }).click();
  await page.waitForURL(`${redirectUrl}?*`);
  await first.finishAuth(new URL(page.url()).searchParams.get("code"));
  assert.match(await server.command("token", "list"), /^grant:\w+ +proposes .*$/);
  assert.deepEqual(problems, []);
});

test("after Allow and Back, the first answer stands and the page says so", async (t) => {
  const { kept, redirectUrl } = await begin(t, "Client");
  const { page } = await openPage(t);
  await page.goto(kept.consentUrl.href);
  await page.getByLabel("Your token").fill(TOKEN);
  await page.keyboard.press("Enter");
  await page.waitForURL(`${redirectUrl}?*`);
  await page.goBack();
  await page.getByText("You have allowed this request").waitFor();
});
