// What people do in a browser, with every form that writes, while another writer changes the store.
// To run a part: node --test --test-name-pattern='Firefox.*edit.*Back' tests/browsers/habits.test.js
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { after, describe, test } from "node:test";

import { FORMS } from "./forms.js";
import { UI, agent, replace } from "../clients/pages-support.js";
import { TOKEN, listen, startServer } from "../clients/support.js";
import { BROWSERS, startBrowser } from "./webdriver.js";

const PREVIEW = "[value=preview]";
const SWITCH = "footer [lang=de]";

const HABITS = {
  async Back(person) {
    await person.browser.press(".brand");
    await person.meanwhile();
    await person.browser.back();
    if (person.form.forgottenBy !== person.browser.name) await person.assertTypingIsKept();
    await person.save();
  },

  async "Preview, then Back"(person) {
    await person.browser.press(PREVIEW);
    await person.meanwhile();
    await person.browser.back();
    await person.assertTypingIsKept();
    await person.save();
  },

  async "Back after saving"(person) {
    if (person.form.warning) await person.meanwhile();
    await person.save();
    await person.meanwhile();
    await person.browser.back();
    await person.save();
  },

  async reload(person) {
    await person.meanwhile();
    await person.browser.reload();
    await person.save();
    await person.browser.reload();
  },

  async "a double click"(person) {
    await person.meanwhile();
    await person.save((button) => person.doubleClick(button));
  },

  async "a second tab"(person) {
    await person.browser.inNewTab(async () => {
      await person.open();
      if (person.form.warning) await person.meanwhile();
      await person.save();
    });
    await person.meanwhile();
    await person.save();
  },

  async "the language switch"(person) {
    await person.meanwhile();
    await person.browser.press(SWITCH);
    assert.ok(await person.browser.has("html[lang=de]"));
    await person.assertTypingIsKept();
    await person.save();
  },
};

/** Someone at one form. */
class Person {
  constructor({ browser, url, proxy }, form) {
    Object.assign(this, { browser, url, proxy, form, button: `main ${form.button ?? "button.primary"}` });
  }

  async open() {
    await this.browser.open(this.url + this.form.path);
    await this.fill();
  }

  /** The fields that do not hold what this person wants there. */
  async missing() {
    const fields = Object.entries(this.form.fields);
    const holds = await this.browser.run(
      (fields) =>
        fields.map(([selector, wanted]) => {
          const field = document.querySelector(`main ${selector}`);
          return wanted === true ? field.checked : wanted.file ? field.files.length > 0 : field.value.endsWith(wanted.all ?? wanted);
        }),
      fields,
    );
    return fields.filter((_, index) => !holds[index]);
  }

  async fill() {
    for (const [selector, wanted] of await this.missing()) {
      const field = `main ${selector}`;
      if (wanted.all) await this.browser.clear(field);
      await (wanted === true ? this.browser.click(field) : this.browser.type(field, wanted.file ?? wanted.all ?? wanted));
    }
    if (this.form.unfold && (await this.browser.has(this.form.unfold))) await this.browser.click(this.form.unfold);
  }

  /** No page can bring back a chosen file, and none may bring back a token. */
  async assertTypingIsKept() {
    const lost = (await this.missing()).filter(([, wanted]) => !wanted.file && wanted !== TOKEN);
    assert.deepEqual(lost, []);
  }

  meanwhile() {
    return (this.other ??= this.form.meanwhile());
  }

  /** Sends the form if it is still offered, and once more if the answer asks for a second look. */
  async save(press = (button) => this.browser.press(button)) {
    for (let round = 0; round < 2 && (await this.browser.has(this.button)); round++) {
      this.wasWarned ||= this.form.warning?.test(await this.browser.text());
      await this.fill();
      await press(this.button);
      if (!(await this.browser.has("[role=alert]"))) break;
    }
    if (await this.browser.has("main a.primary[href*='code=']")) await this.browser.press("main a.primary");
    assert.ok(this.wasWarned || !this.form.warning, "the other writer's change was replaced unseen");
    const alert = await this.browser.run(() => document.querySelector("[role=alert]")?.textContent);
    assert.ok(!alert || (this.hasSaved && this.form.refusesRepeat?.test(alert)), alert);
    this.hasSaved = true;
  }

  /** Both clicks reach the server, and the browser sees only the second answer. */
  async doubleClick(button) {
    this.proxy.delaysNextAnswer = true;
    const clickTwice = (button) => [0, 300].forEach((delay) => setTimeout(() => document.querySelector(button).click(), delay));
    await this.browser.leave(() => this.browser.run(clickTwice, button));
  }
}

/** Passes requests on to `proxy.target`. It can delay the answer to a form, as a slow network does. */
async function startProxy(t) {
  const proxy = {};
  const pass = (incoming, outgoing) => {
    const delay = incoming.method === "POST" && proxy.delaysNextAnswer ? 5000 : 0;
    if (delay) proxy.delaysNextAnswer = false;
    const forwarded = request(proxy.target + incoming.url, { method: incoming.method, headers: incoming.headers }, (answer) =>
      setTimeout(() => answer.pipe(outgoing.writeHead(answer.statusCode, answer.rawHeaders)), delay).unref(),
    );
    incoming.pipe(forwarded).on("error", () => outgoing.destroy());
  };
  proxy.url = await listen(t, createServer(pass));
  return proxy;
}

