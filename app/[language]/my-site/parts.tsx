import type { ReactNode } from "react";
import { contactUrl } from "#lib/bot/file/names";
import { fill } from "#lib/locales/format";
import type { SiteClaim } from "#lib/my-site/claim";
import type { Tone } from "#lib/tools/report";
import { CodeFrame } from "../../_components/code-frame.tsx";
import { type PageContext, pagePath } from "../../_site/pages.ts";
import { TextField } from "../../_tools/fields.tsx";
import { type Form, formElementId } from "../../_tools/form.ts";
import { SHOW_ONLY } from "../../_tools/visit.ts";
import { sitePath } from "./paths.ts";

export interface View {
  body: ReactNode;
  /** The form that a language switch takes along. */
  form?: Form | undefined;
  status?: number;
}

export interface ClaimProps {
  context: PageContext;
  claim: SiteClaim;
  /** See `formToken`. */
  token: string;
}

/** Its buttons are named "do". See actions.ts. */
export function ChangeForm({
  context,
  claim,
  token,
  children,
}: ClaimProps & { children: ReactNode }): ReactNode {
  return (
    <form method="post" action={sitePath(context, claim.site)}>
      <input type="hidden" name="token" value={token} />
      {children}
    </form>
  );
}

export function Button({
  action,
  label,
  quiet,
}: {
  action?: string;
  label: string;
  quiet?: boolean;
}): ReactNode {
  return (
    <div className={quiet ? "buttons quiet" : "buttons"}>
      <button name={action && "do"} value={action}>
        {label}
      </button>
    </div>
  );
}

export function Notice({
  tone,
  headline,
  children,
}: {
  tone: Tone;
  headline: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className={`answer ${tone}`} role="status">
      <p className="headline">{headline}</p>
      {children}
    </div>
  );
}

export function Contact({ context: { identity, language, words } }: { context: PageContext }): ReactNode {
  return (
    <>
      <p>{words.mySite.closed.contact}</p>
      <p>
        <a href={contactUrl(identity)}>{identity.contact}</a>
      </p>
      <p className="next">
        <a href={`${pagePath(identity, language, "verify")}#block`}>{words.mySite.closed.robots}</a>
      </p>
    </>
  );
}

/** Holds log lines until there is a record to look them up in. */
export function WaitingLines({ context, form }: { context: PageContext; form: Form }): ReactNode {
  const { waiting, field } = context.words.mySite.logs;
  return (
    <details open={Boolean(form.values.lines)}>
      <summary>{waiting.title}</summary>
      <TextField form={form} name="lines" label={field.label} hint={waiting.hint} rows={5} />
    </details>
  );
}

interface CopyableProps {
  context: PageContext;
  name: string;
  title: string;
  text: string;
}

export function Copyable({ context, name, title, text }: CopyableProps): ReactNode {
  return (
    <CodeFrame name={name} title={title} language="text" labels={context.words.site.copy}>
      {text}
    </CodeFrame>
  );
}

/** `waiting` holds the log lines that go along to another domain. */
export function Secret({ waiting, ...props }: ClaimProps & { waiting?: Form }): ReactNode {
  const { context, claim } = props;
  const { secret } = context.words.mySite;
  return (
    <div className="secret">
      <details>
        <summary>{secret.title}</summary>
        <p>{secret.text}</p>
        <Copyable context={context} name="secret" title={secret.label} text={claim.secret} />
      </details>
      <details>
        <summary>{secret.forget}</summary>
        <p>{fill(secret.forgetWarning, claim)}</p>
        <ChangeForm {...props}>
          <Button quiet action="forget" label={fill(secret.forgetNow, claim)} />
        </ChangeForm>
      </details>
      {waiting?.values.lines ? (
        <div className="buttons quiet">
          <button form={formElementId(waiting.id)} formAction={sitePath(context)} name={SHOW_ONLY}>
            {secret.another}
          </button>
        </div>
      ) : (
        <p className="next">
          <a href={sitePath(context)}>{secret.another}</a>
        </p>
      )}
    </div>
  );
}
