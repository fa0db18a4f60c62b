import type { ReactNode } from "react";
import { verdictRecord } from "#lib/index";
import { formatDuration } from "#lib/locales/format";
import * as protocol from "#lib/protocol/constants";
import { readFirstRequest } from "#lib/tools/capture/paste";
import { Article } from "../_components/article.tsx";
import { memoizeAsync } from "../_site/memoize-async.ts";
import type { PageProps } from "../_site/pages.ts";
import { services } from "../_site/services.ts";
import { snippet } from "../_site/snippets.ts";

/** An example request from the real signer, with the real verifier's result. */
const workedExample = memoizeAsync(async () => {
  const { tools } = await services();
  const request = await tools.example();
  const { verdict } = await tools.inspectSignature(readFirstRequest(request)!, {});
  return { request, base: verdict.trace?.base, record: JSON.stringify(verdictRecord(verdict), null, 2) };
});

export async function SignaturesGuide({ context }: PageProps): Promise<ReactNode> {
  const { language } = context;
  const facts = {
    ...(await workedExample()),
    tag: protocol.REQUEST_TAG,
    directoryPath: protocol.DIRECTORY_PATH,
    skew: formatDuration(protocol.CLOCK_SKEW_SECONDS, language),
    maxLifetime: formatDuration(protocol.MAX_LIFETIME_SECONDS, language),
    observer: snippet("observe.mjs"),
  };
  return <Article name="signatures" facts={facts} context={context} />;
}
