import { createContext, type ReactElement, useContext, useRef } from "react";
import type { FramePlayer } from "../api.ts";
import { ask, useLoaded } from "./server.ts";

/** Who the page's own frames are to the server. */
export interface FramePlayers {
  /** Those that are in a room now, in the frames' order. */
  readonly linked: readonly FramePlayer[];
  /** Their frames' titles by id, kept after they have left, as the past still names them. */
  readonly names: ReadonlyMap<string, string>;
}

const NOBODY: FramePlayers = { linked: [], names: new Map() };

export const FramePlayersContext = createContext(NOBODY);

export function useFramePlayers(isDevelopment: boolean): FramePlayers {
  const names = useRef(NOBODY.names);
  const load = async (): Promise<FramePlayers> => {
    if (!isDevelopment) return NOBODY;
    const frames = [...document.querySelectorAll("iframe")];
    const secrets = frames.flatMap((frame) => secretsOf(frame).map((secret) => [secret, frame.title]));
    const linked = await ask<FramePlayer[]>("players", {}, { secrets });
    names.current = new Map([...names.current, ...linked.map(({ id, name }) => [id, name] as const)]);
    return { linked, names: names.current };
  };
  return useLoaded(load, String(isDevelopment), isDevelopment ? 300 : undefined).value ?? NOBODY;
}

/** What a frame's clients hold, as src/client/identity.ts notes it in the storage that this tab shares with its frames. */
function secretsOf({ name, contentDocument }: HTMLIFrameElement): string[] {
  const page = contentDocument?.defaultView?.performance.timeOrigin;
  return Object.entries(sessionStorage).flatMap(([key, json]) => {
    const kept = new RegExp(`^tickwork .* ${name} \\d+$`, "s").test(key) && JSON.parse(json);
    return page && kept?.holder === page ? kept.secret : [];
  });
}

export function usePlayerNames(): FramePlayers["names"] {
  return useContext(FramePlayersContext).names;
}

/** A player as every panel shows it: its frame's title, if it has one, and its id. */
export function PlayerName({ id }: { readonly id: string }): ReactElement {
  const name = usePlayerNames().get(id);
  return (
    <span title={id}>
      {name ?? id}
      {name !== undefined && <small> {id}</small>}
    </span>
  );
}
