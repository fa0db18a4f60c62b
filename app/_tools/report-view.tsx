import type { ReactNode } from "react";
import type { ReportLink, ReportPart, Report } from "#lib/tools/report";
import { CodeFrame, type CopyLabels } from "../_components/code-frame.tsx";
import type { PageProps } from "../_site/pages.ts";
import { HiddenFields, TextField } from "./fields.tsx";
import { type Form, formElementId } from "./form.ts";
import { type FormValues, SHOW_ONLY } from "./visit.ts";

interface ReportProps extends PageProps {
  form: Form;
  report: Report;
}

export function ReportView({ context, form, report }: ReportProps): ReactNode {
  const copyLabels = context.words.site.copy;
  const links = [report, ...(report.items ?? [])].flatMap((each) => each.links ?? []);
  // Many items' links may share fields that hold the whole paste, and one form serves them all.
  const handOvers: HandOvers = new Map();
  for (const { href, fields } of links)
    if (fields && !handOvers.has(fields))
      handOvers.set(fields, { href, id: `${form.id}-next-${handOvers.size}` });
  return (
    <div className="report">
      <div role="status">
        <ReportSummary {...{ context, form, report, handOvers }} />
      </div>
      <ReportParts parts={report.parts} copyLabels={copyLabels} />
      {report.items?.map((item, index) => (
        <div key={index} id={itemId(index + 1)} className="item">
          <h2>{item.title}</h2>
          <ReportSummary {...{ context, form, handOvers }} report={item} />
          <ReportParts parts={item.parts} copyLabels={copyLabels} />
        </div>
      ))}
      {[...handOvers].map(([fields, { href, id }]) => (
        <form key={id} id={id} method="post" encType="multipart/form-data" action={href} hidden>
          <HiddenFields values={{ ...fields, [SHOW_ONLY]: "" }} />
        </form>
      ))}
    </div>
  );
}

function itemId(number: number): string {
  return `answer-${number}`;
}

/** The form that posts each link's fields. */
type HandOvers = Map<FormValues, { href: string; id: string }>;

function ReportSummary({
  context,
  form,
  report: { tone, headline, facts, notes, links, questions },
  handOvers,
}: ReportProps & { handOvers: HandOvers }): ReactNode {
  return (
    <div className={`answer ${tone}`}>
      <p className="headline">{headline}</p>
      {facts && (
        <dl className="judged">
          {facts.map(({ label, value, runs }) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd>
                <bdi>
                  {runs?.map(({ text, item }) =>
                    item === undefined ? (
                      text
                    ) : (
                      <a key={item} href={`#${itemId(item)}`}>
                        {text}
                      </a>
                    ),
                  ) ?? value}
                </bdi>
              </dd>
            </div>
          ))}
        </dl>
      )}
      <NotesAndLinks notes={notes} links={links} handOvers={handOvers} />
      {questions && (
        <div className="questions">
          {questions.map((question) => (
            <TextField key={question.name} form={form} {...question} narrow />
          ))}
          <div className="buttons">
            <button form={formElementId(form.id)}>{context.words.forms.again}</button>
          </div>
        </div>
      )}
    </div>
  );
}

function NotesAndLinks({
  notes = [],
  links = [],
  handOvers,
}: {
  notes?: string[] | undefined;
  links?: ReportLink[] | undefined;
  handOvers?: HandOvers;
}): ReactNode {
  return (
    <>
      {notes.map((note, index) => (
        <p key={index}>{note}</p>
      ))}
      {links.map((link) => (
        <p key={link.href} className="next">
          {link.fields && handOvers ? (
            <button form={handOvers.get(link.fields)!.id}>{link.text}</button>
          ) : (
            <a href={link.href} download={link.download}>
              {link.text}
            </a>
          )}
        </p>
      ))}
    </>
  );
}

function ReportParts({ parts, copyLabels }: { parts: ReportPart[]; copyLabels: CopyLabels }): ReactNode {
  return parts.map((part, index) => {
    const body = <PartBody part={part} copyLabels={copyLabels} />;
    if (part.folded) {
      return (
        <details key={index}>
          <summary>{part.title}</summary>
          {body}
        </details>
      );
    }
    // CodeFrame already shows a code block's title.
    const isBareCode = part.code !== undefined && !part.rows && !part.lines && !part.notes;
    return (
      <div key={index}>
        {!isBareCode && <h2>{part.title}</h2>}
        {body}
      </div>
    );
  });
}

function PartBody({ part, copyLabels }: { part: ReportPart; copyLabels: CopyLabels }): ReactNode {
  const { title, notes, links, rows, lines, code, exact, marks } = part;
  return (
    <>
      <NotesAndLinks notes={notes} links={links} />
      {rows && (
        <ul className="rows">
          {rows.map(({ status, label, text, values = [] }, index) => (
            <li key={index}>
              {status && <span className={`status ${status.tone}`}>{status.word}</span>}
              <div>
                <strong>{label}</strong>
                {values.map((value, line) => (
                  <code key={line}>{value}</code>
                ))}
                {text && <p>{text}</p>}
              </div>
            </li>
          ))}
        </ul>
      )}
      {lines && (
        <pre className="lines" tabIndex={0}>
          {lines.map(({ number, text, marked }) => {
            const line = `${String(number).padStart(4)}  ${text}\n`;
            return marked ? <mark key={number}>{line}</mark> : line;
          })}
        </pre>
      )}
      {code !== undefined && (
        <CodeFrame name={title} title={title} language="text" labels={copyLabels} exact={exact}>
          {marks?.map(({ text, marked }, index) => (marked ? <mark key={index}>{text}</mark> : text)) ?? code}
        </CodeFrame>
      )}
    </>
  );
}
