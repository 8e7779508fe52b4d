import type { EncoderScratch } from "../../codec/tree-encoder.ts";
import type { RecordCodec } from "../../journal/record.ts";
import type { Limits } from "../../protocol/limits.ts";
import type { Guard } from "../../sync/host/referee.ts";
import type { Clock } from "../clock.ts";
import type { Courier } from "../cluster/courier.ts";
import type { ClusterNode } from "../cluster/node.ts";
import type { Logger } from "../logger.ts";
import type { Scheduler } from "../scheduler.ts";

/** What all of a server's games share. */
export interface Services {
  readonly clock: Clock;
  readonly guard: Guard;
  readonly scheduler: Scheduler;
  readonly limits: Limits;
  readonly logger: Logger;
  readonly node: ClusterNode;
  readonly courier: Courier;
  readonly records: RecordCodec;
  readonly scratch: EncoderScratch;
}
