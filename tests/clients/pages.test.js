// Editing, reviewing and undoing in Chromium, with scripts turned off.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { UI, agent, press, replace, signIn } from "./pages-support.js";
import { TOKEN, openPage, startServer } from "./support.js";

const ID = "design-architecture";
const SUMMARY = "What changed, and why?";

async function begin(t, path = "", options = {}) {
  const server = await startServer(t, UI);
  const call = await agent(t, server, "agent");
  const { page, problems } = await openPage(t, { javaScriptEnabled: false, ...options });
  await signIn(page, `${server.url}/ui/${path}`);
  const stored = async (id = ID) => (await call("read_entry", { id })).content;
  return { server, call, page, problems, stored };
}

const text = (page) => page.locator("textarea[name=content]");

async function retype(page, from, to) {
  await text(page).fill((await text(page).inputValue()).replace(from, to));
}

test("saving unchanged text changes no byte, and an edit only its own line", async (t) => {
  const { server, call, page, stored } = await begin(t);
  const texts = ["a\r\nb\r\n", "a\rb", "\n\na\r\nb\nc\r", "\ufeff\r\na\n", "a\0\u0085\u2028 &amp; </textarea>\t \n"];
  for (const [number, content] of texts.entries()) {
    const id = `text-${number}`;
    await call("create_skill", { id, title: "t", description: "d", content });
    for (const to of ["a", "ä"]) {
      await page.goto(`${server.url}/ui/entries/${id}/edit`);
      await retype(page, "a", to);
      await press(page, "Preview");
      await page.getByLabel(SUMMARY).fill("A test");
      await press(page, "Save");
      assert.equal(await stored(id), content.replace("a", to));
    }
  }
});

test("typing survives Back, a double click, and someone else's save", async (t) => {
  const { server, call, page, stored } = await begin(t, `entries/${ID}/edit`);
  await retype(page, "44px", "48px");
  await page.getByLabel(SUMMARY).fill("Larger");
  await press(page, "Changes", "link");
  await replace(call, ID, "360px", "320px");
  await page.goBack();
  assert.match(await text(page).inputValue(), /48px/);
  await page.getByRole("button", { name: "Save" }).dblclick();
  await page.getByRole("status").waitFor();
  assert.match(await stored(), /320px[^]*48px/);
  assert.equal(readFileSync(join(server.dir, "data/audit.ndjson"), "utf8").trim().split("\n").length, 2);

  await press(page, "Edit", "link");
  await retype(page, "48px", "50px");
  await page.getByLabel(SUMMARY).fill("Mine");
  await replace(call, ID, "48px", "56px", "Theirs");
  await press(page, "Save");
  await page.getByRole("alert").waitFor();
  assert.match(await page.locator("ins").first().textContent(), /56/);
  await retype(page, "Hero Ticker", "Laufband");
  await press(page, "Changes", "link");
  await page.goBack();
  await press(page, "Deutsch");
  await press(page, "Speichern");
  assert.match(await stored(), /Laufband[^]*50px/);
});

test("a long text survives the end of a sign-in", async (t) => {
  const { server, page, stored } = await begin(t, `entries/${ID}/edit`);
  const content = `\n${"Größe ".repeat(5000)}\n`;
  await text(page).fill(content);
  await page.getByLabel(SUMMARY).fill("Long");
  await server.stop();
  await startServer(t, { ...UI, LS_DESIGN_LISTEN: new URL(server.url).host }, server.dir);
  await press(page, "Save");
  for (const token of ["wrong", `Bearer ${TOKEN}`]) {
    assert.equal(await text(page).inputValue(), content);
    await page.getByLabel("Your token").fill(token);
    await press(page, "Sign in and continue");
  }
  assert.equal(await stored(), content);
});

test("a designer proposes in German, and the lead accepts and takes it back", async (t) => {
  const { server, call, page, stored } = await begin(t);
  const designer = await (await page.context().browser().newContext({ locale: "de-DE" })).newPage();
  await signIn(designer, `${server.url}/ui/entries/${ID}`, await server.command("token", "add", "designer", "--propose"));
  await press(designer, "Bearbeiten", "link");
  await retype(designer, "44px", "48px");
  await designer.getByLabel("Was ändert sich, und warum?").fill("Größer");
  await designer.getByRole("button", { name: "Vorschlagen" }).dblclick();
  await designer.getByText("wartet jetzt").waitFor();
  assert.equal(await designer.getByRole("button", { name: "Annehmen" }).count(), 0);
  assert.match(await stored(), /44px/);

  await page.reload();
  await press(page, "Proposals 1", "link");
  await page.locator("main .name").click();
  await press(page, "Accept");
  await replace(call, ID, "360px", "320px");
  assert.match(await stored(), /320px[^]*48px/);
  await page.goto(`${server.url}/ui/entries/${ID}/history`);
  await page.locator(".feed > li", { hasText: "Größer" }).getByRole("link", { name: "Take back" }).click();
  await press(page, "Take back");
  assert.match(await stored(), /320px[^]*44px/);
});

test("an uploaded SVG is shown and downloaded, and runs no script", async (t) => {
  const { server, page, problems } = await begin(t, "entries/local-solutions-website/files", { javaScriptEnabled: true });
  const buffer = Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20" onload="alert(1)">
    <script>alert(2)</script><rect width="40" height="20" style="fill:teal"/></svg>`);
  await page.locator("input[type=file]").setInputFiles({ name: "Logo grün.svg", mimeType: "image/svg+xml", buffer });
  await page.getByLabel(SUMMARY).fill("The logo");
  await press(page, "Upload");
  const image = page.locator("main img");
  assert.equal(await image.evaluate((element) => element.naturalWidth), 40);
  const saved = page.waitForEvent("download");
  await assert.rejects(page.goto(server.url + (await image.getAttribute("src"))), /Download is starting/);
  assert.equal((await saved).suggestedFilename(), "Logo grün.svg");
  assert.deepEqual(readFileSync(await (await saved).path()), buffer);
  assert.deepEqual(problems, []);
});
