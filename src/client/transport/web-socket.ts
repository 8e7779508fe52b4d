import { webSocketClass } from "../environment.ts";
import type { Socket, SocketListener } from "../platform.ts";

export function dialWebSocket(url: URL, listener: SocketListener): Socket {
  let socket: WebSocket | undefined;
  let isClosed = false;
  const closed = (): void => {
    if (isClosed) return;
    isClosed = true;
    listener.closed();
  };
  webSocketClass()
    .then((WebSocketClass) => {
      if (isClosed) return;
      socket = new WebSocketClass(url.href.replace(/^http/, "ws"));
      socket.binaryType = "arraybuffer";
      socket.onopen = () => isClosed || listener.opened();
      socket.onmessage = ({ data }) => isClosed || listener.receive(new Uint8Array(data));
      socket.onerror = closed;
      socket.onclose = closed;
    })
    .catch(closed);
  return {
    send: (packet) => {
      // A browser logs an error for each send between the server's close and the `close` event.
      if (socket && socket.readyState === socket.OPEN) socket.send(packet as Uint8Array<ArrayBuffer>);
    },
    close: () => {
      isClosed = true;
      socket?.close();
    },
  };
}
