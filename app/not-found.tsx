import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Frame } from "./_components/frame.tsx";
import { NotFoundMessage } from "./_components/not-found.tsx";
import { pageContext } from "./_site/pages.ts";

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await pageContext()).words.site.notFound.title };
}

export default async function NotFound(): Promise<ReactNode> {
  const context = await pageContext();
  return (
    <Frame context={context}>
      <NotFoundMessage context={context} />
    </Frame>
  );
}
