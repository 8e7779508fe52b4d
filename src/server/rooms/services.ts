import type { EncoderScratch } from "../../codec/tree-encoder.ts";
import type { RecordCodec } from "../../journal/record.ts";
import type { Limits } from "../../protocol/limits.ts";
import type { Courier } from "../cluster/courier.ts";
import type { ClusterNode } from "../cluster/node.ts";
import type { Ports } from "../ports.ts";
import type { Scheduler } from "../scheduler.ts";

/** What all of a server's games share. */
export interface Services extends Ports {
  readonly scheduler: Scheduler;
  readonly limits: Limits;
  readonly node: ClusterNode;
  readonly courier: Courier;
  readonly records: RecordCodec;
  readonly scratch: EncoderScratch;
}
