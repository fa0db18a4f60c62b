import type { ReactNode } from "react";

export interface CopyLabels {
  copy: string;
  copied: string;
  /** Shown when the browser refuses the clipboard, and the text is selected instead. */
  selected: string;
}

interface CodeFrameProps {
  name: string;
  title: string;
  language: string;
  labels: CopyLabels;
  /** Copy the text byte for byte, with no newline added. */
  exact?: boolean | undefined;
  children: ReactNode;
}

/** The button's behaviour is in page-script.ts. */
export function CodeFrame({ name, title, language, labels, exact, children }: CodeFrameProps): ReactNode {
  return (
    <figure className="code" data-snippet={name}>
      <figcaption>
        <span>{title}</span>
        <button
          type="button"
          aria-live="polite"
          data-copy={labels.copy}
          data-copied={labels.copied}
          data-selected={labels.selected}
          data-exact={exact || undefined}
        >
          <span>{labels.copy}</span>
          <span className="unseen"> {title}</span>
        </button>
      </figcaption>
      <pre tabIndex={0} translate="no">
        <code className={`language-${language}`}>{children}</code>
      </pre>
    </figure>
  );
}
