import type { ReactNode } from "react";
import { MAX_ROBOTS_GAP_SECONDS } from "#lib/bot/client/limits";
import type { HostScope } from "#lib/exclusions/scope";
import { fill, formatDuration, joinSentences } from "#lib/locales/format";
import { otherNameOf, type SiteClaim } from "#lib/my-site/claim";
import type { EffectiveRule, EffectiveRules } from "#lib/my-site/effective-rules";
import { formatUtcTime } from "#lib/my-site/report";
import type { OwnedSite } from "#lib/my-site/server/owned-site";
import { Section } from "../../_components/section.tsx";
import type { PageContext } from "../../_site/pages.ts";
import { HiddenFields, TextField } from "../../_tools/fields.tsx";
import type { Form } from "../../_tools/form.ts";
import { KeptForm } from "../../_tools/forms.tsx";
import { Button, ChangeForm, type ClaimProps } from "./parts.tsx";
import { formId, sitePath } from "./paths.ts";

function ownRules({ rules }: EffectiveRules): EffectiveRule[] {
  return rules.filter(({ by, coversAll }) => by === "own" && coversAll);
}

/** Holds the owner's own delay, or else the text that was just refused. */
export function delayForm({ site }: SiteClaim, rules: EffectiveRules, refused: string | undefined): Form {
  const seconds = refused ?? String(ownRules(rules).find((rule) => rule.seconds)?.seconds ?? "");
  return {
    id: formId(site, "delay"),
    values: { seconds },
    posted: refused === undefined ? undefined : ["seconds"],
  };
}

export function standingText(
  { words, language }: PageContext,
  owned: HostScope,
  { excluded, secondsBetweenRequests: seconds, rules: held }: EffectiveRules,
): string {
  const { rules } = words.mySite;
  if (excluded) return owned.scope === "domain" ? rules.excluded : fill(rules.excludedHost, owned);
  const pace = seconds ? fill(rules.slowed, { duration: formatDuration(seconds, language) }) : rules.open;
  return joinSentences(held.some((rule) => rule.seconds === null) ? [pace, rules.partlyExcluded] : [pace]);
}

/** A file proves one name, and most sites answer both with and without "www". */
export function OtherName({ context, claim, owned }: ClaimProps & { owned: HostScope }): ReactNode {
  const other = otherNameOf(claim);
  if (!other || owned.scope === "domain") return null;
  const { otherName, proveOther } = context.words.mySite.rules;
  return (
    <>
      <p>{fill(otherName, other)}</p>
      <p className="next">
        <a href={sitePath(context, other.site)}>{fill(proveOther, other)}</a>
      </p>
    </>
  );
}

interface RulesProps extends ClaimProps {
  site: OwnedSite;
  effectiveRules: EffectiveRules;
  form: Form;
}

export function RulesSection({ site, effectiveRules, form, ...props }: RulesProps): ReactNode {
  const { context, claim, token } = props;
  const { language } = context;
  const { rules: words } = context.words.mySite;
  const { owned } = site;
  const robotsGap = fill(words.robotsGap, { duration: formatDuration(MAX_ROBOTS_GAP_SECONDS, language) });
  return (
    <Section id="rules" title={words.title}>
      <p className="standing">{standingText(context, owned, effectiveRules)}</p>
      {!site.hasCrawlers && <p>{words.noCrawler}</p>}
      <OtherName {...props} owned={owned} />
      {effectiveRules.rules.length > 0 && (
        <ul className="rows">
          {effectiveRules.rules.map((rule, index) => (
            <RuleRow key={index} {...props} owned={owned} rule={rule} />
          ))}
        </ul>
      )}
      {!ownRules(effectiveRules).some((rule) => rule.seconds === null) && (
        <ChangeForm {...props}>
          <Button action="exclude" label={words.exclude} />
        </ChangeForm>
      )}
      <KeptForm form={form} action={sitePath(context, claim.site)}>
        <HiddenFields values={{ token }} />
        <TextField
          form={form}
          name="seconds"
          label={words.seconds}
          hint={joinSentences([words.secondsHint, robotsGap])}
          inputMode="decimal"
        />
        <Button quiet action="delay" label={words.setDelay} />
      </KeptForm>
    </Section>
  );
}

function RuleRow({
  owned,
  rule,
  ...props
}: ClaimProps & { owned: HostScope; rule: EffectiveRule }): ReactNode {
  const { words, language } = props.context;
  const { mySite } = words;
  const { by, seconds, time } = rule;
  // How far the operator's own list reaches is not for owners to see.
  const { host, scope } = by === "operator" && rule.coversAll ? owned : rule;
  const reach = fill(mySite.reach[scope], { host });
  const kind = seconds === null ? "exclusion" : "delay";
  const duration = formatDuration(seconds ?? 0, language);
  const since = time === null ? [] : [fill(mySite.rules.since, { time: formatUtcTime(time) })];
  return (
    <li>
      <div>
        <strong>{fill<string>(mySite.rules[kind], { reach, duration })}</strong>
        <p>{joinSentences([...since, fill<string>(mySite.rules.by[by], { host: rule.host })])}</p>
        {(by === "own" || by === "narrower") && (
          <ChangeForm {...props}>
            <HiddenFields values={{ host: rule.host, scope: rule.scope }} />
            <Button quiet action={`lift-${kind}`} label={mySite.rules.lift[kind]} />
          </ChangeForm>
        )}
      </div>
    </li>
  );
}
