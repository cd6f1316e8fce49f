// Use the reference file server with FOLDER/open as the only root: node files.js FOLDER URL|COMMAND...
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [folder, target, ...args] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" }, { capabilities: { roots: {} } });
const asked = new Promise((resolve) =>
  client.setRequestHandler(ListRootsRequestSchema, () => {
    setTimeout(resolve, 1000); // the server does not say when it has applied them
    return { roots: [{ uri: pathToFileURL(`${folder}/open`).href }] };
  }),
);
await client.connect(
  target.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(target))
    : new StdioClientTransport({ command: target, args, stderr: "ignore" }),
);
await asked;
await client.listTools();
const call = (name, path) => client.callTool({ name, arguments: { path: `${folder}/${path}` } });
console.log(
  JSON.stringify({
    server: client.getServerVersion(),
    allowed: await client.callTool({ name: "list_allowed_directories", arguments: {} }),
    denied: (await call("read_text_file", "secret.txt")).isError,
    image: await call("read_media_file", "open/big.png"),
  }),
);
await client.close();
