// How often a search puts the right entry first. The questions are not part of this project.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

import { environment, run } from "../clients/support.js";
import { BINARY, OPTIONS, body, call, newFolder, number, report, start } from "./drive.js";

const share = (count, all) => `${number((100 * count) / all, 1)}%`;
const search = async (server, args) => (await call(server, body("search", args))).results;

/** A store with no entry but those that are imported into it. */
function emptyStore() {
  const dir = newFolder();
  mkdirSync(join(dir, "seed"));
  writeFileSync(join(dir, "seed/manifest.json"), "[]");
  const env = environment(dir, { LS_DESIGN_SEED_DIR: join(dir, "seed") });
  const take = async (...args) => {
    const { code, stdout, stderr } = await run(BINARY, ["import", ...args], { env });
    assert.equal(code, 0, stdout + stderr);
    return stdout;
  };
  return { dir, take, open: () => start(BINARY, [], env) };
}

/** `file` has `paragraphs`, and `questions` with `question`, `paragraph` (an index) and `answer`. */
async function xquad(file) {
  const { paragraphs, questions } = JSON.parse(readFileSync(file, "utf8"));
  const store = emptyStore();
  mkdirSync(join(store.dir, "in"));
  for (const [at, text] of paragraphs.entries()) writeFileSync(join(store.dir, `in/p${at}.md`), text);
  await store.take(join(store.dir, "in"));
  const server = await store.open();
  let first = 0;
  let answered = 0;
  for (const { question, paragraph, answer } of questions) {
    const [hit] = await search(server, { query: question, limit: 1 });
    if (hit?.id === `p${paragraph}`) first++;
    if (hit?.id === `p${paragraph}` && hit.snippet.includes(answer)) answered++;
    else if (OPTIONS.misses) console.log(`  ${question} (p${paragraph}: ${answer}) gave ${hit?.id}: ${hit?.snippet}`);
  }
  const all = questions.length;
  report(basename(file), `first ${share(first, all)}, with the answer in its snippet ${share(answered, all)}, of ${all}`);
  await server.stop();
}

/** Each folder of `corpus` is a project, but for `shared`. `file` has a header, then project, question and right files. */
async function agency(corpus, file) {
  const store = emptyStore();
  const ids = new Map();
  for (const name of readdirSync(corpus)) {
    const args = [join(corpus, name), ...(name === "shared" ? [] : ["--project", name])];
    for (const [, path, id] of (await store.take(...args)).matchAll(/^created +(.+): (\S+)$/gm)) ids.set(path, id);
    assert.doesNotMatch(await store.take(...args), /^(created|updated)/m);
  }
  report("Import of the corpus", `${ids.size} entries, no refusal, and no change in a second run`);

  const server = await store.open();
  const rows = readFileSync(file, "utf8").trim().split(/\r?\n/).slice(1);
  const ranks = [];
  for (const [project, query, files] of rows.map((row) => row.split("\t"))) {
    const right = files.split(" ").map((path) => ids.get(join(corpus, path)));
    assert.ok(right.every(Boolean), `not imported: ${files}`);
    const hits = await search(server, { query, project, limit: 3 });
    ranks.push(hits.findIndex(({ id }) => right.includes(id)));
    if (OPTIONS.misses && ranks.at(-1) !== 0) {
      console.log(`  ${query} (${right}) gave ${hits.map(({ id, section, score }) => `${id} > ${section} ${score}`).join("; ")}`);
    }
  }
  const count = (test) => ranks.filter(test).length;
  report(basename(file), `first ${count((rank) => rank === 0)}, in the top three ${count((rank) => rank >= 0)}, of ${ranks.length}`);
  await server.stop();
}

export async function quality() {
  if (OPTIONS.xquad.length === 0) report("XQuAD", "skipped: no --xquad");
  else console.log("XQuAD is by Mikel Artetxe, Sebastian Ruder and Dani Yogatama, from SQuAD 1.1, under CC BY-SA 4.0.");
  for (const file of OPTIONS.xquad) await xquad(file);

  if (OPTIONS.corpus && OPTIONS.questions) {
    console.log("The agency's questions are model-written and model-labelled.");
    await agency(OPTIONS.corpus, OPTIONS.questions);
  } else {
    report("An agency's questions", "skipped: no --corpus and --questions");
  }
}
