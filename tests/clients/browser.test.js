// The manual and the view in Chromium.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { TOKEN, openPage, screenshot, startServer, tools } from "./support.js";

const SCREENS = {
  desktop: { viewport: { width: 1200, height: 800 }, colorScheme: "light" },
  phone: { viewport: { width: 360, height: 740 }, colorScheme: "dark" },
};
const HOSTILE = '<script>alert(1)</script><img src="https://evil.example/a.png" onerror="alert(2)">"\'';

async function agent(t, server, name) {
  const client = new Client({ name, version: "1" });
  const headers = { Authorization: `Bearer ${await server.command("token", "add", name)}` };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { requestInit: { headers } }));
  t.after(() => client.close());
  return tools(client);
}

async function signIn(page, url) {
  await page.goto(url);
  await page.getByLabel("Your token").fill(TOKEN);
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Sign out" }).waitFor();
}

async function assertFits(page) {
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${page.url()} scrolls sideways`);
}

for (const [screen, options] of Object.entries(SCREENS)) {
  test(`the manual on a ${screen}`, async (t) => {
    const server = await startServer(t);
    const { page, problems } = await openPage(t, { ...options, permissions: ["clipboard-read", "clipboard-write"] });
    await page.goto(server.url);
    await page.getByText("Status: ok · 6 entries · writes on").waitFor();
    await screenshot(page, `manual-${screen}`);
    assert.equal(await page.getByRole("button", { name: "Copy" }).count(), await page.locator("pre").count());
    await page.locator(".snippet", { hasText: "claude mcp add" }).first().getByRole("button").click();
    await page.getByText("Copied").waitFor();
    assert.ok((await page.evaluate(() => navigator.clipboard.readText())).includes(`${server.url}/mcp`));
    await page.locator("#design_edit_entry summary").click();
    await screenshot(page, `tools-${screen}`);
    for (const href of await page.locator("nav a").evaluateAll((links) => links.map((link) => link.href))) {
      await page.goto(href);
      await assertFits(page);
      const { x, width } = await page.locator("nav [aria-current]").boundingBox();
      assert.ok(x >= 0 && x + width <= options.viewport.width, `${href} is out of sight in the menu`);
    }
    await page.goto(`${server.url}/docs/reference`);
    await screenshot(page, `reference-${screen}`);
    assert.deepEqual(problems, []);
  });

  test(`the view on a ${screen}`, async (t) => {
    const server = await startServer(t, { LS_DESIGN_UI_ENABLED: "true" });
    const id = "design-architecture";
    for (const [name, oldText, newText, changeSummary] of [
      ["agent-one", "mindestens 44px hoch", "mindestens 48px hoch", "Größere Schaltflächen für Touch-Geräte"],
      ["agent-two", "drei bis acht kurze Begriffe", "höchstens fünf kurze Begriffe", "Ticker kürzen, damit er lesbar bleibt"],
    ]) {
      const call = await agent(t, server, name);
      const { revision } = await call("read_entry", { id });
      await call("edit_entry", { id, expectedRevision: revision, edits: [{ oldText, newText }], changeSummary });
    }
    const { page, problems } = await openPage(t, options);
    const look = async (name) => (await page.waitForLoadState(), await assertFits(page), screenshot(page, `${name}-${screen}`));
    await signIn(page, `${server.url}/ui/`);
    await look("entries");
    await page.getByRole("searchbox").fill("uebergabe");
    await page.keyboard.press("Enter");
    assert.equal(await page.locator("mark").first().textContent(), "Übergabe");
    await look("search");
    await page.goto(`${server.url}/ui/entries/${id}`);
    await page.getByRole("heading", { name: "Hero Ticker" }).waitFor();
    await look("entry");
    await page.getByRole("link", { name: "History" }).press("Enter");
    assert.match(await page.locator("ins").first().textContent(), /höchstens fünf/);
    await look("history");
    await page.getByRole("link", { name: "Changes" }).click();
    await page.getByText("by agent-one").waitFor();
    await look("changes");
    await page.getByRole("link", { name: "Context" }).click();
    assert.equal((await page.locator("pre").textContent()).trim(), await server.command("context"));
    await look("context");
    assert.equal(await page.evaluate(() => document.cookie), "");
    assert.deepEqual(problems, []);
  });
}

test("what agents write stays text, with or without the CSP", async (t) => {
  const server = await startServer(t, { LS_DESIGN_UI_ENABLED: "true" });
  const call = await agent(t, server, "mallory");
  const content = `# ${HOSTILE}\n\n${HOSTILE}\n\n<div onclick="alert(3)">\n<iframe src="//evil.example">\n\n${"x".repeat(400)}
[a](javascript:alert(4)) [b](JaVa&#115;cript:alert(5)) <javascript:alert(6)> [c](data:text/html,x) [d](//evil.example)
![e](https://evil.example/e.png) [f](ok.md "\\" onmouseover=alert(7)")\n\n|a|\n|:-:|\n|b|\n\n\`\`\`"><script>\nx\n\`\`\`\n`;
  const { revision } = await call("create_skill", { id: "evil", title: HOSTILE, description: HOSTILE, content: "" });
  await call("update_entry", { id: "evil", content, expectedRevision: revision, changeSummary: HOSTILE });
  const file = '"><img src=x onerror=alert(8)>.svg';
  await call("write_skill_file", { id: "evil", file, content: '<svg onload="alert(9)"/>' });

  const pages = ["", `search?q=${encodeURIComponent(HOSTILE)}`, "changes", "context", "entries/evil", "entries/evil/history"];
  for (const bypassCSP of [false, true]) {
    const { page, problems } = await openPage(t, { ...SCREENS.phone, bypassCSP });
    await signIn(page, `${server.url}/ui/`);
    for (const path of [...pages, `entries/evil?file=${encodeURIComponent(file)}`]) {
      await page.goto(`${server.url}/ui/${path}`);
      assert.ok((await page.locator("main").textContent()).includes("<script>alert(1)</script>"), path);
      assert.equal(await page.locator("script, iframe, svg, main img, [onclick], [onmouseover], [style]").count(), 0, path);
      const targets = await page.locator("a").evaluateAll((links) => links.map((link) => link.href));
      assert.deepEqual(targets.filter((href) => !href.startsWith(server.url) && href !== "https://evil.example/e.png"), []);
      await assertFits(page);
    }
    assert.deepEqual(problems, []);
  }
});
