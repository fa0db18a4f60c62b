import { expect, it } from "vitest";
import { WORDS } from "../../../lib/locales/words.ts";
import { toFields } from "../../../lib/protocol/http/message.ts";
import { nextStepLink } from "../../../lib/tools/inspector/next-steps.ts";

const identity = { token: "TestBot", retiredTokens: ["OldBot"] };
const SIGNER = "https://other.test/.well-known/http-message-signatures-directory";

function linkFor(step, { claimed = null, userAgent = "", claimedAgent = null, time }) {
  const inspection = {
    request: { fields: toFields({ "user-agent": userAgent }) },
    verdict: { claimedAgent },
  };
  return nextStepLink(
    step,
    { identification: { claimed }, inspection, captured: { time } },
    { identity, words: WORDS.en, paste: { lines: "A line" } },
  );
}

it.each([
  ["Googlebot", "Mozilla/5.0 (compatible; Googlebot/2.1)", "Googlebot"],
  [SIGNER, "Mozilla/5.0 (compatible; UnheardBot/1.0)", "UnheardBot"],
  [SIGNER, "", ""],
  [SIGNER, "oldbot/1.0", ""],
  ["TestBot", "TestBot/2.1", ""],
])("a rule for %s (%s) names %j, and never the site's own bot", (claimed, userAgent, token) => {
  expect(linkFor("robots", { claimed, userAgent }).fields).toEqual({ token, many: "" });
});

it("hands the paste to My site if the request was logged", () => {
  expect([linkFor("record", { time: 1 }).fields, linkFor("record", {}).fields]).toEqual([
    { lines: "A line" },
    undefined,
  ]);
});

it("offers the doctor only for a directory that it would read", () => {
  expect(linkFor("doctor", { claimedAgent: SIGNER }).fields).toEqual({ origin: "https://other.test" });
  expect(linkFor("doctor", { claimedAgent: "https://other.test/keys.json" }).href).toBe("guide/signatures");
});
