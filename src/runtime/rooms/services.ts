import type { Limits } from "../../core/protocol/limits.ts";
import type { Deploys } from "../cluster/deploys.ts";
import type { ClusterNode } from "../cluster/node.ts";
import type { OutboxDispatcher } from "../cluster/outbox-dispatcher.ts";
import type { RecentPartings } from "../cluster/recent-partings.ts";
import type { Ports } from "../ports.ts";
import type { Profiles } from "../profiles/profiles.ts";
import type { RoomRunner } from "../runner/room-runner.ts";
import type { ServerHandle } from "../server-handle.ts";
import type { OwnedRoom } from "./owned-room.ts";
import type { RoomCalls } from "./room-calls.ts";

/** What all of a node's games share. */
export interface Services extends Ports {
  readonly limits: Limits;
  readonly node: ClusterNode;
  readonly deploys: Deploys;
  readonly outbox: OutboxDispatcher;
  readonly partings: RecentPartings;
  readonly runner: RoomRunner;
  readonly calls: RoomCalls;
  readonly profiles: Profiles;
  /** Resolves when the config's `setup` has. */
  readonly whenSetUp: Promise<void>;
  /** What the author's code is given. */
  readonly server: ServerHandle;
  /** Every game's rooms in memory, by id. */
  readonly owned: Map<string, OwnedRoom>;
}
