import type { ReactNode } from "react";
import { fill, formatDuration } from "#lib/locales/format";
import { READ_GRACE_SECONDS, RESTRICT_GRACE_SECONDS } from "#lib/my-site/access";
import type { EffectiveRules } from "#lib/my-site/effective-rules";
import { matchReport } from "#lib/my-site/match-report";
import { findingText } from "#lib/my-site/report";
import type { OwnedSite, SiteRecord } from "#lib/my-site/server/owned-site";
import { MAX_PASTE_BYTES, MAX_PASTE_REQUESTS } from "#lib/tools/capture/paste";
import type { Report } from "#lib/tools/report";
import { Section } from "../../_components/section.tsx";
import type { PageContext } from "../../_site/pages.ts";
import { TextField } from "../../_tools/fields.tsx";
import { answerForm, type Form, keptForm, problemReport } from "../../_tools/form.ts";
import { ToolForm } from "../../_tools/forms.tsx";
import type { Visit } from "../../_tools/visit.ts";
import { ActivitySection } from "./activity.tsx";
import type { Outcome } from "./outcome.ts";
import { Button, ChangeForm, type ClaimProps, Notice, Secret, type View } from "./parts.tsx";
import { formId } from "./paths.ts";
import { ownerProblemText } from "./problems.ts";
import { CheckForm, DnsRecord, ProofCheckResults } from "./prove.tsx";
import { RobotsCopies } from "./robots-copies.tsx";
import { delayForm, OtherName, RulesSection, standingText } from "./rules.tsx";

/** Loads all data before it returns, so that the caller can handle a database failure. */
export async function dashboardView(
  visit: Visit,
  props: ClaimProps,
  site: OwnedSite,
  outcome: Outcome | undefined,
): Promise<View> {
  const { context, claim } = props;
  const { mySite } = context.words;
  const { owned, record, unconfirmed } = site;
  const effectiveRules = await site.effectiveRules();
  const pasted = keptForm(visit, formId(claim.site, "logs"), { lines: "" });
  const logs = record
    ? await answerForm(visit, pasted, ({ lines }) => lookUp(context, record, lines))
    : pasted;
  const body = (
    <>
      {outcome && <OutcomeNotice {...props} {...{ site, effectiveRules }} code={outcome.code} />}
      <div className="owned">
        <strong>{fill(mySite.reach[owned.scope], owned)}</strong>
        <p className="small">{fill<string>(mySite.provedBy[owned.scope], { name: claim.recordName })}</p>
        {owned.scope === "host" && <FileProof {...props} />}
      </div>
      {unconfirmed && <Unconfirmed {...props} {...unconfirmed} />}
      <RulesSection
        {...props}
        {...{ site, effectiveRules }}
        form={delayForm(claim, effectiveRules, outcome?.typed)}
      />
      {record ? await recordSections(props, record, logs) : <CheckForm {...props} form={logs} />}
      <Secret {...props} />
    </>
  );
  return { body, form: logs };
}

async function lookUp(context: PageContext, record: SiteRecord, lines: string): Promise<Report> {
  const match = await record.matchLog(lines);
  if (typeof match !== "string") return matchReport(match, context);
  const limits = { most: MAX_PASTE_REQUESTS, kibibytes: MAX_PASTE_BYTES / 1024 };
  return problemReport(fill<string>(context.words.mySite.logs[match], limits));
}

async function recordSections(props: ClaimProps, record: SiteRecord, form: Form): Promise<ReactNode> {
  const { logs } = props.context.words.mySite;
  const [activity, copies] = await Promise.all([record.activity(), record.robotsCopies()]);
  return (
    <>
      <ActivitySection context={props.context} site={props.claim.site} activity={activity} />
      <Section id="logs" title={logs.title}>
        <ToolForm context={props.context} form={form} buttons={[{ label: logs.submit }]}>
          <TextField form={form} name="lines" {...logs.field} rows={5} />
        </ToolForm>
      </Section>
      <RobotsCopies {...props} {...copies} />
    </>
  );
}

/** What an owner needs to widen a file's proof to the whole domain. */
function FileProof(props: ClaimProps): ReactNode {
  const { prove } = props.context.words.mySite;
  return (
    <details>
      <summary>{prove.showRecord}</summary>
      <DnsRecord {...props} />
      <ChangeForm {...props}>
        <Button quiet action="check-dns" label={prove.check} />
      </ChangeForm>
    </details>
  );
}

function Unconfirmed({
  findings,
  mayRead,
  ...props
}: ClaimProps & NonNullable<OwnedSite["unconfirmed"]>): ReactNode {
  const { words, language } = props.context;
  const { unconfirmed } = words.mySite;
  return (
    <Notice tone="unsure" headline={unconfirmed.headline}>
      <ProofCheckResults {...props} findings={findings} />
      <p>{fill(unconfirmed.mayRestrict, { duration: formatDuration(RESTRICT_GRACE_SECONDS, language) })}</p>
      {!mayRead && (
        <p>{fill(unconfirmed.noRecord, { duration: formatDuration(READ_GRACE_SECONDS, language) })}</p>
      )}
    </Notice>
  );
}

interface OutcomeProps extends ClaimProps {
  code: Outcome["code"];
  site: OwnedSite;
  effectiveRules: EffectiveRules;
}

/** "Saved" comes with what this page has just read back, which another rule may make differ from what was asked. */
function OutcomeNotice({ code, site, effectiveRules, ...props }: OutcomeProps): ReactNode {
  const { words } = props.context;
  const { mySite } = words;
  switch (code) {
    case "check":
      return null;
    case "check-dns":
      return (
        site.dnsFinding && <Notice tone="bad" headline={findingText(site.dnsFinding, props.claim, words)} />
      );
    case "dropped":
      return <Notice tone="good" headline={mySite.dropped} />;
    case "saved":
      return (
        <Notice tone="good" headline={mySite.saved}>
          <p>{standingText(props.context, site.owned, effectiveRules)}</p>
          <p>{fill(mySite.rules.holdsFor, { reach: fill(mySite.reach[site.owned.scope], site.owned) })}</p>
          <OtherName {...props} owned={site.owned} />
        </Notice>
      );
    case "not-lifted":
      return (
        <Notice tone="bad" headline={mySite.unchanged}>
          <p>{fill(mySite.notLifted, { host: site.owned.host, name: props.claim.recordName })}</p>
        </Notice>
      );
    case "bad-seconds":
    case "stale-form":
      return <Notice tone="bad" headline={ownerProblemText(code, words)} />;
    default:
      return (
        <Notice tone="bad" headline={mySite.unchanged}>
          <p>{ownerProblemText(code, words)}</p>
        </Notice>
      );
  }
}
