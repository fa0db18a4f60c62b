import type { ReactNode } from "react";
import { addressListUrl } from "#lib/bot/file/card";
import { ADDRESS_LIST_MEDIA_TYPE } from "#lib/protocol/constants";
import { Article } from "../_components/article.tsx";
import { markdownPath, type PageProps } from "../_site/pages.ts";
import { verifyFacts } from "../_site/verify-facts.ts";

export function VerifyPage({ context }: PageProps): ReactNode {
  const ranges = addressListUrl(context.identity);
  return (
    <>
      <link rel="alternate" type="text/markdown" href={markdownPath(context)} />
      {ranges && <link rel="client-ranges" type={ADDRESS_LIST_MEDIA_TYPE} href={ranges} />}
      <Article name="verify" facts={verifyFacts(context)} context={context} />
    </>
  );
}
