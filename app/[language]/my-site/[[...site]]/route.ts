import { serveTool } from "../../../_tools/serve.ts";

export const dynamic = "force-dynamic";
export const GET = serveTool("my-site");
export const POST = GET;
