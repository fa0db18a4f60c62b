import type { ReactNode } from "react";
import type { PageContext } from "../_site/pages.ts";
import type { Page } from "../_site/routing.ts";
import { Frame } from "./frame.tsx";

export function ToolPage({
  context,
  page,
  form,
  children,
}: {
  context: PageContext;
  page: Page;
  /** The id of the page's PersistentForm. A language switch keeps its input, even without JavaScript. */
  form?: string;
  children: ReactNode;
}): ReactNode {
  const { title, description } = context.words.site.pages[page];
  return (
    <Frame context={context} page={page} form={form}>
      <article>
        <h1>{title}</h1>
        <p>{description}</p>
        {children}
      </article>
    </Frame>
  );
}
