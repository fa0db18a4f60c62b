import { serveTool } from "../../_tools/serve.ts";

export const dynamic = "force-dynamic";
export const GET = serveTool("doctor");
export const POST = GET;
