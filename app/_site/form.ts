import type { Report } from "#lib/tools/report";

/**
 * Keyed by field name. A checkbox or radio button has its value when it is checked. Several with one name
 * have a line each.
 */
export type FormValues = Record<string, string>;

export interface FormState {
  values: FormValues;
  report?: Report;
  /** The submission failed. */
  failed?: boolean;
}

export type FormAction = (state: FormState, form: FormData) => Promise<FormState>;

/** The name of a button that submits a form only to show it again in another language. */
export const REDISPLAY_BUTTON = "keep-only";

/** Far more than any tool takes, and less than the server's limit in next.config.mjs. */
export const MAX_FORM_BYTES = 2 * 1024 * 1024;

export function formElementId(id: string): string {
  return `${id}-form`;
}

/** Reads the named fields. It turns CRLF into LF, because a browser submits every line end in a text area as CRLF. */
export function readFormValues<Name extends string>(
  form: FormData,
  names: readonly Name[],
): Record<Name, string> {
  const entries = names.map((name) => [name, form.getAll(name).join("\n").replaceAll("\r\n", "\n")]);
  return Object.fromEntries(entries);
}

/**
 * Every form's action calls this. It always returns the submitted values, even after an error. `handler` may
 * return new values for some of the fields.
 */
export async function handleForm<Name extends string>(
  form: FormData,
  names: readonly Name[],
  handler: (values: Record<Name, string>) => Promise<Report | FormState>,
): Promise<FormState> {
  const values = readFormValues(form, names);
  if (form.has(REDISPLAY_BUTTON)) return { values };
  try {
    const result = await handler(values);
    if ("values" in result) return { ...result, values: { ...values, ...result.values } };
    return { values, report: result };
  } catch (error) {
    console.error("A form could not be answered.", stackWithoutMessage(error));
    return { values, failed: true };
  }
}

/** Leaves out the error's message, which may quote what was typed. */
function stackWithoutMessage(error: unknown): string {
  return error instanceof Error ? (error.stack ?? "").replace(error.message, "") : "";
}

/** A report for input that produced no result. */
export function problemReport(headline: string): Report {
  return { tone: "unsure", headline, notes: [], parts: [] };
}
