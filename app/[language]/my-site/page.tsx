import type { ReactNode } from "react";
import { isRefusal, type MySiteRefusal } from "#lib/my-site/server/service";
import type { SiteClaim } from "#lib/my-site/claim";
import { fill, formatList } from "#lib/locales/format";
import { ToolPage } from "../../_components/tool-page.tsx";
import { readSavedClaims } from "./cookie.ts";
import { type OwnerProblem, ownerProblemText } from "./problems.ts";
import { metadataGenerator, type PageContext, pageContext } from "../../_site/pages.ts";
import { services } from "../../_site/services.ts";
import { renderDashboard, logsFormId } from "./dashboard.tsx";
import { Contact, Notice, Secret } from "./parts.tsx";
import { ProofCheckResults, ProofInstructions } from "./prove.tsx";
import { StartForms, START_FORM_ID } from "./start.tsx";
import "../../_styles/my-site.css";

export const generateMetadata = metadataGenerator("my-site");

interface Query {
  /** The result of the last form submission. */
  said?: string;
  check?: string;
}

interface View {
  body: ReactNode;
  /** The id of the view's PersistentForm. */
  form?: string;
}

export default async function MySitePage({
  searchParams,
}: {
  searchParams: Promise<Query>;
}): Promise<ReactNode> {
  const [context, query, { current, others }] = await Promise.all([
    pageContext(),
    searchParams,
    readSavedClaims(),
  ]);
  const { body, form } = await (current
    ? claimView(context, current, query)
    : startView(context, others, query));
  const selfHosted = context.identity.surfaces
    .filter((surface) => surface.selfHosted)
    .map(({ name }) => name);
  return (
    <ToolPage context={context} page="my-site" {...(form && { form })}>
      <div className="my-site">
        {selfHosted.length > 0 && (
          <p className="small">
            {fill(context.words.mySite.selfHosted, { names: formatList(selfHosted, context.language) })}
          </p>
        )}
        {body}
      </div>
    </ToolPage>
  );
}

async function startView(context: PageContext, savedClaims: SiteClaim[], { said }: Query): Promise<View> {
  const { status: readiness } = await (await services()).mySite.readiness();
  if (readiness !== "ready") return unavailableView(context, readiness);
  const body = (
    <>
      {(said === "bad-secret" || said === "stale-form") && (
        <Notice tone="bad" headline={ownerProblemText(said, context.words)} />
      )}
      <StartForms context={context} savedClaims={savedClaims} isResuming={said === "bad-secret"} />
    </>
  );
  return { body, form: START_FORM_ID };
}

function unavailableView(context: PageContext, problem: OwnerProblem, said?: string): View {
  // The database may have gone down just after a change.
  const isChanged = said === "saved" || said === "dropped";
  const body = (
    <Notice tone="unsure" headline={ownerProblemText(problem, context.words)}>
      {problem === "database-unavailable" && !isChanged && <p>{context.words.mySite.unchanged}</p>}
      <Contact context={context} />
    </Notice>
  );
  return { body };
}

async function claimView(context: PageContext, claim: SiteClaim, { said, check }: Query): Promise<View> {
  const { mySite } = await services();
  const wasProved = await mySite.wasProved(claim);
  if (isRefusal(wasProved)) return unavailableView(context, wasProved.code, said);
  // Querying DNS before the owner is ready would make resolvers cache the absence of the record.
  const outcome =
    wasProved || check
      ? await mySite.read(claim, (site) => renderDashboard(site, { context, claim }))
      : undefined;
  if (outcome === undefined || isRefusal(outcome)) return proofView(context, claim, outcome, said);
  const body = (
    <>
      <FormResultNotice context={context} said={said} />
      {outcome}
      <Secret context={context} claim={claim} />
    </>
  );
  return { body, form: logsFormId(claim.host) };
}

function proofView(
  context: PageContext,
  claim: SiteClaim,
  refusal: MySiteRefusal | undefined,
  said: string | undefined,
): View {
  if (refusal?.code.includes("database")) return unavailableView(context, refusal.code, said);
  const body = (
    <>
      {refusal && (
        <Notice
          tone={refusal.code === "not-proved" ? "bad" : "unsure"}
          headline={ownerProblemText(refusal.code, context.words)}
        >
          {said === refusal.code && <p>{context.words.mySite.unchanged}</p>}
          <ProofCheckResults context={context} claim={claim} findings={refusal.findings} />
        </Notice>
      )}
      <ProofInstructions context={context} claim={claim} />
      <Secret context={context} claim={claim} />
    </>
  );
  return { body };
}

function FormResultNotice({
  context: { words },
  said,
}: {
  context: PageContext;
  said: string | undefined;
}): ReactNode {
  switch (said) {
    case "saved":
    case "dropped":
      return <Notice tone="good" headline={words.mySite[said]} />;
    case "bad-seconds":
    case "stale-form":
      return <Notice tone="bad" headline={ownerProblemText(said, words)} />;
    case "not-proved":
    case "not-checked":
    case "busy":
    case "database-unavailable":
      return (
        <Notice tone="bad" headline={words.mySite.unchanged}>
          <p>{ownerProblemText(said, words)}</p>
        </Notice>
      );
    default:
      return null;
  }
}
