import type { ReactNode } from "react";
import { highlight } from "../_site/highlight.ts";
import { CodeFrame, type CopyLabels } from "./code-frame.tsx";

export interface CodeProps {
  /** Identifies the block in the page's markup. It is the same in every language. */
  name: string;
  title: string;
  language: string;
  text: string;
  /** Collapses the block under this label. It is for one of several alternatives. */
  fold?: string;
}

export async function Code({
  language,
  text,
  fold,
  ...frame
}: CodeProps & { labels: CopyLabels }): Promise<ReactNode> {
  const html = await highlight(text, language);
  const block = (
    <CodeFrame {...frame} language={language}>
      <span dangerouslySetInnerHTML={{ __html: html }} />
    </CodeFrame>
  );
  if (!fold) return block;
  return (
    <details className="alternative">
      <summary>{fold}</summary>
      {block}
    </details>
  );
}
