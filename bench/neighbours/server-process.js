// A server with its defaults, on the folder that it is given.
import { monitorEventLoopDelay } from "node:perf_hooks";
import { createServer } from "../../dist/tools/server/index.js";

const server = await createServer({
  games: { game: new URL("./room.js", import.meta.url) },
  data: process.argv[2],
  options: (asked) => asked,
  graceMs: 60_000,
  webTransport: false,
});
const delays = monitorEventLoopDelay({ resolution: 1 });
delays.enable();
// Answers with the main process's longest stall since it was last asked.
process.on("message", () => {
  process.send(delays.max / 1e6);
  delays.reset();
});
process.on("disconnect", () => process.exit());
process.send(await server.listen({ port: 0 }));
