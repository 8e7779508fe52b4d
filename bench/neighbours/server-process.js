// A server with its defaults, on the folder that it is given.
import { createServer } from "../../dist/tools/server/index.js";

const server = await createServer({
  games: { game: new URL("./room.js", import.meta.url) },
  data: process.argv[2],
  options: (asked) => asked,
  graceMs: 60_000,
  webTransport: false,
});
process.on("disconnect", () => process.exit());
process.send(await server.listen({ port: 0 }));
