// Use a server through an official TypeScript client: node client.js v1|v2 URL, or COMMAND ARGS...
const [generation, target, ...args] = process.argv.slice(2);
const modules = {
  v1: ["index.js", "stdio.js", "streamableHttp.js"].map((name) => `sdk/client/${name}`),
  v2: ["client", "client/stdio"],
}[generation];
const loaded = await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)));
const { Client, StdioClientTransport, StreamableHTTPClientTransport } = Object.assign({}, ...loaded);

const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } });
await client.connect(
  target.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(target))
    : new StdioClientTransport({ command: target, args, stderr: "ignore" }),
);
const price = (item) => client.callTool({ name: "get_price", arguments: { item } });
console.log(
  JSON.stringify({
    version: client.getNegotiatedProtocolVersion?.(),
    tools: (await client.listTools()).tools.map((tool) => tool.name),
    good: await price("tea"),
    bad: await price("tee"),
  }),
);
await client.close();
