import type { Report } from "#lib/tools/report";
import { type FormValues, isSent, type Visit } from "./visit.ts";

/** All that a form shows. The server keeps none of it between requests. */
export interface Form<Name extends string = never> {
  /** Unique in the site, and the same in every language. */
  id: string;
  values: Record<Name, string> & FormValues;
  /** The names of the fields that this request brought, if it was a POST. */
  posted: string[] | undefined;
  report?: Report;
  /** Why there is no report, when trying again may bring one. */
  problem?: "busy" | "failed";
}

/** A form that has an answer sends this field, so that a language switch answers it again. */
export const ANSWERED = "answered";

export function formElementId(id: string): string {
  return `${id}-form`;
}

/** The form with what was posted, over its initial values. */
export function keptForm<Name extends string>(
  { posted }: Visit,
  id: string,
  initial: Record<Name, string>,
): Form<Name> {
  return { id, values: { ...initial, ...posted }, posted: posted && Object.keys(posted) };
}

/** Adds the report, if the reader asked for one. The form keeps its values whatever happens. */
export async function answerForm<Name extends string>(
  visit: Visit,
  form: Form<Name>,
  answer: (values: Form<Name>["values"]) => Promise<Report>,
): Promise<Form<Name>> {
  if (!isSent(visit) && !visit.posted?.[ANSWERED]) return form;
  if (visit.isBusy) return { ...form, problem: "busy" };
  try {
    return { ...form, report: await answer(form.values) };
  } catch (error) {
    if (!visit.signal.aborted) logFailure(error);
    return { ...form, problem: "failed" };
  }
}

/** Leaves out the error's message, which may quote what was typed. */
export function logFailure(error: unknown): void {
  const stack = error instanceof Error ? (error.stack ?? "").replace(error.message, "") : "";
  console.error("A form could not be answered.", stack);
}

/** A report for input that produced no result. */
export function problemReport(headline: string): Report {
  return { tone: "unsure", headline, notes: [], parts: [] };
}
