export const inspector = {
  ours: "Signed by us, {token}, for {host} at {time}.",
  anotherBot: "Signed by another bot, {agent}, for {host} at {time}.",
  example: "This is an example. Its signature is sound, but comes from a throwaway key, not from {token}.",
  mismatch: "Does not match. {why}",
  cannotTell: "We cannot tell. {why}",
  cannotTellWhether: "We cannot tell whether this is {name}. {why}",
  compareWithLog:
    "The signature was valid from {from} until {until}, give or take {leeway} seconds. If your log shows the request outside that window, or the host is not yours, somebody has reused the signature.",
  arrivedInTime:
    "It arrived while the signature was valid: from {from} until {until}, give or take {leeway} seconds. Check that the host is yours.",
  arrivedOutOfTime:
    "The signature claims to be valid from {from} until {until}, and the request arrived over {leeway} seconds outside that window. Either somebody has reused the signature, or the arrival time is wrong.",
  noZone: "The arrival time has no time zone.",
  addZone:
    "Read as UTC, it is outside the signature's window, from {from} until {until}. If it is a local time, add its zone, such as +01:00.",
  uncovered: "The signature does not cover {parts}. What it does not cover could have been changed.",
  nameUnproved: "Its User-Agent says {name}, but the signature is not that crawler's.",
  nameByAddress: "Its User-Agent and its address are those of {name}.",
  retiredKey: "This key of ours is retired. It was in use from {from} until {until}.",
  neverOurKey: "The request uses our name, with a key that was never ours.",
  revokedKey: "The request names a key that has been revoked, and proves nothing.",
  revokedSince:
    "We revoked this key at {time}. A request from before then may well have been ours, but whoever has the key can sign with any date, so we do not vouch for it.",
  keyOutOfUse: "The request names a key of ours that was not in use at that time.",
  browser: "A browser, going by its User-Agent. It names neither {token} nor any other bot.",
  mayPoseAsBrowser: "Such a visitor is usually a person, but a scraper or an AI agent can pose as a browser.",
  mismatchCauses:
    "Either the request is forged, or it was changed on the way: by a proxy, or in copying and pasting.",
  copyExactly:
    "One character that a proxy changed, or that was lost in copying, is enough for this. Compare the paste with what your server received.",
  provesNothing: "Such a signature shows nothing about who sent the request.",
  checkTyped:
    "First check what you typed: {parts}. It must be exactly what the bot sent, with any “www.”, port and query.",
  addressFits:
    "The address does belong to {name}, so this may be a true request whose signature cannot prove it.",
  missing: "The signature covers {parts}, which the paste lacks.",
  onlyClaimed:
    "The request claims to be signed by {agent}. Without the key, that is neither proved nor disproved.",
  needsWholeRequest:
    "This does not make it a forgery. A check needs the request as it was sent, with every header that the signature covers.",
  signatureUnchecked: "Its signature could not be checked. {why}",
  logOmitsSignature:
    "This log format leaves signatures out, so the line cannot show whether the request was signed.",
  unsigned:
    "What you pasted has no Web Bot Auth signature. If no header was left out, the request was not signed.",
  namesNobody: "Its User-Agent names neither {token} nor another crawler that we can check.",
  nothingToCheck: "There is neither a signature nor a User-Agent to check.",
  addressOnly: "This rests on the address alone, so it holds if that is the address that connected to you.",
  impostorAdvice:
    "Anybody can write {name} in a User-Agent, and robots.txt will not stop them. If this address is not a proxy of your own, block it in your firewall.",
  anybodyCanClaim: "The name in a User-Agent proves nothing, because anybody can send it.",
  onlySignatureTells: "It publishes no addresses, so only a signature can show that.",
  giveAddress: "We need the client's address for that.",
  giveClientAddress: "The address seems to be a proxy's or a CDN's, and we need the client's own.",
  notOurAddress: "The address is not one of ours.",
  selfHosted:
    "Our customers run {surface} themselves, from their own addresses and with no signature. It also calls itself {name}, and nothing tells it from an impostor.",
  earlierName: "{name} is an earlier name of our bot, {token}.",
  notGiven: "not given",
  asTyped: "{value} (as you typed it)",
  corrected: "We read the field “{field}” as {value}, which is how a request would have it.",
  overruled: "The paste has its own values, so these fields were not used: {fields}.",
  fieldsForOne:
    "A time, address or path in the form can describe only one request, so it was not used. Each answer asks for what it lacks.",
  summary: {
    one: "The paste holds {count} request.",
    other: "The paste holds {count} requests, and each has its own answer.",
  },
  someBrowsers: {
    one: "Of these {count} requests, {browsers} is from a browser, going by its User-Agent.",
    other: "Of these {count} requests, {browsers} are from browsers, going by their User-Agents.",
  },
  othersFailed: "Of the rest, {failed} failed the check.",
  allBrowsers: "These {count} requests are all from browsers, going by their User-Agents. None names a bot.",
  counted: "{count} (no. {numbers})",
  requestTitle: "Request {number}, at line {line}",
  skipped: {
    one: "Line {lines} holds no request that we can read, and was left out.",
    other: "{count} lines hold no request that we can read, and were left out: {lines}.",
  },
  answers: {
    ours: "Ours",
    "another-bot": "Another bot's",
    example: "An example",
    mismatch: "Failed the check",
    browser: "Browsers",
    "cannot-tell": "Cannot tell",
  },
  parts: {
    host: "the host",
    method: "the method",
    path: "the path",
    query: "the query",
    body: "the body",
    userAgent: "the User-Agent",
  },
  next: {
    block: "Block the bot or slow it down, if you want to",
    allow: "Your server refused it: see how to let it in",
    log: "Log the signature, and paste a line of that log",
    signature: "Check signatures on your own server",
    addresses: "See the addresses that we crawl from",
    record: "Prove that the site is yours, and look the line up in our record",
    robots: "Write a robots.txt rule for it, if you want one",
    doctor: "Check that bot's key directory",
    signatures: "Read how a signature is verified",
    crawlers: "Read how to tell a real crawler from an impostor",
  },
} as const;

