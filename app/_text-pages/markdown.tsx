import type { ElementContent } from "hast";
import { toMdast } from "hast-util-to-mdast";
import { gfmToMarkdown } from "mdast-util-gfm";
import { toMarkdown } from "mdast-util-to-markdown";
import { Children, Fragment, isValidElement, type ReactNode } from "react";
import type { CodeProps } from "../_components/code.tsx";
import type { DiagramProps } from "../_components/diagram.tsx";
import { composeText } from "../_site/compose.tsx";
import { type PageContext, pageUrl } from "../_site/pages.ts";
import type { RenderedDocument } from "../_site/render.tsx";
import { verifyFacts } from "../_site/verify-facts.ts";

const components = {
  Contents: (): null => null,
  Code: ({ title, language, text, fold }: CodeProps): ReactNode => (
    <>
      <p>
        <strong>{fold ? `${fold} (${title})` : title}</strong>
      </p>
      <pre>
        <code className={`language-${language}`}>{text}</code>
      </pre>
    </>
  ),
  Diagram: ({ steps }: DiagramProps): ReactNode => (
    <ol>
      {steps.map((step) => (
        <li key={step}>{step}</li>
      ))}
    </ol>
  ),
};

/** Renders the verify page as Markdown. Relative links resolve against the HTML page's URL. */
export function markdownDocument(context: PageContext): RenderedDocument {
  const children = toHast([
    <base key="base" href={pageUrl(context.identity, context.language, "verify")} />,
    composeText("verify", context, { ...verifyFacts(context), components }),
  ]);
  return {
    text: toMarkdown(toMdast({ type: "root", children }), { bullet: "-", extensions: [gfmToMarkdown()] }),
    headers: { "content-type": "text/markdown; charset=utf-8", "content-language": context.language },
  };
}

type Attributes = Partial<Record<"id" | "href" | "src" | "alt" | "className", string>> & {
  children?: ReactNode;
};

function toHast(node: ReactNode, anchor?: string): ElementContent[] {
  return Children.toArray(node).flatMap((child): ElementContent[] => {
    if (!isValidElement<Attributes>(child)) return [{ type: "text", value: String(child) }];
    const { type, props } = child;
    // In Markdown it would become an invisible character inside a name.
    if (type === "wbr") return [];
    const { id, href, src, alt, className, children } = props;
    const isHeadingsOwnLink = anchor !== undefined && href === `#${anchor}`;
    if (type === Fragment || isHeadingsOwnLink) return toHast(children);
    if (typeof type !== "string") return toHast((type as (props: object) => ReactNode)(props));
    const properties = { href, src, alt, className: className?.split(" ") };
    return [{ type: "element", tagName: type, properties, children: toHast(children, id) }];
  });
}
