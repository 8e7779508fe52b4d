import type { HostOptions } from "../../host/host.ts";
import type { RoomMetadata } from "../rooms/metadata.ts";
import type { Code } from "./bundle-cache.ts";
import type { HostedRoom } from "./hosted-room.ts";
import type { GamePolicy, RoomSpec } from "./room-runner.ts";
import type { RoomTrace } from "./room-trace.ts";

/** What a `HostedRoom` is made from. */
export interface RoomParts extends Pick<RoomSpec, "name" | "claimed"> {
  readonly trace: RoomTrace;
  readonly code: Code;
  readonly start: HostOptions["start"];
  readonly metadata: RoomMetadata;
  readonly policy: GamePolicy;
  readonly holder: RoomHolder;
}

/** The runner that has a room in its memory. */
export interface RoomHolder {
  /** By id. */
  readonly rooms: ReadonlyMap<string, HostedRoom>;
  /** The room may have something to write. */
  stir(room: HostedRoom): void;
  remove(room: HostedRoom): void;
}
