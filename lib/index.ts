/**
 * Everything that runs on Node: the bot and its keys, the verifier, the identifier, the gate, the audit and the doctor.
 *
 * @module botseal
 */
export * from "./adapters/node/bot/index.ts";
export * from "./common.ts";
export type { CrawlerEntry } from "./verify/crawlers/catalogue.ts";
export type { Category } from "./verify/crawlers/categories.ts";
export type {
  Cause,
  Conclusion,
  Evidence,
  GenuineIdentification,
  Identification,
  IdentificationFacts,
  ImpostorIdentification,
  UnknownIdentification,
} from "./verify/crawlers/identification.ts";
export type { Identifier, Visit } from "./verify/crawlers/identifier.ts";
export type { Registry } from "./verify/crawlers/registry.ts";
export type { GateDecision, GateRecord } from "./verify/gate/decide.ts";
export type { Action, Policy, PolicyRule } from "./verify/gate/policy.ts";
export {
  createGate,
  type Gate,
  type GateOptions,
  type Screening,
} from "./adapters/node/verify/create-gate.ts";
export {
  createIdentifier,
  type IdentifierOptions,
  identify,
} from "./adapters/node/verify/create-identifier.ts";
export type { NetworkSettings } from "./adapters/node/verify/network-settings.ts";
export { auditLogs, type AuditOptions } from "./adapters/node/verify/audit-logs.ts";
export type { LogSource, LogStream, NamedLog } from "./adapters/node/verify/log-source.ts";
export type {
  Answers,
  Audit,
  AuditWarning,
  BoundedFigure,
  Counts,
  CrawlerAnswers,
  CrawlerTotals,
  DisguisedBot,
  Fleet,
  FleetSign,
  HeavyHitter,
  Impostor,
  LatestAnswers,
  RecentAnswers,
  ListSizes,
  OwnSource,
  OwnTraffic,
  PathCount,
  PathGroup,
  ProxyTotals,
  Suspect,
  Totals,
  Traffic,
  Unnamed,
  UnnamedGroup,
  UserAgentGroup,
} from "./tools/audit/types.ts";
export { checkDirectory, type DoctorOptions } from "./adapters/node/verify/check-directory.ts";
export type { Diagnosis } from "./tools/doctor/doctor.ts";
export type { Finding, FindingCode, Level, Profile } from "./tools/doctor/findings.ts";
export type { RegistrationField } from "./tools/doctor/own-bot.ts";
export { createVerifier, type VerifierOptions } from "./adapters/node/verify/create-verifier.ts";
