import { expect, it } from "vitest";
import { fill, fillPlural, formatList, PLACEHOLDER } from "../../lib/locales/format.ts";
import { WORDS } from "../../lib/locales/words.ts";

/** The names in each text, by the text's path. A plural counts by its general form. */
function placeholdersIn(words, path = "") {
  if (typeof words === "string") return [`${path}: ${[...new Set(words.match(PLACEHOLDER))].sort()}`];
  const texts = Object.entries(words).filter(([key]) => key !== "one");
  return texts.flatMap(([key, each]) => placeholdersIn(each, `${path}.${key}`)).sort();
}

it.each(["zh-Hans", "zh-Hant"])("%s has every text, with the placeholders of the English", (language) =>
  expect(placeholdersIn(WORDS[language])).toEqual(placeholdersIn(WORDS.en)),
);

it("ends a sentence with one stop, when the value brings its own", () => {
  expect(fill("By {a}. Or {b}. At {a}.{b}", { a: "Acme Inc.", b: "x" })).toBe(
    "By Acme Inc. Or x. At Acme Inc..x",
  );
  expect(fill("用途：{a}。", { a: "搜索。" })).toBe("用途：搜索。");
});

it("fills a text once, so that a value stays as it is", () =>
  expect(fill("{a} and {b}", { a: "{b} $&", b: 0 })).toBe("{b} $& and 0"));

it("chooses the form for a number, and joins a list, as the language does", () => {
  const forms = { one: "{n} plik", few: "{n} pliki", other: "{n} plików" };
  expect([1, 3, 5].map((n) => fillPlural(forms, n, "pl", { n }))).toEqual(["1 plik", "3 pliki", "5 plików"]);
  expect(Object.keys(WORDS).map((language) => formatList([1, 2, 3], language))).toEqual([
    "1, 2, 3",
    "1、2、3",
    "1、2、3",
  ]);
});
