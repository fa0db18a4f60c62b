import type { PageContext } from "../_site/pages.ts";

/**
 * Keyed by field name. A checkbox or radio button has its value when it is checked. Several with one name
 * have a line each.
 */
export type FormValues = Record<string, string>;

/** A request to a tool, as the tool's thread sees it. */
export interface Visit {
  context: PageContext;
  url: URL;
  /** What follows the tool's name in the path, such as "/shop.example". */
  rest: string;
  headers: Headers;
  /** The fields of a POST. */
  posted: FormValues | undefined;
  /** Too much work is waiting, so a tool must not start any. */
  isBusy: boolean;
  /** Aborts when the reader has gone. */
  signal: AbortSignal;
}

export type Tool = (visit: Visit) => Promise<Response>;

/** A POST with this field asks only to see its fields filled in. A language switch and a next step send it. */
export const SHOW_ONLY = "keep-only";

export const RETRY_HEADERS = { "retry-after": "5" };

export function busyApiResponse(message: string): Response {
  const headers = { ...RETRY_HEADERS, "cache-control": "no-store" };
  return Response.json({ error: { code: "busy", message } }, { status: 503, headers });
}

/** Whether the reader pressed one of the form's own buttons. */
export function isSent(visit: Visit): visit is Visit & { posted: FormValues } {
  return visit.posted !== undefined && !(SHOW_ONLY in visit.posted);
}

/** Turns CRLF into LF, because a browser submits every line end as CRLF. */
export function readFormValues(form: FormData): FormValues {
  const values = new Map<string, string>();
  for (const [name, value] of form) {
    if (typeof value !== "string") continue;
    const text = value.replaceAll("\r\n", "\n");
    values.set(name, values.has(name) ? `${values.get(name)}\n${text}` : text);
  }
  return Object.fromEntries(values);
}

/** Refuses what a browser says that another site sent. A program sends neither header, and holds no reader's cookie. */
export function isCrossSite(headers: Headers, ownOrigin: string): boolean {
  const site = headers.get("sec-fetch-site");
  if (site) return site !== "same-origin" && site !== "none";
  const origin = headers.get("origin");
  return origin !== null && origin !== ownOrigin && URL.parse(origin)?.host !== headers.get("host");
}
