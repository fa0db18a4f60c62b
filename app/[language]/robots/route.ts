import { serveTool } from "../../_tools/serve.ts";

export const dynamic = "force-dynamic";
export const GET = serveTool("robots");
export const POST = GET;
