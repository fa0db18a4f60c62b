// Chooses what a held site's page shows: its dashboard, how to prove it, or why neither can be had just now.
import { formToken, type SiteClaim } from "#lib/my-site/claim";
import { isRefusal, type MySiteRefusal } from "#lib/my-site/server/service";
import { services } from "../../_site/services.ts";
import { keptForm } from "../../_tools/form.ts";
import type { Visit } from "../../_tools/visit.ts";
import { dashboardView } from "./dashboard.tsx";
import type { Outcome } from "./outcome.ts";
import { type ClaimProps, Contact, Notice, Secret, type View } from "./parts.tsx";
import { formId } from "./paths.ts";
import { ownerProblemText } from "./problems.ts";
import { CheckForm, ProofCheckResults, ProofInstructions } from "./prove.tsx";

/** After these the page looks for the proof again, so that it can say what it finds. */
const NEEDS_CHECK: Outcome["code"][] = ["check", "check-dns", "unconfirmed", "not-proved", "not-checked"];
const CHANGED_OR_UNTRIED: Outcome["code"][] = ["check", "check-dns", "saved", "dropped"];

export async function siteView(visit: Visit, claim: SiteClaim, outcome: Outcome | undefined): Promise<View> {
  const { mySite } = await services();
  const props = { context: visit.context, claim, token: await formToken(claim) };
  const needsCheck = outcome !== undefined && NEEDS_CHECK.includes(outcome.code);
  // Querying DNS before the owner is ready would make resolvers cache the absence of the record.
  const mayLook = needsCheck || (await mySite.wasProved(claim));
  if (mayLook !== true) return proofView(visit, props, mayLook || undefined, outcome);
  const open = needsCheck ? mySite.change : mySite.read;
  const view = await open(claim, (site) => dashboardView(visit, props, site, outcome), visit.signal);
  return isRefusal(view) ? proofView(visit, props, view, outcome) : view;
}

function proofView(
  visit: Visit,
  props: ClaimProps,
  refusal: MySiteRefusal | undefined,
  outcome: Outcome | undefined,
): View {
  const { context, claim } = props;
  const { words } = context;
  const form = keptForm(visit, formId(claim.site, "logs"), { lines: "" });
  const isAboutProof = !refusal || refusal.findings !== undefined;
  const wasRefused = outcome && !CHANGED_OR_UNTRIED.includes(outcome.code);
  const body = (
    <>
      {refusal ? (
        <Notice
          tone={refusal.code === "not-proved" ? "bad" : "unsure"}
          headline={ownerProblemText(refusal.code, words)}
        >
          {wasRefused && <p>{words.mySite.unchanged}</p>}
          <ProofCheckResults {...props} findings={refusal.findings} />
          {refusal.code !== "not-proved" && <Contact context={context} />}
        </Notice>
      ) : (
        wasRefused && <Notice tone="bad" headline={words.mySite.unchanged} />
      )}
      {isAboutProof && <ProofInstructions {...props} />}
      <CheckForm {...props} form={form} />
      <Secret {...props} waiting={form} />
    </>
  );
  return { body, form, ...(refusal?.code === "busy" && { status: 429 }) };
}
