import type { ReactNode } from "react";
import { fill } from "#lib/locales/format";
import { type SiteClaim, siteAsTyped } from "#lib/my-site/claim";
import type { PageContext } from "../../_site/pages.ts";
import { services } from "../../_site/services.ts";
import { TextField } from "../../_tools/fields.tsx";
import { type Form, formElementId, keptForm } from "../../_tools/form.ts";
import { KeptForm } from "../../_tools/forms.tsx";
import type { Visit } from "../../_tools/visit.ts";
import type { Outcome } from "./outcome.ts";
import { Button, Contact, Notice, type View, WaitingLines } from "./parts.tsx";
import { sitePath } from "./paths.ts";
import { type OwnerProblem, ownerProblemText } from "./problems.ts";

interface Start {
  /** The site in the URL, whose secret this browser lacks. Empty on the start page itself. */
  site: string;
  held: SiteClaim[];
  problem: OwnerProblem | Outcome["code"] | undefined;
}

export async function startView(visit: Visit, { site, held, problem }: Start): Promise<View> {
  const { context } = visit;
  const { start, problems } = context.words.mySite;
  const { status } = await (await services()).mySite.readiness();
  if (status !== "ready") {
    const body = (
      <Notice tone="unsure" headline={ownerProblemText(status, context.words)}>
        <Contact context={context} />
      </Notice>
    );
    return { body };
  }

  const domain = siteAsTyped(site);
  const form = keptForm(visit, `my-site/${site}`, { domain, lines: "" });
  const body = (
    <>
      {problem && problem in problems && (
        <Notice tone="bad" headline={ownerProblemText(problem as OwnerProblem, context.words)} />
      )}
      {site && <p>{fill(start.notHeld, { host: domain })}</p>}
      <KeptForm form={form} action={sitePath(context)}>
        <TextField form={form} name="domain" {...start.domain} inputMode="url" />
        <WaitingLines context={context} form={form} />
        <Button label={start.submit} />
      </KeptForm>
      {held.length > 0 && <HeldSites context={context} held={held} form={form} />}
      <ResumeForm context={context} problem={problem} />
    </>
  );
  return { body, form };
}

function HeldSites({
  context,
  held,
  form,
}: {
  context: PageContext;
  held: SiteClaim[];
  form: Form;
}): ReactNode {
  return (
    <div className="remembered">
      <h2>{context.words.mySite.start.remembered}</h2>
      <ul className="buttons quiet">
        {held.map(({ site }) => (
          <li key={site}>
            {form.values.lines ? (
              <button form={formElementId(form.id)} formAction={sitePath(context, site)}>
                {siteAsTyped(site)}
              </button>
            ) : (
              <a href={sitePath(context, site)}>{siteAsTyped(site)}</a>
            )}
          </li>
        ))}
      </ul>
    </div>
  );
}

function ResumeForm({ context, problem }: { context: PageContext; problem: Start["problem"] }): ReactNode {
  const { start } = context.words.mySite;
  return (
    <details className="secret" open={problem === "bad-secret" || problem === "other-secret"}>
      <summary>{start.resumeTitle}</summary>
      <form method="post" action={sitePath(context)}>
        <div className="field">
          <label htmlFor="secret">{start.secret}</label>
          <input id="secret" name="secret" type="password" autoComplete="current-password" required />
        </div>
        {problem === "other-secret" && (
          <div className="choice">
            <input id="replace" name="replace" type="checkbox" />
            <label htmlFor="replace">{start.replace}</label>
          </div>
        )}
        <Button action="resume" label={start.resume} />
      </form>
    </details>
  );
}
