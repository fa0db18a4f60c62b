import type { ReactNode } from "react";
import type { MySiteRefusal } from "#lib/my-site/server/service";
import { fill } from "#lib/locales/format";
import { findingText } from "#lib/my-site/report";
import type { Form } from "../../_tools/form.ts";
import { KeptForm } from "../../_tools/forms.tsx";
import { Button, type ClaimProps, Copyable, WaitingLines } from "./parts.tsx";
import { sitePath } from "./paths.ts";

export function ProofCheckResults({
  context: { words },
  claim,
  findings,
}: ClaimProps & Pick<MySiteRefusal, "findings">): ReactNode {
  if (!findings) return null;
  const { dnsFound, fileFound } = words.mySite.prove;
  return (
    <dl className="findings">
      <dt>{dnsFound}</dt>
      <dd>{findingText(findings.dns, claim, words)}</dd>
      <dt>{fileFound}</dt>
      <dd>{findingText(findings.file, claim, words)}</dd>
    </dl>
  );
}

export function DnsRecord({ context, claim }: ClaimProps): ReactNode {
  const { prove } = context.words.mySite;
  return (
    <>
      <p>{fill(prove.dns, claim)}</p>
      <Copyable context={context} name="dns-name" title={prove.name} text={claim.recordName} />
      <Copyable context={context} name="dns-value" title={prove.value} text={claim.proof} />
    </>
  );
}

export function ProofInstructions(props: ClaimProps): ReactNode {
  const { context, claim } = props;
  const { prove } = context.words.mySite;
  const { host, proof } = claim;
  return (
    <>
      <h2>{fill(prove.title, { host })}</h2>
      <p>{prove.either}</p>
      <h3>{prove.dnsTitle}</h3>
      <DnsRecord {...props} />
      <h3>{prove.fileTitle}</h3>
      <p>{fill(prove.file, { host })}</p>
      <Copyable context={context} name="file-url" title={prove.address} text={claim.fileUrl} />
      <Copyable context={context} name="file-text" title={prove.text} text={proof} />
    </>
  );
}

export function CheckForm({ context, claim, form }: ClaimProps & { form: Form }): ReactNode {
  return (
    <KeptForm form={form} action={sitePath(context, claim.site)}>
      <input type="hidden" name="do" value="check" />
      <WaitingLines context={context} form={form} />
      <Button label={context.words.mySite.prove.check} />
    </KeptForm>
  );
}
