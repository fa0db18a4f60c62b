import type { InspectedRequest } from "#lib/tools/inspector/inspect-paste";
import type { Report } from "#lib/tools/report";
import { busyApiResponse, type Visit } from "../../_tools/visit.ts";
import { inputProblemText, inspectText } from "./inspection.ts";

const headers = { "cache-control": "no-store" };

/** Answers POST /api/inspect. */
export async function inspectApi(
  { context, url, isBusy }: Visit,
  { bytes, truncated }: { bytes: Uint8Array; truncated: boolean },
): Promise<Response> {
  if (isBusy) return busyApiResponse(context.words.forms.busy);
  const formValue = (name: string): string | undefined => url.searchParams.get(name) ?? undefined;
  const inspected = truncated
    ? "too-large"
    : await inspectText(new TextDecoder().decode(bytes), formValue, context);
  if (typeof inspected === "string") {
    const error = { code: inspected, message: inputProblemText(inspected, context.words) };
    return Response.json({ error }, { status: inspected.startsWith("too-") ? 413 : 400, headers });
  }

  const { report, skipped: skippedLines } = inspected;
  const results = inspected.results.map((result, index) =>
    toResultJson(result, report.items?.[index] ?? report),
  );
  const first = results[0]!;
  if (results.length === 1) return Response.json({ ...first, skippedLines }, { headers });
  const notes = [report.headline, ...report.notes, ...first.notes];
  return Response.json({ ...first, notes, skippedLines, results }, { headers });
}

function toResultJson(
  result: InspectedRequest,
  { headline, notes }: Report,
): Record<string, unknown> & { notes: string[] } {
  const { answer, inputs, addressSkipped } = result;
  const { verdict, request, missing, arrivedAt = null } = result.inspection;
  const addressChecked = inputs.address !== undefined && !addressSkipped && answer !== "example";
  return {
    ...verdict,
    answer,
    isBrowser: result.isBrowser,
    headline,
    notes,
    missing,
    arrivedAt,
    path: request.target ?? null,
    address: inputs.address ?? null,
    identification: addressChecked ? result.identification : null,
  };
}
