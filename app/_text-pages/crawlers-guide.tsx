import type { ReactNode } from "react";
import { CATALOGUE } from "#lib/verify/crawlers/catalogue";
import { Article } from "../_components/article.tsx";
import type { PageProps } from "../_site/pages.ts";
import { snippet } from "../_site/snippets.ts";

const BY_NAME = CATALOGUE.toSorted((one, other) => one.name.localeCompare(other.name, "en"));

/** Lets a name such as YandexRenderResourcesBot wrap between its words. */
function withWordBreaks(name: string): ReactNode[] {
  return name.split(/(?<=[a-z])(?=[A-Z])/).flatMap((word, index) => [word, <wbr key={index} />]);
}

export function CrawlersGuide({ context }: PageProps): ReactNode {
  const { words } = context;
  const { headings, yes } = words.site.catalogue;
  const catalogue = (
    <table className="catalogue">
      <thead>
        <tr>
          {headings.map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {BY_NAME.map(({ name, operator, documentation, reverseDns, addressLists, agents }) => (
          <tr key={name}>
            <td>
              <a href={documentation}>{withWordBreaks(name)}</a> <small>{operator}</small>
            </td>
            {[reverseDns, addressLists, agents].map((offered, column) => (
              <td key={column}>{offered.length > 0 ? yes : "–"}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
  return (
    <Article name="crawlers" facts={{ catalogue, dnsCheck: snippet("reverse-dns.sh") }} context={context} />
  );
}
