import type { ReactNode } from "react";
import { renderPage } from "../_site/render.tsx";
import { LANGUAGE_FIELD, type Page } from "../_site/routing.ts";
import type { Form } from "./form.ts";
import { FORM_SCRIPT } from "./form-script.ts";
import { RETRY_HEADERS, type Visit } from "./visit.ts";

const STYLES = ["form", "report", "robots", "my-site"];
const PROBLEM_STATUSES = { busy: 503, failed: 500 };

interface ToolPageOptions {
  page: Page;
  /** The form that a language switch posts. */
  form?: Form | undefined;
  status?: number;
}

export async function toolPage(
  { context, url, rest }: Visit,
  { page, form, status = form?.problem ? PROBLEM_STATUSES[form.problem] : 200 }: ToolPageOptions,
  children: ReactNode,
): Promise<Response> {
  const { title, description } = context.words.site.pages[page];
  const Content = (): ReactNode => (
    <article>
      <h1>{title}</h1>
      <p>{description}</p>
      {children}
    </article>
  );
  const query = new URL(url);
  query.searchParams.delete(LANGUAGE_FIELD);
  const { text, headers } = await renderPage(context, Content, page, {
    styles: STYLES,
    script: FORM_SCRIPT,
    form: form?.id,
    rest: rest + query.search,
  });
  // A parser would turn a bare CR into LF, and a copied file must keep its own line ends.
  return new Response(text.replaceAll("\r", "&#13;"), {
    status,
    headers: {
      ...headers,
      // With no-store, Back to the answer of a POST would show the browser's error page.
      "cache-control": "private, no-cache",
      ...(status === 503 && RETRY_HEADERS),
    },
  });
}

/** The page for a post whose fields were not read. */
export function refusalPage(
  visit: Visit,
  page: Page,
  status: number,
  [headline, note]: string[],
): Promise<Response> {
  return toolPage(
    visit,
    { page, status },
    <div className="answer bad" role="alert">
      <p className="headline">{headline}</p>
      {note && <p>{note}</p>}
    </div>,
  );
}
