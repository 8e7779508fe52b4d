/*
 * The thread in which rwebtransport runs. It only moves bytes. In tests Node runs this source as it is, so it
 * and its imports keep to the TypeScript that Node can strip.
 */
import { isIPv6 } from "node:net";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { WebTransportServer } from "rwebtransport";
import { importNodeLibrary } from "../../../client/transport/web-transport-class.ts";
import { drain, WebTransportSession } from "../../../client/transport/web-transport-session.ts";
import { TokenBucket } from "../../../core/protocol/token-bucket.ts";
import type { CertificateFiles } from "../../../runtime/transport-options.ts";
import { pinOf, withSelfSigned } from "./certificate.ts";
import { batchTo, type Command, type Report, type WorkerSetup } from "./mail.ts";

type Library = typeof import("rwebtransport");

/** The main thread's link goes on over its WebSocket, or has lingered for as long already. */
const STOP_MS = 1000;

async function listen(
  library: Library,
  setup: WorkerSetup,
  files: CertificateFiles,
): Promise<WebTransportServer> {
  const host = isIPv6(setup.host) ? `[${setup.host}]` : setup.host;
  const [port, ...others] = setup.ports;
  const server = new library.WebTransportServer({ host, port, cert: files.cert, key: files.key });
  try {
    await server.ready;
    return server;
  } catch (cause) {
    if (others.length > 0) return listen(library, { ...setup, ports: others }, files);
    throw new Error(`on UDP port ${port}, ${(cause as Error).message}`);
  }
}

function carry(
  session: WebTransport,
  id: number,
  setup: WorkerSetup,
  report: (report: Report) => void,
): WebTransportSession {
  const allowance = new TokenBucket(setup.arrivalsPerSecond, setup.arrivalsPerSecond * 4, performance.now());
  const pass = (kind: "datagram" | "chunk") => (bytes: Uint8Array) =>
    allowance.take(1, performance.now()) ? report([kind, id, bytes]) : wrapped.abort();
  const wrapped = new WebTransportSession(session, {
    datagram: pass("datagram"),
    chunk: pass("chunk"),
    closed: () => report(["closed", id]),
  });
  // The library buffers every stream that a peer opens, read or not.
  void drain(session.incomingUnidirectionalStreams, wrapped.abort);
  void drain(session.incomingBidirectionalStreams, (stream) =>
    wrapped.hasStream ? wrapped.abort() : wrapped.adoptStream(stream),
  );
  return wrapped;
}

async function serve(port: MessagePort, setup: WorkerSetup): Promise<void> {
  const library = await importNodeLibrary<Library>();
  const report = batchTo<Report>(port, setImmediate);
  const start = async (files: CertificateFiles): Promise<WebTransportServer> => {
    const hash = pinOf(files);
    const server = await listen(library, setup, files);
    report(["listening", server.port, hash]);
    return server;
  };
  const server = await (setup.certificate ? start(setup.certificate) : withSelfSigned(start));
  // When a peer vanishes, the library rejects a promise of its own that nothing can catch.
  process.on("unhandledRejection", (reason) => {
    if (!(reason instanceof library.WebTransportError)) throw reason;
  });

  const wrappeds = new Map<number, WebTransportSession>();
  let isStopping = false;
  const stopIfIdle = (): void => void (isStopping && wrappeds.size === 0 && server.close());
  port.on("message", (commands: Command[]) => {
    for (const command of commands) {
      if (command[0] === "stop") {
        isStopping = true;
        for (const wrapped of wrappeds.values()) if (!wrapped.hasStream) wrapped.abort();
        if (![...wrappeds.values()].some((wrapped) => wrapped.hasStream)) server.close();
        setTimeout(() => server.close(), STOP_MS).unref();
        continue;
      }
      const [kind, id, bytes] = command;
      const wrapped = wrappeds.get(id);
      if (kind === "close") wrapped?.close();
      else if (kind === "datagram") wrapped?.sendDatagram(bytes);
      else void wrapped?.write(bytes).then(() => report(["written", id, bytes.length]));
    }
  });
  let nextId = 0;
  await drain(server.incomingSessions, (session) => {
    const id = nextId++;
    report(["opened", id, session.path.slice(1)]);
    wrappeds.set(id, carry(session as unknown as WebTransport, id, setup, report));
    const forget = (): void => {
      wrappeds.delete(id);
      stopIfIdle();
    };
    session.closed.then(forget, forget);
  });
  await server.closed;
  // Ends this thread only. The library's handle would keep it alive until it is collected.
  process.exit();
}

if (parentPort) await serve(parentPort, workerData);
