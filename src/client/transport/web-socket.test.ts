import { expect, it, onTestFinished, vi } from "vitest";
import { dialWebSocket } from "./web-socket.ts";

it("sends nothing on a socket that the server has begun to close", async () => {
  const sockets = [];
  vi.stubGlobal(
    "WebSocket",
    class {
      OPEN = 1;
      readyState = 1;
      send = vi.fn();
      constructor() {
        sockets.push(this);
      }
    },
  );
  onTestFinished(() => void vi.unstubAllGlobals());
  const link = dialWebSocket(new URL("http://localhost/"), { opened() {}, receive() {}, closed() {} });
  await expect.poll(() => sockets.length).toBe(1);

  link.send(Uint8Array.of(1));
  sockets[0].readyState = 2;
  link.send(Uint8Array.of(2));
  expect(sockets[0].send.mock.calls).toEqual([[Uint8Array.of(1)]]);
});
