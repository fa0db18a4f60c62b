import type { BotIdentity } from "../../bot/file/types.ts";
import type { Words } from "../../locales/words.ts";
import type { InspectorField } from "./form-fields.ts";

/** Where each next step is explained, relative to the inspector's page. */
export const NEXT_STEPS: Record<keyof Words["inspector"]["next"], string> = {
  block: "verify#block",
  allow: "verify#allow",
  log: "verify#logs",
  signature: "verify#signature",
  addresses: "verify#addresses",
  record: "my-site",
  robots: "robots",
  doctor: "doctor",
  signatures: "guide/signatures",
  crawlers: "guide/crawlers",
};

/** The text that explains an answer to the user. */
export interface AnswerExplanation {
  headline: string;
  /** What the evidence can and cannot show. Entries that are not strings are left out. */
  notes: (string | false | undefined)[];
  next: keyof typeof NEXT_STEPS;
  /** The fields that could settle or change the answer. */
  askFor?: InspectorField[];
}

/** The site's bot, and the translations to write the report with. */
export interface ReportContext {
  identity: BotIdentity;
  words: Words;
  /** The bot has a database, so an owner can look a request up in its record. */
  keepsRecord?: boolean;
  /** The pasted text, as the fields of My site's form for log lines. */
  paste?: { lines: string };
}

/** If the server refused a genuine request, it was probably blocked by mistake. */
export function nextStepForOwnBot(status: number | undefined): AnswerExplanation["next"] {
  return status === 401 || status === 403 ? "allow" : "block";
}
