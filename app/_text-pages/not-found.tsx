import type { ReactNode } from "react";
import { fill } from "#lib/locales/format";
import { pagePath, type PageProps } from "../_site/pages.ts";

export function NotFoundMessage({ context: { identity, language, words } }: PageProps): ReactNode {
  const { title, link } = words.site.notFound;
  return (
    <article>
      <h1>{title}</h1>
      <p>
        <a href={pagePath(identity, language, "verify")}>{fill(link, { token: identity.token })}</a>
      </p>
    </article>
  );
}
