// Drives yeeflow-mcp with the official TypeScript client, over stdio and over HTTP.
// In a scratch folder, with yeeflow-mcp on the PATH:
//   npm install @modelcontextprotocol/sdk && cp REPOSITORY/benchmarks/typescript_client.mjs .
//   node typescript_client.mjs REPOSITORY/examples/slab.json
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const spec = JSON.parse(readFileSync(process.argv[2], "utf8"));

async function check(label, transport) {
  const client = new Client({ name: "check", version: "0" });
  await client.connect(transport);
  // This compiles every output schema, and each later answer is checked against its own.
  const { tools } = await client.listTools();
  const call = async (name, args) => {
    const result = await client.callTool({ name, arguments: args });
    assert(!result.isError, result.content[0].text);
    return result;
  };
  assert.equal((await call("run_simulation", { spec })).structuredContent.status, "completed");
  await call("result_summary", {});
  await call("find_material", { name: "Si", wavelength_um: 1.55 });
  await call("self_test", {});
  assert((await call("plot_result", {})).content.some((block) => block.type === "image"));
  assert((await client.callTool({ name: "estimate", arguments: { spek: spec } })).isError);
  const { resources } = await client.listResources();
  for (const { uri } of resources) assert((await client.readResource({ uri })).contents[0].text);
  await client.close();
  console.log(`${label}: ${tools.length} tools and ${resources.length} resources`);
}

await check("stdio", new StdioClientTransport({ command: "yeeflow-mcp", env: process.env }));

const token = randomUUID();
const server = spawn("yeeflow-mcp", ["--transport=streamable-http", "--port=0", "--root=."], {
  env: { ...process.env, YEEFLOW_MCP_TOKEN: token },
});
try {
  const [said] = await once(server.stderr, "data");
  const url = new URL(String(said).match(/http:\S+/)[0]);
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  await check("http", new StreamableHTTPClientTransport(url, { requestInit }));
} finally {
  server.kill();
}
