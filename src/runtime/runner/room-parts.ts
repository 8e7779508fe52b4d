import type { HostOptions } from "../../host/host.ts";
import type { RoomMetadata } from "../rooms/metadata.ts";
import type { Code } from "./bundle-cache.ts";
import type { GamePolicy, RoomSpec } from "./room-runner.ts";
import type { RoomTrace } from "./room-trace.ts";

/** What a `HostedRoom` is made from. */
export interface RoomParts extends Pick<RoomSpec, "name" | "claimed"> {
  readonly trace: RoomTrace;
  readonly code: Code;
  readonly start: HostOptions["start"];
  readonly metadata: RoomMetadata;
  readonly policy: GamePolicy;
  /** It has left the runner. */
  onGone(): void;
}
