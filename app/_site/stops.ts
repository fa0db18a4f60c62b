import { Children, cloneElement, isValidElement, type ReactNode } from "react";
import { stopAfter } from "#lib/locales/format";

type Parent = { children?: ReactNode };

/** Drops a sentence's stop after a value that has its own, as "Acme Inc." does. */
export function withSingleStops(nodes: ReactNode): ReactNode[] {
  return Children.toArray(nodes).map((node, index, siblings) => {
    if (typeof node === "string")
      return node.replace(/^(\.(?=\s|$)|。)/, (stop) => stopAfter(lastText(siblings[index - 1]), stop));
    const hasProse = isValidElement<Parent>(node) && typeof node.props.children === "object";
    return hasProse ? cloneElement(node, {}, ...withSingleStops(node.props.children)) : node;
  });
}

function lastText(node: ReactNode): string {
  if (!isValidElement<Parent>(node)) return typeof node === "string" ? node : "";
  // A stop inside code is part of the code.
  return node.type === "code" ? "" : lastText(Children.toArray(node.props.children).at(-1));
}
