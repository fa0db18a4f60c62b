// Builds a page's text from the reader's language, English for missing sections, and the operator's sections.
import type { MDXComponents, MDXContent } from "mdx/types";
import {
  Children,
  cloneElement,
  Fragment,
  type FunctionComponent,
  isValidElement,
  type ReactElement,
  type ReactNode,
} from "react";
import { fill } from "#lib/locales/format";
import { languageName, nearestLanguage, bestAvailableLanguage } from "#lib/locales/language";
import { sectionName } from "#lib/locales/text-names";
import type { CodeProps } from "../_components/code.tsx";
import { If, Section, type SectionProps } from "../_components/section.tsx";
import { OPERATOR_SECTIONS, getText, isOutdated, type TextName } from "./content.ts";
import { linkComponents } from "./links.tsx";
import type { PageContext } from "./pages.ts";
import { withSingleStops } from "./stops.ts";

type TextProps = Record<string, unknown> & { components: MDXComponents };
type ParentElement = ReactElement<{ children?: ReactNode }>;

export function composeText(name: TextName, context: PageContext, facts: TextProps): ReactNode[] {
  const links = linkComponents(context, name === "verify" ? name : `guide/${name}`, facts);
  const props = { ...facts, hasTools: context.hasTools, components: { ...facts.components, ...links } };
  const blocks = translatedBlocks(name, context, props);
  if (name !== "verify") return blocks;
  const usedAnchors = new Set(blocks.map((block) => findSection(block)?.props.id));
  const operatorSections = OPERATOR_SECTIONS.map(([file, versions]) =>
    operatorSection(anchorFor(file, usedAnchors), versions, context, props),
  );
  return [...blocks, ...operatorSections];
}

/** The English text decides which sections there are, and their order. */
function translatedBlocks(name: TextName, context: PageContext, props: TextProps): ReactNode[] {
  const english = topLevelBlocks(getText("en", name)!, props);
  if (context.language === "en") return english;
  const Translated = getText(context.language, name);
  const translated = Translated ? topLevelBlocks(Translated, props) : [];
  const languageProps = { lang: "en", notice: otherLanguageNotice("en", context) };

  const endsIntro = (block: ReactNode): boolean =>
    findSection(block) !== undefined || (isValidElement(block) && block.type === props.components.Contents);
  const introOf = (blocks: ReactNode[]): ReactNode[] => blocks.slice(0, findIndexOrEnd(blocks, endsIntro));
  const isCurrent = (id?: string): boolean => !isOutdated(context.language, sectionName(`${name}.mdx`, id));
  const intro =
    Translated && isCurrent()
      ? introOf(translated)
      : [
          <p key="notice" className="small">
            {languageProps.notice}
          </p>,
          <div key="opening" lang="en" dir="ltr">
            {introOf(english)}
          </div>,
        ];

  const rest = english.slice(findIndexOrEnd(english, endsIntro)).map((block) => {
    const id = findSection(block)?.props.id;
    if (id === undefined) return block;
    const own = translated.find((each) => findSection(each)?.props.id === id);
    return own && isCurrent(id) ? own : withSectionProps(block, languageProps);
  });
  return [...intro, ...rest];
}

function findIndexOrEnd(blocks: ReactNode[], test: (block: ReactNode) => boolean): number {
  return blocks.some(test) ? blocks.findIndex(test) : blocks.length;
}

function topLevelBlocks(Text: MDXContent, props: TextProps): ReactNode[] {
  const body = Text(props) as ParentElement;
  return withSingleStops(body.type === Fragment ? body.props.children : body);
}

/** The block itself if it is a Section, or else the Section inside an If. */
function findSection(block: ReactNode): ReactElement<SectionProps> | undefined {
  if (!isValidElement<SectionProps>(block)) return undefined;
  if (block.type === Section) return block;
  return block.type === If
    ? Children.toArray(block.props.children).map(findSection).find(Boolean)
    : undefined;
}

/** The sections among these blocks whose conditions hold. */
export function visibleSections(blocks: ReactNode[]): SectionProps[] {
  const isHidden = (block: ReactNode): boolean =>
    isValidElement<{ when: unknown }>(block) && block.type === If && !block.props.when;
  return blocks.filter((block) => !isHidden(block)).flatMap((block) => findSection(block)?.props ?? []);
}

function withSectionProps(block: ReactNode, props: Partial<SectionProps>): ReactNode {
  const section = cloneElement(findSection(block)!, props);
  return (block as ParentElement).type === If ? cloneElement(block as ParentElement, {}, section) : section;
}

/** The file's name without its ordering number. It gets a prefix if the anchor is already in use. */
function anchorFor(file: string, usedAnchors: Set<string | undefined>): string {
  let anchor = file
    .toLowerCase()
    .replace(/^\d+[-_. ]+(?=.)/, "")
    .replace(/[^\p{L}\p{N}]+/gu, "-");
  while (usedAnchors.has(anchor) || anchor === "main") anchor = `own-${anchor}`;
  usedAnchors.add(anchor);
  return anchor;
}

function operatorSection(
  id: string,
  versions: Map<string, MDXContent>,
  context: PageContext,
  props: TextProps,
): ReactNode {
  const { languages } = context.identity.site;
  const shown = bestAvailableLanguage(context.language, [...versions.keys()], languages)!;
  const components: MDXComponents = {
    ...props.components,
    h1: "h3",
    h2: "h3",
    pre: ({ children }: { children: ReactElement<{ className?: string; children: string }> }) => {
      const Code = props.components.Code as FunctionComponent<CodeProps>;
      const language = children.props.className?.replace("language-", "") ?? "text";
      return <Code name={id} title={language} language={language} text={children.props.children.trimEnd()} />;
    },
  };
  const [heading, ...body] = topLevelBlocks(versions.get(shown)!, { ...props, components });
  const notice = otherLanguageNotice(shown, context);
  const languageProps = notice ? { lang: shown, notice } : {};
  return (
    <Section id={id} title={(heading as ParentElement).props.children} {...languageProps}>
      {body}
    </Section>
  );
}

/** Undefined when the text is in the page's language, perhaps under another tag: zh-CN for zh-Hans. */
export function otherLanguageNotice(
  shown: string,
  { language, words, identity }: PageContext,
): string | undefined {
  if (nearestLanguage(shown, identity.site.languages) === language) return undefined;
  return fill(words.site.otherLanguage, {
    shown: languageName(shown, language),
    language: languageName(language),
  });
}