export const inspectorForm = {
  request: {
    label: "Log lines or requests",
    hint: "Lines of an access log, as grep, docker or kubectl print them. Raw requests, header lines, curl -v output, “Copy as cURL” and JSON work too.",
  },
  optional: "The rest is optional, and counts only where the paste lacks it.",
  fields: {
    at: {
      label: "Arrival time",
      hint: "As in your log, with its time zone. Without one, it is taken as UTC.",
    },
    ip: {
      label: "Client address",
      hint: "Behind a proxy or a CDN, the address that it reports for the client.",
    },
    host: {
      label: "Host",
      hint: "Such as www.shop.example.",
    },
    method: {
      label: "Method",
      hint: "Such as GET.",
    },
    path: {
      label: "Path",
      hint: "With its query, exactly as sent, such as /page?id=2.",
    },
  },
  submit: "Check it",
  example: "Show an example",
  privacy:
    "What you paste stays in this browser tab. Our server reads it to answer, and never stores or logs it. Even so, leave out cookies and Authorization headers.",
  unreadable: {
    at: "We cannot read that arrival time. Write it like 2027-01-31T12:00:00Z.",
    ip: "That is not an IPv4 or IPv6 address.",
    host: "We cannot read that host. Write it like www.shop.example.",
    method: "We cannot read that method. Write one word, such as GET.",
    path: "A path has no spaces. Write it as it was sent, like /my%20page?id=2.",
  },
  problems: {
    "too-large":
      "The inspector takes up to {kibibytes} KiB and {lines} lines at a time. Paste fewer lines, or a request's headers alone.",
    "too-many-requests":
      "The inspector takes up to {most} requests at a time. Paste fewer, or give the whole log to the command botseal logs.",
    unreadable:
      "We found no request in that. Paste whole log lines that have the User-Agent, in the combined format or as JSON, or else headers, one to a line.",
  },
} as const;
