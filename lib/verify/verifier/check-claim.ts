// The checks that need only the request. All of them come before any fetch.
import { formatDetail } from "../../base/detail.ts";
import { BotsealError } from "../../base/errors.ts";
import { formatTime, isMilliseconds } from "../../base/time.ts";
import { fieldValue } from "../../protocol/http/message.ts";
import { signatureBase } from "../../protocol/signature/base.ts";
import { type Component, detailOfError } from "../../protocol/signature/component.ts";
import { ALGORITHMS } from "../../protocol/signature/cryptography.ts";
import { type Agent, selectAgentMember } from "./agent.ts";
import { addSpecWarnings } from "./spec-warnings.ts";
import { type VerificationContext, isFailure, traceStep } from "./context.ts";
import { requestVariants } from "./request-variants.ts";
import type { VerifyFailure } from "./verdict.ts";

export interface SignatureClaim {
  agent: Agent;
  keyId: string;
  base: string;
  /** The last second in which the signature can be accepted. */
  until: number;
}

const PARAMETER_TYPES = Object.entries({
  created: "number",
  expires: "number",
  keyid: "string",
  nonce: "string",
  alg: "string",
});

export function checkClaim(context: VerificationContext): SignatureClaim | VerifyFailure {
  const { config, request, signature, result, at } = context;
  const { components, list } = signature.coverage;
  result.covered = components.map(coveredName);

  const formFailure =
    traceStep(result, "parameters", checkParameters(context), () => [
      [...signature.parameters.keys()].join(", "),
      requiredParameters(context).join(", "),
    ]) ??
    traceStep(result, "coverage", checkCoverage(context), () => [
      list,
      ["@authority | @target-uri", "signature-agent", ...config.requiredComponents].join(", "),
    ]);
  if (formFailure) return formFailure;

  const agentField = fieldValue(request.fields, "signature-agent");
  const agent = traceStep(result, "agent", findAgent(context, agentField), () => [
    result.claimedAgent ?? agentField ?? "",
    config.agents && [...config.agents].join(", "),
  ]);
  if (isFailure(agent)) return agent;
  addSpecWarnings(context);

  const base = buildBase(context);
  traceStep(result, "base", base, () => [isFailure(base) ? formatDetail(base.detail!) : list]);
  if (isFailure(base)) return base;
  if (result.trace) result.trace.base = base;

  const created = result.created!;
  const end = result.expires ?? created + config.defaultLifetime;
  const hostOrTimeFailure =
    traceStep(result, "host", checkHost(context), () => [result.authority!, config.hostsForTrace]) ??
    traceStep(result, "time", checkTime(context, created, end), () => [
      `${formatTime(created)} – ${formatTime(end)}`,
      formatTime(at),
    ]);
  return hostOrTimeFailure ?? { agent, keyId: result.keyId!, base, until: end + config.clockSkew };
}

/** The component's name with its parameters, which change what is covered. Those of signature-agent are dropped. */
function coveredName({ name, identifier }: Component): string {
  return name === "signature-agent" ? name : name + identifier.slice(name.length + 2);
}

function requiredParameters({ config }: VerificationContext): string[] {
  return config.requireNonce ? ["created", "keyid", "nonce"] : ["created", "keyid"];
}

function checkParameters(context: VerificationContext): VerifyFailure | undefined {
  const {
    signature: { parameters },
    result,
  } = context;
  for (const [name, type] of PARAMETER_TYPES) {
    const value = parameters.get(name);
    const hasRightType = type === "number" ? Number.isInteger(value) : typeof value === type;
    if (value !== undefined && !hasRightType) return { reason: "malformed", detail: name };
  }
  result.keyId = (parameters.get("keyid") as string | undefined) ?? null;
  result.created = (parameters.get("created") as number | undefined) ?? null;
  result.expires = (parameters.get("expires") as number | undefined) ?? null;

  const missing = requiredParameters(context).find((name) => (parameters.get(name) ?? "") === "");
  if (missing) return { reason: "missing-parameter", detail: missing };
  if (result.expires === null) result.warnings.push("no-expires");
  else if (result.expires < result.created!) return { reason: "malformed", detail: "expires < created" };
  const alg = parameters.get("alg") as string | undefined;
  if (alg === undefined || (ALGORITHMS as readonly string[]).includes(alg)) return undefined;
  return { reason: "algorithm-not-allowed", detail: alg };
}

const IN_TARGET_URI = ["@authority", "@scheme", "@path", "@query"];

function checkCoverage({
  config,
  request,
  signature,
  result: { covered },
}: VerificationContext): VerifyFailure | undefined {
  const isUncovered = (name: string): boolean =>
    !covered.includes(name) && !(IN_TARGET_URI.includes(name) && covered.includes("@target-uri"));
  const agentUncovered =
    request.fields.has("signature-agent") && !signature.coverage.components.some(isAgentComponent);
  if (isUncovered("@authority")) return { reason: "insufficient-coverage", detail: "@authority" };
  const missing = agentUncovered ? "signature-agent" : config.requiredComponents.find(isUncovered);
  return missing ? { reason: "insufficient-coverage", detail: missing } : undefined;
}

function isAgentComponent({ name, parameters }: Component): boolean {
  return name === "signature-agent" && !parameters.has("tr");
}

function findAgent(
  { config, signature, result }: VerificationContext,
  field: string | undefined,
): Agent | VerifyFailure {
  const member =
    field &&
    selectAgentMember(field, signature.label, signature.coverage.components.filter(isAgentComponent));
  if (!member) return { reason: "no-agent" };
  result.claimedAgent = member.agent.id;
  result.warnings.push(...member.warnings);
  if (config.agents && !config.agents.has(member.agent.id) && !config.agents.has(member.agent.url))
    return { reason: "directory-refused", detail: "agent-not-listed" };
  return member.agent;
}

function buildBase({ request, signature }: VerificationContext): string | VerifyFailure {
  try {
    return signatureBase(request, signature.coverage, signature.parametersText);
  } catch (error) {
    if (!(error instanceof BotsealError)) throw error;
    const detail = detailOfError(error);
    if (error.code !== "component-absent") return { reason: "malformed", detail };
    // Trailers come after the body, and a request is verified before its body is read.
    const isTrailer = signature.coverage.components.some(
      ({ identifier, parameters }) => identifier === detail && parameters.has("tr"),
    );
    return { reason: isTrailer ? "target-unavailable" : "component-absent", detail };
  }
}

function checkHost({ config, request, result }: VerificationContext): VerifyFailure | undefined {
  const forwardedHost = request.forwardedUntrusted && fieldValue(request.fields, "x-forwarded-host");
  if (forwardedHost && forwardedHost !== request.authority) result.warnings.push("forwarded-host-ignored");
  const authority = result.authority!;
  if (config.isOwnHost(authority, request.scheme)) return undefined;
  const matchesVariant = requestVariants(request, config).length > 0;
  return { reason: matchesVariant ? "target-unavailable" : "wrong-authority", detail: authority };
}

function checkTime(
  { config, at }: VerificationContext,
  created: number,
  end: number,
): VerifyFailure | undefined {
  if (isMilliseconds(created)) return { reason: "not-yet-valid", detail: "time-milliseconds" };
  if (created > at + config.clockSkew) return { reason: "not-yet-valid", detail: formatTime(created) };
  if (at > end + config.clockSkew) return { reason: "expired", detail: formatTime(end) };
  if (end - created <= config.maxLifetime) return undefined;
  return {
    reason: "lifetime-too-long",
    detail: isMilliseconds(end) ? "time-milliseconds" : { kind: "amount", count: end - created, unit: "s" },
  };
}
