import { Socket, type SocketConstructorOpts } from "node:net";

/** What Node's own passing of sockets rests on. */
interface SocketInternals {
  _handle: { readonly fd: number } | null;
}

export interface DirectSocket {
  readonly socket: Socket;
  /** Its descriptor, which is good for as long as it is writable. Negative on Windows. */
  readonly fd: number;
}

/**
 * Moves a socket that has just come from another process into one that reads into `buffer`, and emits no data.
 * Otherwise Node allocates 64 kB for each read. Only a new socket can be given that option.
 */
export function openDirectly(
  received: Socket,
  buffer: Uint8Array,
  onRead: (byteCount: number) => void,
): DirectSocket | undefined {
  const internals = received as unknown as SocketInternals;
  const handle = internals._handle;
  if (!handle || received.bytesRead > 0 || received.readableEnded) return undefined;
  internals._handle = null;
  const socket = new Socket({ handle, onread: { buffer, callback: onRead } } as SocketConstructorOpts);
  return { socket, fd: handle.fd };
}
