import { expect, it } from "vitest";
import { activate, addKey, rotate } from "../../lib/bot/keys/lifecycle.ts";
import { keyTasks } from "../../lib/tools/crawl-report/key-tasks.ts";

const DAY = 86_400;
const pair = (id) => ({ id, x: id, d: id });

it("says what is due at each step of a key's rotation", () => {
  const kindsOn = (day, keys, expiresAt) => keyTasks(keys, expiresAt, day * DAY).map(({ kind }) => kind);
  const first = addKey([], pair("a"), 0);
  expect([kindsOn(89, first), kindsOn(90, first)]).toEqual([[], ["key-old"]]);
  const rotating = rotate(first, pair("b"), 90 * DAY, { auto: false });
  expect([kindsOn(90, rotating), kindsOn(93, rotating)]).toEqual([[], ["key-ready"]]);
  expect(kindsOn(93, activate(rotating, "b", 93 * DAY, { force: false }))).toEqual([]);
  expect(kindsOn(91.5, rotate(first, pair("b"), 90 * DAY, { auto: true }))).toEqual([]);
  expect([kindsOn(9, first, 40 * DAY), kindsOn(10, first, 40 * DAY)]).toEqual([[], ["directory-ending"]]);
});
