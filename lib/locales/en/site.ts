export const site = {
  skip: "Skip to the content",
  menu: "Pages",
  languages: "Languages",
  contents: "On this page",
  copy: {
    copy: "Copy",
    copied: "Copied",
    selected: "Selected: copy it yourself",
  },
  otherLanguage: "This text is shown in {shown}, because there is no version in {language}.",
  footer: {
    directory: "Key directory",
    card: "Agent card",
    markdown: "This page as Markdown",
    translation: "This translation is model-made.",
  },
  notFound: {
    title: "There is no such page",
    link: "Read how to verify or block {token}",
  },
  pages: {
    verify: {
      label: "The bot",
      title: "How to verify or block it",
      description:
        "Who runs this bot, why it visits, how to block it, and how to check that a request is really its own.",
    },
    "my-site": {
      label: "My site",
      title: "See and control what the bot does on your site",
      description:
        "Prove that a site is yours, with no account and no email. Then see what was fetched, slow the bot down, or shut it out.",
    },
    inspect: {
      label: "Inspector",
      title: "Who sent these requests?",
      description:
        "Paste lines of your access log, or a whole request. For each one we say what can be proved, whether it is ours or another bot's.",
    },
    robots: {
      label: "robots.txt",
      title: "Check and change your robots.txt",
      description:
        "See what your file does today, say what you want, and get the whole file back. The answers come from the same code that our crawler uses.",
    },
    doctor: {
      label: "Directory check",
      title: "Will verifiers accept this key directory?",
      description:
        "Name any bot's origin. We fetch its key directory and check it against the IETF draft, and Cloudflare's and Google's rules.",
    },
    "guide/signatures": {
      label: "Signatures",
      title: "How to verify a signed request",
      description: "Each step of verifying a Web Bot Auth signature, and what to do with the result.",
    },
    "guide/crawlers": {
      label: "Crawlers",
      title: "How to tell a real crawler from an impostor",
      description:
        "Four ways to check a crawler's claim: what each proves, how each fails, and how to combine them.",
    },
  },
  catalogue: {
    headings: ["Crawler", "Reverse DNS", "Address list", "Signature"],
    yes: "Yes",
  },
  badOrigin: "That is not a site's address. Write it like https://example.com.",
  busy: "This site has made too many fetches for visitors just now. Try again in a minute.",
} as const;
