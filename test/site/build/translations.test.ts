import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, it } from "vitest";
import { wordsFor } from "../../../lib/locales/translate.ts";
import { outdatedTexts } from "../../../lib/site/build/outdated.ts";
import { missingTexts, updateTranslation } from "../../../lib/site/build/translations.ts";
import { scratchFolder } from "../../support/cleanup.ts";
import { ROOT } from "../../support/processes.ts";

const FOLDER = "content/translations/fr";
const read = (file) => readFileSync(join(FOLDER, file), "utf8");
const edit = (file, change) => writeFileSync(join(FOLDER, file), change(read(file)));
const outdated = async () => (await outdatedTexts(".")).fr ?? [];

beforeEach(() => {
  process.chdir(scratchFolder());
  return () => process.chdir(ROOT);
});

it("finds nothing outdated in a new translation, however its lines are ended", async () => {
  await updateTranslation("fr");
  edit("verify.mdx", (mdx) => `\uFEFF${mdx.replaceAll("\n", "\r\n")}`);
  const before = read("verify.mdx");
  expect([await outdated(), await missingTexts("fr"), [...(await updateTranslation("fr"))]]).toEqual([
    [],
    [],
    [],
  ]);
  expect(read("verify.mdx")).toBe(before.slice(1));
});

it("keeps a translation of release 0.2.0 whole, and lists the promises that have changed until they are revised", async () => {
  cpSync(`${ROOT}test/released/0.2.0/translation`, FOLDER, { recursive: true });
  const [block, exclusion] = ['verify.mdx: the section "block"', 'verify.mdx: the section "exclusion"'];
  expect(await outdated()).toEqual(expect.arrayContaining([block, exclusion]));
  expect(await outdated()).not.toContain("messages.json: site.contents");

  // What was never translated is renewed, and needs no revision.
  const changed = await updateTranslation("fr");
  expect([...changed.keys()]).toEqual([block, exclusion]);
  expect(changed.get(block)).toContain('<Section id="block" title="To block it">');
  expect([await outdated(), await missingTexts("fr")]).toEqual([[block, exclusion], []]);
  for (const kept of ["dans vos journaux", "Pour le bloquer", "Exclusion et retrait"])
    expect(read("verify.mdx")).toContain(kept);
  expect(wordsFor("fr", JSON.parse(read("messages.json"))).site.contents).toBe("Sur cette page");

  await expect(updateTranslation("fr", ["blok"])).rejects.toThrow('No outdated text is called "blok"');
  await updateTranslation("fr", ["block"]);
  expect(await outdated()).toEqual([exclusion]);
  await updateTranslation("fr", true);
  expect(await outdated()).toEqual([]);
});
