import { fill } from "#lib/locales/format";
import type { Words } from "#lib/locales/words";
import {
  hasTooManyLines,
  MAX_PASTE_BYTES,
  MAX_PASTE_LINES,
  MAX_PASTE_REQUESTS,
  parsePastedRequests,
} from "#lib/tools/capture/paste";
import type { InspectedRequest } from "#lib/tools/inspector/inspect-paste";
import { pasteReport } from "#lib/tools/inspector/paste-report";
import { FIELD_PARSERS } from "#lib/tools/inspector/form-fields";
import type { Report } from "#lib/tools/report";
import type { PageContext } from "../../_site/pages.ts";
import { keepsRecord, services } from "../../_site/services.ts";

export type InputProblem = "too-large" | "too-many-requests" | "unreadable" | "bad-time" | "bad-address";

interface InspectTextResult {
  results: InspectedRequest[];
  report: Report;
  /** The numbers of the lines that hold no request. */
  skipped: number[];
}

/** Used by both the form and the API. `formValue` returns the value of a field that accompanies the pasted text. */
export async function inspectText(
  text: string,
  formValue: (name: string) => string | undefined,
  context: PageContext,
): Promise<InspectTextResult | InputProblem> {
  if (Buffer.byteLength(text) > MAX_PASTE_BYTES || hasTooManyLines(text)) return "too-large";
  const paste = parsePastedRequests(text);
  if (paste.requests.length === 0) return "unreadable";
  if (paste.requests.length > MAX_PASTE_REQUESTS) return "too-many-requests";
  const [time, address] = [formValue("at")?.trim(), formValue("ip")?.trim()];
  if (time && !FIELD_PARSERS.at(time)) return "bad-time";
  if (address && !FIELD_PARSERS.ip(address)) return "bad-address";

  const requests = paste.requests.map(({ captured }) => captured);
  const results = await (await services()).tools.inspectPaste(requests, formValue);
  const report = pasteReport(paste, results, {
    ...context,
    keepsRecord: keepsRecord(context.identity),
    paste: { lines: text },
  });
  if (results.length > 1 && (time || address || formValue("path")?.trim()))
    report.notes.push(context.words.inspector.fieldsForOne);
  return { results, report, skipped: paste.skipped };
}

export function inputProblemText(problem: InputProblem, { inspectorForm }: Words): string {
  if (problem === "bad-time") return inspectorForm.unreadable.at;
  if (problem === "bad-address") return inspectorForm.unreadable.ip;
  return fill(inspectorForm.problems[problem], {
    most: MAX_PASTE_REQUESTS,
    lines: MAX_PASTE_LINES,
    kibibytes: MAX_PASTE_BYTES / 1024,
  });
}