/** An OAuth client's own page, which notes what it is sent. */
async function startCallback(t) {
  const requests = [];
  const note = ({ url }, response) => (requests.push(url), response.setHeader("Content-Type", "text/html").end("Done"));
  return { requests, url: await listen(t, createServer(note)) };
}

async function startTeam(t, name) {
  const proxy = await startProxy(t);
  const server = await startServer(t, { ...UI, LS_DESIGN_OAUTH_ENABLED: "true", LS_DESIGN_PUBLIC_URL: proxy.url });
  proxy.target = server.url;
  const browser = await startBrowser(t, name);
  const signIn = async (path, token) => {
    await browser.open(`${proxy.url}/ui/`);
    await browser.ask("cookie", "DELETE");
    await browser.open(proxy.url + path);
    await browser.type("#token", token);
    await browser.press("main button");
  };
  await signIn("/ui/", TOKEN);
  const read = (path) => readFileSync(join(server.dir, "data", path), "utf8");
  const agents = { agent: await agent(t, server, "agent"), proposer: await agent(t, server, "proposer", "--propose") };
  return { url: proxy.url, proxy, server, browser, signIn, read, ...agents, callback: await startCallback(t) };
}

function describeBrowser(name) {
  describe(name, { concurrency: 1 }, () => {
    const cleanUps = [];
    let started;
    let cases = 0;
    after(async () => {
      for (const cleanUp of cleanUps.reverse()) await cleanUp();
    });

    /** The browser and the server start with the first case that runs. */
    function scenario(title, steps) {
      test(`${name}: ${title}`, async () => {
        const team = await (started ??= startTeam({ after: (cleanUp) => cleanUps.push(cleanUp) }, name));
        if (await team.browser.has("html:not([lang=en])")) await team.browser.open(`${team.url}/ui/?lang=en`);
        const id = `case-${++cases}`;
        await steps({ ...team, id, dir: join(team.server.dir, id) });
      });
    }

    for (const [formName, makeForm] of Object.entries(FORMS)) {
      for (const [habitName, habit] of Object.entries(HABITS)) {
        if (habitName.startsWith("Preview") && !/^(edit|new)/.test(formName)) continue;
        scenario(`${formName}, with ${habitName}`, async (tools) => {
          const form = await makeForm(tools);
          const ownLines = () => tools.read("audit.ndjson").match(/"(actor|reviewer)":"owner"/g)?.length ?? 0;
          const before = ownLines();
          const person = new Person(tools, form);
          await person.open();
          await habit(person);
          assert.deepEqual(await form.stored(), form.expected);
          assert.equal(ownLines() - before, form.writes ?? 1);
        });
      }
    }

    scenario("a collision's page keeps its base through a reload, Preview and Back", async (tools) => {
      const { browser, id } = tools;
      const form = await FORMS["edit of the same line"](tools);
      const person = new Person(tools, form);
      await person.open();
      await person.meanwhile();
      await browser.press(person.button);
      await browser.type("[name=content]", " too");
      await replace(tools.agent, id, "THEIRS", "LATER");
      await browser.reload();
      if (!(await browser.value("[name=content]")).endsWith(" too")) await browser.type("[name=content]", " too");
      await browser.press(PREVIEW);
      await browser.back();
      // A browser that has not kept the page offers to send the form again.
      if (!(await browser.has(SWITCH))) await browser.reload();
      await browser.press(SWITCH);
      assert.match(await browser.text(), form.warning);
      await browser.press(person.button);
      assert.equal(form.stored(), "LATER\r\n\r\ntwo\r\n\r\nthree mine too");
    });

    scenario("a link keeps its anchor through a wrong token, the language switch and the sign-in", async ({ browser, signIn }) => {
      await signIn("/ui/entries/design-architecture#hero-ticker", "wrong");
      await browser.press(SWITCH);
      await browser.type("#token", TOKEN);
      await browser.press("main button");
      assert.equal(await browser.run(() => document.querySelector(":target")?.textContent), "Hero Ticker");
    });

    // Without TLS, WebKit keeps every page alive for Back, whatever its headers say.
    for (const page of name === "WebKit" ? [] : ["", "/edit"]) {
      scenario(`after a token is revoked, Back to the entry${page} asks for another`, async ({ browser, server, signIn, id }) => {
        await signIn(`/ui/entries/design-architecture${page}`, await server.command("token", "add", id));
        await browser.press(".brand");
        await server.command("token", "revoke", id);
        await browser.back();
        const asks = await browser.has("#token");
        await signIn("/ui/", TOKEN);
        assert.ok(asks);
      });
    }
  });
}

// Each browser has a server of its own. One alone leaves the processor idle for a quarter of the time.
describe("browsers", { concurrency: true }, () => Object.keys(BROWSERS).forEach(describeBrowser));
