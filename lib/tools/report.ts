export type Tone = "good" | "bad" | "unsure" | "plain";

export interface ReportLink {
  text: string;
  /** Relative to a tool's page, such as "verify#logs". It never comes from a visitor's input. */
  href: string;
  /** Makes the link download a file with this name. The file's content is in `href`. */
  download?: string;
  /**
   * Opens another tool with these fields filled in. They are posted, so they may hold a visitor's input. Only a
   * report's own links may have them, and not those of its parts.
   */
  fields?: Record<string, string>;
}

/** A form field that the report asks the reader to fill in. */
export interface ReportQuestion {
  name: string;
  label: string;
  hint: string;
}

export interface ReportFact {
  label: string;
  value: string;
  /** `value`, split into runs. A page links each run that has the number of one of the report's items, from 1. */
  runs?: { text: string; item?: number }[];
}

export interface ReportRow {
  /** Shown as a word, so that its meaning does not depend on colour. */
  status?: { tone: Tone; word: string } | undefined;
  label: string;
  text?: string | undefined;
  /** Values from the request or the peer, shown verbatim. */
  values?: string[] | undefined;
}

export interface ReportPart {
  title: string;
  /** A page shows only the title, until the reader opens it. */
  folded?: boolean;
  /** Sentences between the title and the rest. */
  notes?: string[];
  links?: ReportLink[];
  rows?: ReportRow[];
  code?: string;
  /** `code` must be copied byte for byte, with no final newline added. */
  exact?: boolean;
  /** `code`, split into runs of whole lines. A page highlights the marked runs. */
  marks?: { text: string; marked: boolean }[];
  /** Numbered lines of a file, some of them marked. */
  lines?: { number: number; text: string; marked: boolean }[];
}

/** A result in readable form, for the terminal or a page. Every string in it is plain text. */
export interface Report {
  tone: Tone;
  headline: string;
  notes: string[];
  parts: ReportPart[];
  /** What the result is about. */
  facts?: ReportFact[];
  /** What to do next. The terminal leaves out links and questions. */
  links?: ReportLink[];
  questions?: ReportQuestion[];
  /** One more button for the tool's form, which sends this value along with the fields. */
  button?: { label: string; name: string; value: string };
  /** The individual reports, when this one summarises several. */
  items?: (Report & { title: string })[];
}
