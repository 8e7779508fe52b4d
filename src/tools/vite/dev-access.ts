import type { IncomingMessage } from "node:http";
import type { ViteDevServer } from "vite";
import { isAdminRequest } from "../../adapters/node/admin/admin-routes.ts";
import { REJECTION_EVENT } from "./banner.ts";
import type { DevToken } from "./dev-token.ts";

const LOOPBACK_HOST = /^(?:(?:[\w.-]+\.)?localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/;
const LOOPBACK_ADDRESS = /^(?:(?:::ffff:)?127\.0\.0\.1|::1)$/;
const PROXY_HEADER = /^(?:forwarded|via|x-forwarded-.*|x-real-ip)$/;
const BARE_REJECTION = "An edit was rejected. The dev server's terminal and the devtools say why.";

/** Leaves others only the game to play. It must come before the routes that it guards. */
export function restrictAccess(vite: ViteDevServer, token: DevToken): void {
  vite.middlewares.use((request, response, next) => {
    if (isAdminRequest(request)) token.guard(request, response, next);
    else if (/\/__open-in-editor/i.test(request.url ?? "") && !isFromThisMachine(request))
      response.writeHead(403).end();
    else next();
  });
  // A rejection may quote the game's state. Vite sends each message to every page, and has no filter of its own.
  vite.ws.on("connection", (socket, request) => {
    if (isFromThisMachine(request)) return;
    const send = socket.send.bind(socket);
    socket.send = (message: string) => send(withoutReason(message));
  });
}

function withoutReason(message: string): string {
  if (!message.includes(REJECTION_EVENT)) return message;
  const payload = JSON.parse(message);
  const isRejection = payload.event === REJECTION_EVENT && payload.data?.text;
  return isRejection ? JSON.stringify({ ...payload, data: { text: BARE_REJECTION } }) : message;
}

/** A tunnel that adds no header passes too, so nothing that reads a room or a file may rest on this. */
function isFromThisMachine({ headers, socket }: IncomingMessage): boolean {
  return (
    LOOPBACK_ADDRESS.test(socket.remoteAddress ?? "") &&
    LOOPBACK_HOST.test(headers.host ?? "") &&
    !Object.keys(headers).some((name) => PROXY_HEADER.test(name))
  );
}
