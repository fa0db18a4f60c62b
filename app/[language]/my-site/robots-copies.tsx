import type { ReactNode } from "react";
import type { OwnedRobotsCopies } from "#lib/my-site/server/queries";
import { fill, formatDuration } from "#lib/locales/format";
import { ROBOTS_CACHE_SECONDS, ROBOTS_PATH } from "#lib/protocol/constants";
import { robotsFromResponse } from "#lib/protocol/robots/decide";
import { fetchedFile, shownText } from "#lib/tools/blocking/existing-file";
import { formatUtcTime } from "#lib/my-site/report";
import { Section } from "../../_components/section.tsx";
import type { PageContext } from "../../_site/pages.ts";
import { Button, ChangeForm, type ClaimProps, Copyable } from "./parts.tsx";

const MAX_SHOWN_CHARACTERS = 20_000;

export function RobotsCopies({ copies, total, ...props }: ClaimProps & OwnedRobotsCopies): ReactNode {
  const { context } = props;
  const { robots } = context.words.mySite;
  return (
    <Section id="robots" title={robots.title}>
      {total === 0 && <p>{robots.none}</p>}
      {total > copies.length && <p>{fill(robots.more, { shown: copies.length, total })}</p>}
      {copies.map((copy) => (
        <details key={copy.origin} open={total === 1}>
          <summary>{copy.origin + ROBOTS_PATH}</summary>
          <p>{fill(robots.read, { time: formatUtcTime(copy.time), status: copy.status })}</p>
          <RobotsContent context={context} copy={copy} />
        </details>
      ))}
      {total > 0 && (
        <ChangeForm {...props}>
          <p>{fill(robots.dropHint, { duration: formatDuration(ROBOTS_CACHE_SECONDS, context.language) })}</p>
          <Button quiet action="drop-robots" label={robots.drop} />
        </ChangeForm>
      )}
    </Section>
  );
}

function RobotsContent({
  context,
  copy,
}: {
  context: PageContext;
  copy: OwnedRobotsCopies["copies"][number];
}): ReactNode {
  const { robots } = context.words.mySite;
  if (robotsFromResponse(copy.status, copy.body, context.identity).doubt === "unavailable")
    return <p>{robots.unavailable}</p>;
  if (copy.body.length === 0) return <p>{robots.absent}</p>;
  // Show only what reads as a robots.txt. An owner could redirect the file to another site's page, which the
  // bot would fetch with its signature.
  let text: string;
  try {
    text = shownText(fetchedFile(copy));
  } catch {
    return <p>{robots.notShown}</p>;
  }
  return (
    <>
      <Copyable
        context={context}
        name="robots-copy"
        title="robots.txt"
        text={text.slice(0, MAX_SHOWN_CHARACTERS)}
      />
      {text.length > MAX_SHOWN_CHARACTERS && <p className="small">{robots.cut}</p>}
    </>
  );
}
