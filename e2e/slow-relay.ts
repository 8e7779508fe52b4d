import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

const LOOPBACK = "127.0.0.1";

interface Delay {
  /** Each way. */
  latencyMs: number;
  /** Each chunk's latency varies by up to this much, up or down. Order is kept. */
  jitterMs: number;
}

/** Stands in front of a port on this machine, and delays all TCP traffic to and from it. */
export async function startSlowRelay(port: number, delay: Delay) {
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true, allowHalfOpen: true }, (near) => {
    const far = connect({ host: LOOPBACK, port, noDelay: true, allowHalfOpen: true });
    for (const socket of [near, far]) sockets.add(socket.on("close", () => sockets.delete(socket)));
    carry(near, far, delay);
    carry(far, near, delay);
  });
  await once(server.listen(0, LOOPBACK), "listening");
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`,
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), "close");
    },
  };
}

function carry(from: Socket, to: Socket, { latencyMs, jitterMs }: Delay) {
  let earlier = Promise.resolve();
  const later = (deliver: () => void) => {
    const due = new Promise((resolve) => setTimeout(resolve, latencyMs + (2 * Math.random() - 1) * jitterMs));
    earlier = Promise.all([earlier, due]).then(deliver);
  };
  from.on("data", (chunk) => later(() => to.write(chunk)));
  from.on("end", () => later(() => to.end()));
  from.on("error", () => later(() => to.destroy()));
}
